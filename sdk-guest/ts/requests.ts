/** Conversions that `process` and `snapshots` share. They are here because all that those export is API. */

import type * as host from "tenter:plugin/process@1.1.0";
import type { Options, Output } from "./process.ts";
import { decode, encode } from "./text.ts";

export function toRequest(name: string, { slots = {}, folder, input, timeoutMs }: Options): host.Request {
  return {
    name,
    slots: Object.entries(slots).map(([slot, values]) => [slot, [values].flat()]),
    folder: folder ?? null,
    input: input === undefined ? null : encode(input),
    timeoutMs: timeoutMs ?? null,
  };
}

export function toOutput({ stdout, stderr, ...rest }: host.Output): Output {
  return {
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
  };
}
