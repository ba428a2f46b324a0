// Writes `lib/generated` from `okami operations`, which it reads on stdin. It runs in `okami-node`.
//
// With `--check` it writes nothing, and fails if a file is stale.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { camelCase } from "../lib/spelling.js";
import type { Catalog } from "./catalog.js";
import { classes } from "./classes.js";
import { Method } from "./methods.js";
import { declaration, fieldShapes } from "./schemas.js";
import { comment, quote } from "./words.js";

const HEADER = "// Made by scripts/generate-node from the core's operations. Do not edit it.\n";
/** Node has `terminal`, `graph`, the option `keeper` and a viewer's `output` for these. */
const LEFT_OUT = [
  "workspace.open_terminal",
  "workspace.read_graph",
  "workspace.with_keeper",
  "viewer.read",
];
const HANDLES_IMPORTS = `import { adopt, call, compute, library, wrap } from "../call.js";
import type { Cell } from "../cell.js";
import { invalid } from "../error.js";
import type { Handle } from "../native.js";
import type { CallOptions } from "../operation.js";
import { Stream } from "../stream.js";
import { callTool } from "../toolbox.js";
import type * as options from "./options.js";
import { OPERATIONS } from "./tables.js";
import type * as types from "./types.js";
`;

/** An error is no operation's result, so the catalog lacks its codes. */
function errorCodes(): string {
  const codes = readFileSync("../okami-error/src/lib.rs", "utf8").match(
    /(?<=ErrorCode::\w+ => )".+"/g,
  );
  if (!codes) throw new Error("ErrorCode::as_str is not in okami-error/src/lib.rs");
  return `${comment("The kind of an `OkamiError`.")}export type ErrorCode = ${codes.join(" | ")};\n`;
}

function files({ operations, types }: Catalog): Record<string, string[]> {
  const all = operations
    .filter(({ on, name }) => !LEFT_OUT.includes(`${on}.${name}`))
    .map((operation) => new Method(operation));
  // `lib/stream.ts` is their class.
  const methods = all.filter(({ operation }) => operation.on !== "stream");
  const table: Record<string, object> = {};
  for (const method of all) {
    const { on, name } = method.operation;
    table[on] = { ...table[on], [camelCase(name)]: method.row(types) };
  }
  return {
    "types.ts": [errorCodes(), ...Object.entries(types).map((type) => declaration(...type))],
    "options.ts": [
      'import type { CallOptions } from "../operation.js";\n',
      ...methods.map((method) => method.optionsDeclaration()),
    ],
    "tables.ts": [
      'import type { Operation, Shape } from "../operation.js";\n',
      `export const OPERATIONS = ${quote(table)} satisfies Record<string, Record<string, Operation>>;\n`,
      `export const FIELDS: Record<string, Record<string, Shape>> = ${quote(fieldShapes(types))};\n`,
    ],
    "handles.ts": [HANDLES_IMPORTS, ...classes(methods)],
  };
}

for (const [name, parts] of Object.entries(files(JSON.parse(readFileSync(0, "utf8"))))) {
  const path = `lib/generated/${name}`;
  const source = execFileSync("node_modules/.bin/biome", ["format", `--stdin-file-path=${path}`], {
    input: [HEADER, ...parts].join("\n"),
    encoding: "utf8",
  });
  if (!process.argv.includes("--check")) {
    writeFileSync(path, source);
  } else if (readFileSync(path, "utf8") !== source) {
    console.error(`okami-node/${path} is stale; run scripts/generate-node`);
    process.exitCode = 1;
  }
}
