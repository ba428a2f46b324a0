// The native module, which `src/` builds.

import { debuglog } from "node:util";

declare const opaque: unique symbol;

/** One of the library's objects. */
export type Handle = { readonly [opaque]: "handle" };
/** The calls of one event loop. */
export type Calls = { readonly [opaque]: "calls" };

/** What a call gave. It has one of these, except that `fields` comes with `json`. */
export interface Outcome {
  /** As JSON text. */
  error?: string;
  json?: string;
  /** The real values of the fields of `json` that hold bytes. */
  fields?: Record<string, Buffer>;
  bytes?: Buffer;
  handle?: Handle;
}

export type Call = [on: Handle, operation: string, json: string, data: Uint8Array];

interface Native {
  library(): Handle;
  release(handle: Handle): void;
  compute(...call: Call): Outcome;
  newCalls(onFinish: (id: number, outcome: Outcome) => void): Calls;
  submit(...call: [...Call, Calls]): number;
  cancel(id: number, calls: Calls): void;
  logToStderr(): void;
}

export const native: Native = require("../okami.node");

if (debuglog("okami").enabled) native.logToStderr();
