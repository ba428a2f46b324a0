// What `okami operations` prints.

export interface Catalog {
  operations: Operation[];
  types: Record<string, Schema>;
}

export interface Operation {
  on: string;
  name: string;
  description: string;
  effect: string;
  parameters: Parameter[];
  bytes: string | null;
  result: Result;
}

export interface Parameter {
  name: string;
  description: string;
  type: "text" | "boolean" | "integer" | "seconds" | "list" | "map" | "position" | "any";
  choices?: string[];
  required: boolean;
  default: unknown;
}

export type Result =
  | { json: Schema | true }
  | { bytes: true }
  | { cells: true }
  | { handle: string }
  | { either: [Result, Result] }
  | { optional: Result }
  | { stream: Result };

/** The part of JSON Schema that results use. */
export interface Schema {
  $ref?: string;
  description?: string;
  type?: string | string[];
  format?: string;
  contentEncoding?: string;
  const?: unknown;
  enum?: unknown[];
  items?: Schema | true;
  properties?: Record<string, Schema | true>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}
