// An operation's parameters, as a method's arguments and options.

import type { Operation, Parameter } from "./catalog.js";
import { fieldName, inMilliseconds, quote } from "./words.js";

export interface Argument {
  /** Its name in the call. */
  key: string;
  type: string;
  docs: string[];
  required: boolean;
}

const COMMAND = "string | readonly string[]";
const BYTES = "string | Uint8Array";
const BY_TYPE = {
  text: "string",
  boolean: "boolean",
  integer: "number",
  seconds: "number",
  list: "string | readonly string[]",
  map: "Readonly<Record<string, string | undefined>>",
  position: "{ readonly row: number; readonly col: number }",
  any: "unknown",
};
/** The optional parameters that are no options. Among the options, `signal` is the AbortSignal. */
const POSITIONAL = ["arguments", "data", "folder", "signal"];
/** Their docs list their choices. */
const CHOICES_IN_DOCS = ["format", "tools"];
const STDIN: Argument = {
  key: "stdin",
  type: BYTES,
  docs: ["Its input on a pipe; none by default. Text is UTF-8."],
  required: false,
};

/** The required parameters come first, and the rest are options. */
export function argumentsOf(operation: Operation): { positional: Argument[]; options: Argument[] } {
  const { bytes } = operation;
  const all = operation.parameters.filter(({ name }) => name !== bytes).map(argument);
  if (bytes === STDIN.key) all.push(STDIN);
  else if (bytes) all.push({ key: bytes, type: BYTES, docs: [], required: true });
  const optional = all.filter((one) => !one.required);
  return {
    positional: [
      ...all.filter((one) => one.required),
      ...optional.filter((one) => POSITIONAL.includes(one.key)),
    ],
    options: optional.filter((one) => !POSITIONAL.includes(one.key)),
  };
}

function argument(parameter: Parameter): Argument {
  const { name, description, required } = parameter;
  const isSeconds = parameter.type === "seconds";
  // So that a result's `null` can be passed on.
  const takesNull = !required && parameter.default === null && !POSITIONAL.includes(name);
  return {
    key: fieldName(name, isSeconds),
    type: typeOf(parameter) + (takesNull ? " | null" : ""),
    docs: (isSeconds ? inMilliseconds(description) : description).split("\n"),
    required,
  };
}

function typeOf({ name, type, choices, description }: Parameter): string {
  if (name === "cmd" || (name === "command" && type === "any")) return COMMAND;
  if (name === "since" && type === "text") return 'number | "now"';
  const listed = CHOICES_IN_DOCS.includes(name) ? description.match(/"[^"]+"/g) : null;
  return (listed ?? choices?.map(quote) ?? []).join(" | ") || BY_TYPE[type];
}
