/** Files, under the `read` and `write` grants. A relative path starts at the project root. */

import * as host from "tenter:plugin/files@1.1.0";
import { attempt } from "./host.ts";
import { decode, encode } from "./text.ts";

/** Null if there is no such file. */
export const readBytes = (path: string): Uint8Array | null => attempt(() => host.read(path));

/** Null if there is no such file. Bytes that are not UTF-8 are replaced. */
export function readText(path: string): string | null {
  const bytes = readBytes(path);
  return bytes && decode(bytes);
}

/** The first `most` bytes of a file of any size. Null if there is no such file. */
export const readStart = (path: string, most: number): Uint8Array | null => attempt(() => host.readStart(path, most));

/** Replaces the file in one step, and creates its folders. */
export function write(path: string, content: string | Uint8Array): void {
  attempt(() => host.write(path, encode(content)));
}

/** The readable project files that match a glob, sorted, less those that git ignores. */
export const find = (glob: string): string[] => attempt(() => host.find(glob));

/** A private folder that needs no grant and is deleted after the event. */
export const scratch = (): string => attempt(host.scratch);
