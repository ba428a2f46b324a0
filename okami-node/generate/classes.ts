// The class for each kind of handle, and the functions that need none.

import type { Method } from "./methods.js";
import { comment, pascalCase, quote } from "./words.js";

interface Kind {
  docs: string;
  /** Where to get one, unless it has a constructor. */
  from?: string;
  /** The method that the end of an `await using` calls. */
  dispose?: string;
}

const KINDS: Record<string, Kind> = {
  workspace: {
    docs: "A folder whose processes are supervised, as the human or an agent sees it.",
    from: "Workspace.open",
    dispose: "endEphemeral",
  },
  process: {
    docs: "A process. Dropping this leaves it be.",
    from: "a workspace's start or process",
    dispose: "kill",
  },
  terminal: {
    docs: "A named shell, which this follows across restarts. Dropping this leaves it be.",
    from: "a workspace's terminal",
    dispose: "close",
  },
  toolbox: {
    docs: "One model's conversation with the tools. A result has only output that is new to it.",
    from: "a workspace's toolbox",
  },
  viewer: {
    docs: "The person's side of a terminal: output to draw, and a way to send their keys.",
    from: "attach",
    dispose: "detach",
  },
  session: {
    docs: "A child of this process, with no policy or redaction. It is killed when this is collected.",
    from: "Session.spawn",
    dispose: "kill",
  },
  screen: { docs: "What a terminal would show for the bytes that a program wrote." },
};

export function classes(methods: Method[]): string[] {
  const unknown = methods.find(({ operation: { on } }) => on !== "library" && !(on in KINDS));
  if (unknown) throw new Error(`generate/classes.ts has no class for ${unknown.operation.on}`);
  const functions = methods
    .filter((method) => method.operation.on === "library" && !method.makes)
    .map((method) => method.source("library", (async) => `export ${async} function`));
  return [...Object.entries(KINDS).map((entry) => source(...entry, methods)), ...functions];
}

function source(kind: string, { docs, from, dispose }: Kind, methods: Method[]): string {
  const makers = methods.filter((one) => one.operation.on === "library" && one.makes === kind);
  const members = makers.map((maker) =>
    from ? maker.source("library", (async) => `static ${async}`) : maker.asConstructor(),
  );
  if (from) {
    const advice = quote(`a ${pascalCase(kind)} has no constructor; get one from ${from}`);
    members.unshift(`private constructor() {\nthrow invalid(${advice});\n}\n`);
  }
  members.push(
    ...methods.filter((one) => one.operation.on === kind).map((it) => it.source("this")),
  );
  if (dispose) {
    const head = "async [Symbol.asyncDispose](): Promise<void>";
    members.push(`${comment(`Calls \`${dispose}\`.`)}${head} {\nawait this.${dispose}();\n}\n`);
  }
  const head = `${comment(docs, from && `Get one from ${from}.`)}export class ${pascalCase(kind)}`;
  return `${head} {\n${members.join("\n")}}\n`;
}
