// A model for the AI SDK that follows a script.

import { MockLanguageModelV3 } from "ai/test";

const USAGE = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

/** It makes one of these calls at each step, with the ids `call-0` and so on, and then says "Done." */
export function scripted(...calls: [tool: string, input: object][]): MockLanguageModelV3 {
  let step = 0;
  return new MockLanguageModelV3({
    async doGenerate() {
      const [toolCallId, call] = [`call-${step}`, calls[step++]];
      return {
        content: [
          call
            ? { type: "tool-call", toolCallId, toolName: call[0], input: JSON.stringify(call[1]) }
            : { type: "text", text: "Done." },
        ],
        finishReason: { unified: call ? "tool-calls" : "stop", raw: undefined },
        usage: USAGE,
        warnings: [],
      };
    },
  });
}

/** The results of tools, as its last prompt had them. */
export function resultsSeenBy(model: MockLanguageModelV3): string[] {
  const prompt = model.doGenerateCalls.at(-1)?.prompt ?? [];
  return prompt
    .flatMap((message) => (message.role === "tool" ? message.content : []))
    .map((part) => ("output" in part && "value" in part.output ? `${part.output.value}` : ""));
}
