// Tools for the Vercel AI SDK.

import { jsonSchema, type Tool } from "ai";
import { OkamiError } from "./error.js";
import type { Toolbox } from "./generated/handles.js";

type Input = Record<string, unknown>;

interface Definition {
  name: string;
  description: string;
  inputSchema: Parameters<typeof jsonSchema>[0];
}

/**
 * A toolbox's tools, for `generateText`, `streamText` or an agent. Use them for one conversation.
 *
 * A refusal is a tool error, whose message starts with its code. The SDK gives that to the model.
 */
export async function okamiTools(toolbox: Toolbox): Promise<Record<string, Tool<Input, string>>> {
  const definitions = (await toolbox.definitions("mcp")) as unknown as Definition[];
  return Object.fromEntries(definitions.map((one) => [one.name, toTool(toolbox, one)]));
}

function toTool(toolbox: Toolbox, definition: Definition): Tool<Input, string> {
  return {
    description: definition.description,
    // With no validator, since the toolbox takes arguments as models send them and explains the rest.
    inputSchema: jsonSchema<Input>(definition.inputSchema),
    async execute(input, { abortSignal: signal, toolCallId: callId }) {
      try {
        return await toolbox.call(definition.name, input, { signal, callId });
      } catch (error) {
        if (!(error instanceof OkamiError)) throw error;
        throw new OkamiError({ ...error.toJSON(), message: `${error.code}: ${error.message}` });
      }
    },
  };
}
