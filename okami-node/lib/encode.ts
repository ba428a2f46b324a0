// A method's arguments as the core takes them.

import { isUint8Array } from "node:util/types";
import { invalid } from "./error.js";
import { defaultKeeper } from "./keeper.js";
import type { Operation } from "./operation.js";
import { camelCase, MS, snakeCase } from "./spelling.js";

const NO_BYTES = new Uint8Array();

/** No error quotes a value, which may be a secret. */
export function encode(
  operation: Operation,
  positional: object,
  options: unknown,
): [json: string, data: Uint8Array] {
  const given = Object.entries({ ...ownOptions(operation, options), ...positional });
  const named: Record<string, unknown> = {};
  let data: Uint8Array = NO_BYTES;
  for (const [name, value] of given) {
    const isGiven = value !== undefined && value !== null;
    if (name === operation.bytes) {
      if (isGiven || name in positional) data = bytes(name, value);
    } else if (isGiven && name.endsWith(MS)) {
      named[snakeCase(name.slice(0, -MS.length))] = seconds(name, value);
    } else if (isGiven) {
      named[snakeCase(name)] = value;
    }
  }
  if (operation.options?.includes("keeper")) named.keeper ??= defaultKeeper();
  try {
    return [JSON.stringify(named, finite), data];
  } catch (error) {
    const cause = (error as Error).message.split("\n")[0];
    throw invalid(`${camelCase(operation.name)} cannot take its arguments: ${cause}`);
  }
}

/** Those that are for the core. */
function ownOptions({ name, options: known = [] }: Operation, options: unknown = {}): object {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw invalid(`${camelCase(name)} takes its options as an object`);
  }
  const { signal, ...own } = options as { signal?: unknown };
  if (options instanceof AbortSignal || (signal && !(signal instanceof AbortSignal))) {
    throw invalid(`${camelCase(name)} takes an AbortSignal as the option signal`);
  }
  const unknown = Object.keys(own).find((option) => !known.includes(option));
  if (unknown !== undefined) {
    const takes = known.length > 0 ? `; it takes ${known.join(", ")}` : "";
    throw invalid(`${camelCase(name)} has no option "${unknown}"${takes}`);
  }
  return own;
}

function bytes(name: string, value: unknown): Uint8Array {
  if (typeof value === "string") return Buffer.from(value);
  if (isUint8Array(value)) return value;
  throw invalid(`${name} must be a string, a Buffer or a Uint8Array`);
}

function seconds(name: string, value: unknown): number {
  if (typeof value === "number" && value >= 0) return value / 1000;
  throw invalid(`${name} must be a number of milliseconds, 0 or more`);
}

/** JSON has neither infinity nor NaN, and `null` in their place would mean the default. */
function finite(name: string, value: unknown): unknown {
  if (typeof value !== "number") return value;
  if (Number.isNaN(value)) throw new RangeError(`${camelCase(name)} is not a number`);
  return Math.min(Math.max(value, -Number.MAX_VALUE), Number.MAX_VALUE);
}
