/** The project as it was before the changes and as it is now, for telling an old failure from a new one. */

import * as host from "tenter:plugin/snapshots@1.1.0";
import { attempt } from "./host.ts";
import type { Options, Output } from "./process.ts";
import { toOutput, toRequest } from "./requests.ts";
import { decode } from "./text.ts";

/** At the start every change is taken back, also those that the handler's `files` leave out. */
export type Moment = "start" | "now";

export interface Outcome {
  output: Output;
  /** Where the program saw the project's root. Absolute paths in its output begin with this. */
  root: string;
}

/** False if every file counts as new, as in `tenter gate --all`. */
export const hasStart: () => boolean = host.hasStart;

/** The path that a file had at the start, which is another if it was moved. Null for a new file. */
export const nameAtStart = (path: string): string | null => attempt(() => host.nameAtStart(path));

/** What a file held at the start, under the `read` grant. Null if there was no such file. */
export const bytesAtStart = (path: string): Uint8Array | null => attempt(() => host.readAtStart(path));

/** As {@link bytesAtStart}. Bytes that are not UTF-8 are replaced. */
export function textAtStart(path: string): string | null {
  const bytes = bytesAtStart(path);
  return bytes && decode(bytes);
}

/**
 * Equal for any two moments at which the readable files that match the globs, less those that git ignores, have the
 * same names and content. `!` excludes.
 */
export function fingerprint(moment: Moment, globs: string | readonly string[]): string {
  return attempt(() => host.fingerprint(moment, [globs].flat()));
}

/** As `process.run`, in a throwaway view of the project: what the program writes there is lost. */
export function run(moment: Moment, name: string, options: Options = {}): Outcome {
  const { output, root } = attempt(() => host.run(moment, toRequest(name, options)));
  return { output: toOutput(output), root };
}
