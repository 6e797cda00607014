/** The files that a check is about: those just edited, or those that the agent touched. */

import * as host from "tenter:plugin/changes@1.1.0";
import { attempt } from "./host.ts";

export interface ChangedFile {
  /** Relative to the project. */
  path: string;
  deleted: boolean;
}

/** Inclusive, and counted from 1. */
export interface LineRange {
  first: number;
  last: number;
}

/** The changed files that match the running handler's `files`. */
export const files = (): ChangedFile[] => attempt(host.files);

/** The paths of the changed files that still exist. */
export const paths = (): string[] => files().flatMap((file) => (file.deleted ? [] : file.path));

/** The lines of the file, as it is now, that are new or changed. */
export const lines = (path: string): LineRange[] => attempt(() => host.lines(path));

/** In a command, compares with the point where HEAD left this git revision. */
export const compareWith = (revision: string): void => attempt(() => host.compareWith(revision));

/** How many times in a row the end of this turn has been held. */
export const retries: () => number = host.retries;
