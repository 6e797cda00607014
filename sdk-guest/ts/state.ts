/** A small private store of JSON values, under the `state` grant. */

import * as host from "tenter:plugin/state@1.1.0";
import { attempt } from "./host.ts";
import { decode, encode } from "./text.ts";

/** This agent session, this repository on this machine, or a cache for all projects whose entries may vanish. */
export type Scope = "session" | "project" | "cache";

const parse = <T>(bytes: Uint8Array | null): T | undefined => (bytes ? JSON.parse(decode(bytes)) : undefined);

export const get = <T>(scope: Scope, key: string): T | undefined => parse(attempt(() => host.get(scope, key)));

/** `undefined` deletes the key. */
export function set(scope: Scope, key: string, value: unknown): void {
  attempt(() => host.set(scope, key, value === undefined ? null : encode(JSON.stringify(value))));
}

/** Changes a value without losing a parallel hook's change, and returns it. `change` may run more than once. */
export function update<T>(scope: Scope, key: string, change: (value: T | undefined) => T): T {
  for (;;) {
    const before = attempt(() => host.get(scope, key));
    const value = change(parse(before));
    if (attempt(() => host.swap(scope, key, before, encode(JSON.stringify(value ?? null))))) return value;
  }
}
