/** HTTP to the granted hosts. */

import * as host from "tenter:plugin/http@1.1.0";
import { type HostError, only, settle } from "./host.ts";
import { decode, encode } from "./text.ts";

export interface Options {
  /** The default is POST with a body, and otherwise GET. */
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** A body to send as JSON, with its content type. */
  json?: unknown;
  /** The default is five seconds. */
  timeoutMs?: number;
}

export interface Response {
  /** Whether the status is 2xx. */
  ok: boolean;
  status: number;
  headers: [name: string, value: string][];
  body: Uint8Array;
  text(): string;
  json<T = unknown>(): T;
}

function prepare({ url, method, headers = {}, body, json, timeoutMs }: Options & { url: string }): host.Request {
  const content = json === undefined ? body : JSON.stringify(json);
  const pairs = Object.entries(headers);
  if (json !== undefined && !pairs.some(([name]) => name.toLowerCase() === "content-type")) {
    pairs.push(["content-type", "application/json"]);
  }
  method ??= content === undefined ? "GET" : "POST";
  return { url, method, headers: pairs, body: encode(content ?? ""), timeoutMs: timeoutMs ?? 5000 };
}

/** Sends the requests side by side. One that got no response gives its error. */
export function sendAll(requests: readonly (Options & { url: string })[]): (Response | HostError)[] {
  return settle(host.send(requests.map(prepare)), (response) => ({
    ...response,
    ok: response.status >= 200 && response.status < 300,
    text: () => decode(response.body),
    json: () => JSON.parse(decode(response.body)),
  }));
}

/** Any status is a response. Throws if there was none. */
export const send = (url: string, options: Options = {}): Response => only(sendAll([{ ...options, url }]));
