// Names as the core spells them, and as Node does.

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** The core's times are seconds. Here they are milliseconds, and their names end in this. */
export const MS = "Ms";
