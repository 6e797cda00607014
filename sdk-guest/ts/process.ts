/** The programs that the manifest declares under `run`. No shell is involved. */

import * as host from "tenter:plugin/process@1.1.0";
import { attempt, type HostError, only, settle } from "./host.ts";
import { toOutput, toRequest } from "./requests.ts";

export interface Options {
  /** The value or values for each slot of the argument template. */
  slots?: Record<string, string | readonly string[]>;
  /** The working folder, in the project or the scratch folder. The default is the project root. */
  folder?: string;
  input?: string | Uint8Array;
  timeoutMs?: number;
}

export interface FixerOptions extends Options {
  /** The statuses besides 0 after which the changes are kept. */
  ok?: readonly number[];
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
  return settle(host.run(commands.map((command) => toRequest(command.name, command))), toOutput);
}

/** Runs the command that the manifest calls `name`. Throws if it was refused or could not start. */
export const run = (name: string, options: Options = {}): Output => only(runAll([{ ...options, name }]));

/**
 * As {@link run}, for a program that rewrites the changed files. They are put back as they were if it fills the
 * disk, if its status is neither 0 nor in `options.ok`, or if it is in `options.ok` and a file was cut short.
 */
export function runFixer(name: string, options: FixerOptions = {}): Output {
  return toOutput(attempt(() => host.runFixer(toRequest(name, options), options.ok ?? [])));
}

/** The program that `name` would start from `folder`. Null if it is not installed. */
export function locate(name: string, folder?: string): Program | null {
  return attempt(() => host.locate(name, folder ?? null));
}

/** Changes when the command, its program, its variables or the programs on its `PATH` do. */
export function fingerprint(name: string, folder?: string): string {
  return attempt(() => host.fingerprint(name, folder ?? null));
}
