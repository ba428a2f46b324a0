// A call's outcome as its result.

import { OkamiError } from "./error.js";
import { FIELDS } from "./generated/tables.js";
import type { Outcome } from "./native.js";
import type { Shape } from "./operation.js";
import { camelCase, MS } from "./spelling.js";

/** Throws its error, if it has one. `T` is the type that the table has for the operation. */
export function decode<T>(outcome: Outcome, shape: Shape | undefined): T {
  const { error, json, fields, bytes, handle } = outcome;
  if (error !== undefined) throw new OkamiError(JSON.parse(error));
  if (json === undefined) return (bytes ?? handle) as T;
  const value = JSON.parse(json);
  return convert(fields ? { ...value, ...fields } : value, shape) as T;
}

function convert(value: unknown, shape: Shape | undefined): unknown {
  if (shape === undefined || value === null) return value;
  if (shape === "date") return new Date(value as string);
  if (shape === "seconds") return (value as number) * 1000;
  if ("list" in shape) return (value as unknown[]).map((item) => convert(item, shape.list));
  const entries = Object.entries(value as object);
  // The keys of a map are data, such as the names of environment variables.
  if ("map" in shape) {
    return Object.fromEntries(entries.map(([key, item]) => [key, convert(item, shape.map)]));
  }
  return Object.fromEntries(
    entries.map(([name, item]) => {
      const own = shape.object.map((type) => FIELDS[type]?.[name]).find(Boolean);
      return [camelCase(name) + (own === "seconds" ? MS : ""), convert(item, own)];
    }),
  );
}
