/// <reference path="./wit.d.ts" />

/** The host refused a call, or could not carry it out. A refusal names the grant that would allow it. */
export class HostError extends Error {
  override name = "HostError";
}

export type Result<T> = { tag: "ok"; val: T } | { tag: "err"; val: string };

/** Makes a host call that can fail. */
export function attempt<T>(call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    const { payload } = thrown as { payload?: unknown };
    throw typeof payload === "string" ? new HostError(payload) : thrown;
  }
}

/** The value of each result of a batch, or its error. */
export function settle<Raw, T>(results: Result<Raw>[], convert: (raw: Raw) => T): (T | HostError)[] {
  return results.map((result) => (result.tag === "ok" ? convert(result.val) : new HostError(result.val)));
}

/** The value of a batch of one. */
export function only<T>([result]: (T | HostError)[]): T {
  if (result === undefined || result instanceof HostError) {
    throw result ?? new HostError("the host gave no result");
  }
  return result;
}
