// The JSON Schemas of results, as TypeScript's types and as the shapes that decode them.

import type { Shape } from "../lib/operation.js";
import type { Schema } from "./catalog.js";
import { comment, fieldName, quote } from "./words.js";

const SIMPLE: Record<string, string> = {
  string: "string",
  integer: "number",
  number: "number",
  boolean: "boolean",
  null: "null",
};

const nameOf = (ref: string) => ref.slice(ref.lastIndexOf("/") + 1);
const variants = (schema: Schema) => schema.oneOf ?? schema.anyOf ?? [];
/** Only times have fractions. */
const isSeconds = (schema: Schema | true) => schema !== true && schema.format === "double";

/** `prefix` goes before the name of a type. */
export function typeOf(schema: Schema | true, prefix = ""): string {
  if (schema === true) return "Record<string, unknown>";
  if (schema.$ref) return prefix + nameOf(schema.$ref);
  if ("const" in schema) return quote(schema.const);
  if (schema.enum) return schema.enum.map(quote).join(" | ");
  const inner = (one: Schema | true) => typeOf(one, prefix);
  if (Array.isArray(schema.type)) {
    return schema.type.map((type) => inner({ ...schema, type })).join(" | ");
  }
  const union = variants(schema).map(inner).join(" | ");
  const parts = [...(schema.allOf ?? []).map(inner), ...(union ? [union] : [])];
  if (schema.properties) {
    return [objectType(schema, prefix), ...parts.map((part) => `(${part})`)].join(" & ");
  }
  if (parts.length > 0) return parts.map((part) => `(${part})`).join(" & ");
  if (schema.type === "array") return `(${inner(schema.items ?? true)})[]`;
  if (schema.type === "object") {
    const values = schema.additionalProperties;
    return typeof values === "object" ? `Record<string, ${inner(values)}>` : inner(true);
  }
  if (schema.type === "string" && schema.format === "date-time") return "Date";
  if (schema.type === "string" && schema.contentEncoding === "base64") return "Buffer";
  const simple = SIMPLE[schema.type ?? ""];
  if (!simple) throw new Error(`there is no TypeScript for the schema ${quote(schema)}`);
  return simple;
}

function objectType(schema: Schema, prefix: string): string {
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => {
    const docs = field === true ? [] : (field.description?.split("\n\n") ?? []);
    const mark = schema.required?.includes(name) ? "" : "?";
    const key = fieldName(name, isSeconds(field));
    return `${comment(...docs)}${key}${mark}: ${typeOf(field, prefix)};\n`;
  });
  return `{\n${fields.join("")}}`;
}

export function declaration(name: string, schema: Schema): string {
  const docs = comment(schema.description?.split("\n\n")[0]);
  const isPlain = schema.properties && variants(schema).length === 0 && !schema.allOf;
  const head = isPlain ? `interface ${name}` : `type ${name} =`;
  return `${docs}export ${head} ${typeOf(schema)}\n`;
}

/** Those of all its variants too. */
function fieldsOf(schema: Schema): [string, Schema | true][] {
  const parts = [...variants(schema), ...(schema.allOf ?? [])];
  return [...Object.entries(schema.properties ?? {}), ...parts.flatMap(fieldsOf)];
}

export function shapeOf(
  schema: Schema | boolean,
  types: Record<string, Schema>,
): Shape | undefined {
  if (typeof schema === "boolean") return undefined;
  if (schema.$ref) {
    const name = nameOf(schema.$ref);
    const named = types[name] ?? {};
    return fieldsOf(named).length > 0 ? { object: [name] } : shapeOf(named, types);
  }
  if (schema.format === "date-time") return "date";
  if (isSeconds(schema)) return "seconds";
  if (schema.properties) throw new Error(`a result's object needs a name: ${quote(schema)}`);
  const list = shapeOf(schema.items ?? true, types);
  const map = shapeOf(schema.additionalProperties ?? true, types);
  return list
    ? { list }
    : map
      ? { map }
      : anyOf(variants(schema).map((one) => shapeOf(one, types)));
}

/** The shape of a value that has any of these. */
export function anyOf(shapes: (Shape | undefined)[]): Shape | undefined {
  const object = shapes.flatMap((one) =>
    typeof one === "object" && "object" in one ? one.object : [],
  );
  return object.length > 0 ? { object } : shapes.find(Boolean);
}

/** For each type, the fields that have a shape. */
export function fieldShapes(types: Record<string, Schema>): Record<string, object> {
  const all = Object.entries(types).map(([type, schema]) => {
    const shapes = fieldsOf(schema).map(([name, field]) => [name, shapeOf(field, types)] as const);
    return [type, shapes.filter(([, shape]) => shape)] as const;
  });
  const some = all.filter(([, shapes]) => shapes.length > 0);
  return Object.fromEntries(some.map(([type, shapes]) => [type, Object.fromEntries(shapes)]));
}
