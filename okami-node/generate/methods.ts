// An operation as a method, with the type of its options and its row of the table.

import type { Operation as Row, Shape } from "../lib/operation.js";
import { camelCase } from "../lib/spelling.js";
import type { Operation, Result, Schema } from "./catalog.js";
import { type Argument, argumentsOf } from "./parameters.js";
import { anyOf, shapeOf, typeOf } from "./schemas.js";
import { comment, pascalCase, quote } from "./words.js";

/** These kinds are always in this process. A workspace can be remote, where even computing waits. */
const LOCAL = ["library", "screen", "viewer"];
/** What a handle of any kind knows of itself. */
const IDENTITY = ["root", "address", "actor", "id", "name"];
const NEVER_WAITS = [...IDENTITY, "agent"];
const PROPERTIES = [...IDENTITY, "cols", "rows", "title", "cursor", "modes"];
/** With any of these, a write gives the second of its two results. */
const WAITING = ["waitMs", "pattern", "quietMs"];
const RENAMED: Record<string, string> = { "library.session": "spawn" };
/** The function that makes the call, where that is not `call`. */
const CALLERS: Record<string, string> = { "toolbox.call": "callTool" };

export class Method {
  readonly positional: Argument[];
  readonly options: Argument[];
  readonly isSync: boolean;
  readonly name: string;
  readonly #id: string;
  readonly #optionsName: string;

  constructor(readonly operation: Operation) {
    const { on, name, effect } = operation;
    ({ positional: this.positional, options: this.options } = argumentsOf(operation));
    const isLocal = LOCAL.includes(on) && this.makes !== "workspace";
    this.isSync = effect === "computes" && (isLocal || NEVER_WAITS.includes(name));
    this.#id = `${on}.${camelCase(name)}`;
    this.name = RENAMED[this.#id] ?? camelCase(name);
    this.#optionsName = `${on === "library" ? "" : pascalCase(on)}${pascalCase(name)}Options`;
  }

  /** The kind of handle that it gives, if it does. */
  get makes(): string | undefined {
    const { result } = this.operation;
    return "handle" in result ? result.handle : undefined;
  }

  row(types: Record<string, Schema>): Row {
    const { name, bytes, result } = this.operation;
    const options = this.options.length > 0 ? this.options.map(({ key }) => key) : undefined;
    return { name, options, bytes: bytes ?? undefined, shape: shape(result, types) };
  }

  /** Empty if it has no options of its own. */
  optionsDeclaration(): string {
    if (this.options.length === 0) return "";
    const fields = this.options.map(
      ({ key, type, docs }) => `${comment(...docs)}${key}?: ${type};\n`,
    );
    const base = this.isSync ? "" : "extends CallOptions";
    return `export interface ${this.#optionsName} ${base} {\n${fields.join("")}}\n`;
  }

  /** `head` is what comes before its name, given whether it is async. */
  source(on: "this" | "library", head = (async: string) => async): string {
    const { result } = this.operation;
    if ("either" in result) return this.#write(result.either);
    const returns = this.isSync ? typeFor(result) : `Promise<${typeFor(result)}>`;
    const isProperty = this.isSync && PROPERTIES.includes(this.name);
    const start = isProperty ? "get" : head(this.isSync ? "" : "async");
    const body = this.#body(result, this.#call(on));
    return `${this.#docs()}${start} ${this.name}(${this.#declared()}): ${returns} {\n${body}\n}\n`;
  }

  asConstructor(): string {
    const body = `adopt(this, ${this.#call("library")});`;
    return `${this.#docs()}constructor(${this.#declared()}) {\n${body}\n}\n`;
  }

  get #optionsType(): string | undefined {
    if (this.options.length > 0) return `options.${this.#optionsName}`;
    return this.isSync ? undefined : "CallOptions";
  }

  #docs(): string {
    const documented = this.positional.filter(({ docs }) => docs.some(Boolean));
    const tags = documented.map((one) => `@param ${variable(one)} ${one.docs.join(" ")}`);
    return comment(...this.operation.description.split("\n"), ...tags);
  }

  #declared(): string {
    const own = this.positional.map((one) =>
      one.key === "data" && !one.required
        ? "data: string | null"
        : `${variable(one)}${one.required ? "" : "?"}: ${one.type}`,
    );
    return [...own, ...(this.#optionsType ? [`options?: ${this.#optionsType}`] : [])].join(", ");
  }

  #call(on: string): string {
    const entries = this.positional.map((one) =>
      variable(one) === one.key ? one.key : `${one.key}: ${variable(one)}`,
    );
    const given = [on, `OPERATIONS.${this.#id}`];
    if (this.#optionsType || entries.length > 0) given.push(`{ ${entries.join(", ")} }`);
    if (this.#optionsType) given.push("options");
    const caller = this.isSync ? "compute" : `await ${CALLERS[this.#id] ?? "call"}`;
    return `${caller}(${given.join(", ")})`;
  }

  #body(result: Result, call: string): string {
    if ("handle" in result) return `return wrap(${pascalCase(result.handle)}, ${call});`;
    if ("stream" in result) {
      const signal = this.isSync ? "" : ", options?.signal";
      return `return new Stream(${call}, OPERATIONS.${this.#id}${signal});`;
    }
    if ("optional" in result && "handle" in result.optional) {
      const kind = pascalCase(result.optional.handle);
      return `const handle: Handle | null = ${call};\nreturn handle && wrap(${kind}, handle);`;
    }
    return typeFor(result) === "void" ? `${call};` : `return ${call};`;
  }

  /** Its options say which result it gives. */
  #write([written, waited]: [Result, Result]): string {
    const all = this.#optionsType;
    const plain = `${all} & { ${WAITING.map((key) => `${key}?: undefined`).join("; ")} }`;
    const waiting = `${all} & (${WAITING.map((key) => `{ ${key}: number | string }`).join(" | ")})`;
    const either = `${typeFor(written)} | ${typeFor(waited)}`;
    const overloads = [
      [`options?: ${plain}`, typeFor(written)],
      [`options: ${waiting}`, typeFor(waited)],
      [`options?: ${all}`, either],
    ].map(
      ([options, type]) =>
        `${this.#docs()}${this.name}(data: string | null, ${options}): Promise<${type}>;\n`,
    );
    const head = `async ${this.name}(data: string | null, options?: ${all}): Promise<${either}>`;
    return `${overloads.join("")}${head} {\nreturn ${this.#call("this")};\n}\n`;
  }
}

/** `arguments` cannot name a variable. */
function variable({ key }: Argument): string {
  return key === "arguments" ? "input" : key;
}

function typeFor(result: Result): string {
  if ("optional" in result) return `${typeFor(result.optional)} | null`;
  if ("either" in result) return result.either.map(typeFor).join(" | ");
  if ("stream" in result) return `Stream<${typeFor(result.stream)}>`;
  if ("handle" in result) return pascalCase(result.handle);
  if ("bytes" in result) return "Buffer";
  if ("cells" in result) return "Cell[]";
  if (!("json" in result))
    throw new Error(`there is no TypeScript for the result ${quote(result)}`);
  const type = typeOf(result.json, "types.");
  return type === "null" ? "void" : type;
}

function shape(result: Result, types: Record<string, Schema>): Shape | undefined {
  if ("optional" in result) return shape(result.optional, types);
  if ("stream" in result) return shape(result.stream, types);
  if ("either" in result) return anyOf(result.either.map((one) => shape(one, types)));
  return "json" in result ? shapeOf(result.json, types) : undefined;
}
