/** Text for people. */

import * as host from "tenter:plugin/terminal@1.1.0";

function show(value: unknown): string {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    // A cycle or a BigInt is no reason for a guard to fail.
    return String(value);
  }
}

/** For the plugin's author: shown by `tenter plugin test` and `tenter explain`, and with a failure. */
export function log(...values: unknown[]): void {
  host.log(values.map(show).join(" ").toWellFormed());
}

/** What the plugin is doing now. Shown only on a terminal. */
export function progress(message: string): void {
  host.progress(message.toWellFormed());
}

/** Writes a line to standard output in a command, and to the log elsewhere. */
export function print(...values: unknown[]): void {
  host.print(`${values.map(show).join(" ").toWellFormed()}\n`);
}
