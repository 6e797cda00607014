/** Where a path leads. This needs no grant. */

import * as host from "tenter:plugin/paths@1.1.0";

export interface Place {
  /** Absolute, with `.` and `..` resolved as text. */
  path: string;
  /** Absolute, with links followed as far as the path exists. */
  real: string;
  /** `real` from the project root: `.` for the root itself, and starting with `..` outside it. */
  relative: string;
  zone: "project" | "home" | "temp" | "other";
  kind: "file" | "folder" | "device" | "missing";
  /** Whether it is, or is inside, one of {@link ownPaths}. */
  tentersOwn: boolean;
}

/** A relative `path` starts at `folder`, or else at the event's working folder. */
export const resolve = (path: string, folder?: string | null): Place => host.resolve(path, folder ?? null);

/** The project's root, with links followed. */
export const project: () => string = host.project;

/** The user's home folder, with links followed. */
export const home: () => string = host.home;

/** The files and folders that tenter's policy depends on, whether or not they exist. */
export const ownPaths: () => string[] = host.ownPaths;

/**
 * The existing paths that match a glob without `**`, ignored ones too, each with a text that changes when its size or
 * time does. A relative glob starts at the project root, and gives relative paths.
 */
export const stamps = (glob: string): [path: string, stamp: string][] => host.stamps(glob);
