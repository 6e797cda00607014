/** tenter's own records, under the `records` grant. */

import * as host from "tenter:plugin/records@1.1.0";
import { attempt } from "./host.ts";

export interface GateRun {
  ts: string;
  /** Null from a terminal. */
  session: string | null;
  outcome: "pass" | "block" | "hand-back" | "incomplete" | "fail";
  /** Counted from 1. */
  attempt: number;
  failures: { plugin: string; check: string; rule: string; path: string | null; message: string }[];
}

export interface Evaluation {
  decision: string;
  reasons: { plugin: string; rule: string; decision: string; reason: string; instead: string | null }[];
}

/** What `tenter status --json` prints, less the lines that plugins add. */
export const status = (): Record<string, unknown> => JSON.parse(attempt(host.status));

/** The latest gate runs, oldest first. */
export const gateHistory = (): GateRun[] => JSON.parse(attempt(host.gateHistory));

/** What the guards would say to a shell line. Nothing runs. Guards cannot call this. */
export const evaluate = (line: string): Evaluation => JSON.parse(attempt(() => host.evaluate(line)));
