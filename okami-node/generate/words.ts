// The core's names and docs, as Node has them.

import { camelCase, MS } from "../lib/spelling.js";

export const quote = (value: unknown) => JSON.stringify(value);

export function pascalCase(name: string): string {
  return camelCase(`_${name}`);
}

export function fieldName(name: string, isSeconds: boolean): string {
  return camelCase(name) + (isSeconds ? MS : "");
}

/** The docs of a time, whose numbers are all seconds. */
export function inMilliseconds(text: string): string {
  return text
    .replace(/\bseconds\b/g, "milliseconds")
    .replace(/\b\d+\b/g, (number) => `${Number(number) * 1000}`);
}

/** A doc comment. Rust's links become plain names. */
export function comment(...paragraphs: (string | undefined)[]): string {
  const wrapped = paragraphs
    .filter((text): text is string => !!text)
    .map(plain)
    .map(wrap);
  const lines = wrapped.join("\n\n").split("\n");
  if (wrapped.length === 0) return "";
  if (lines.length === 1) return `/** ${lines[0]} */\n`;
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n`;
}

function plain(text: string): string {
  return text
    .replace(/\[(`[^`]+`)\](\([^)]*\))?/g, "$1")
    .replaceAll("::", ".")
    .replaceAll("*/", "*\\/")
    .replace(/\b(?:next_offset|exit_code|max_chars|max_bytes)\b/g, camelCase)
    .replace(/\s+/g, " ");
}

function wrap(text: string): string {
  return (text.match(/\S.{0,89}(?= |$)|\S+/g) ?? []).join("\n");
}
