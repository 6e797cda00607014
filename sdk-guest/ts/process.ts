/** The programs that the manifest declares under `run`. No shell is involved. */

import * as host from "tenter:plugin/process@1.0.0";
import { attempt, type HostError, only, settle } from "./host.ts";
import { decode, encode } from "./text.ts";

export interface Options {
  /** The value or values for each slot of the argument template. */
  slots?: Record<string, string | readonly string[]>;
  /** The working folder, in the project or the scratch folder. The default is the project root. */
  folder?: string;
  input?: string | Uint8Array;
  timeoutMs?: number;
}

export interface Output {
  /** Whether it exited with 0. */
  ok: boolean;
  /** Null if a signal or the timeout ended it. */
  status: number | null;
  timedOut: boolean;
  durationMs: number;
  /** Of very long output, only the start and the end are kept. */
  readonly stdout: string;
  readonly stderr: string;
  stdoutBytes: Uint8Array;
  stderrBytes: Uint8Array;
}

export interface Program {
  path: string;
  /** Changes when the program's file does, for use in cache keys. */
  stamp: string;
}

/** Runs the commands side by side. One that was refused or could not start gives its error. */
export function runAll(commands: readonly (Options & { name: string })[]): (Output | HostError)[] {
  const requests = commands.map(
    ({ name, slots = {}, folder, input, timeoutMs }): host.Request => ({
      name,
      slots: Object.entries(slots).map(([slot, values]) => [slot, [values].flat()]),
      folder: folder ?? null,
      input: input === undefined ? null : encode(input),
      timeoutMs: timeoutMs ?? null,
    }),
  );
  return settle(host.run(requests), ({ stdout, stderr, ...rest }) => ({
    ...rest,
    ok: rest.status === 0,
    stdoutBytes: stdout,
    stderrBytes: stderr,
    get stdout() {
      return decode(stdout);
    },
    get stderr() {
      return decode(stderr);
    },
  }));
}

/** Runs the command that the manifest calls `name`. Throws if it was refused or could not start. */
export const run = (name: string, options: Options = {}): Output => only(runAll([{ ...options, name }]));

/** The program that `name` would start from `folder`. Null if it is not installed. */
export function locate(name: string, folder?: string): Program | null {
  return attempt(() => host.locate(name, folder ?? null));
}
