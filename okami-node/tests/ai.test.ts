// The tools in the AI SDK's own loop.

import assert from "node:assert/strict";
import { generateText, stepCountIs } from "ai";
import type { Toolbox } from "okami-node";
import { okamiTools } from "okami-node/ai";
import { resultsSeenBy, scripted } from "./model.js";
import { exists, goOn, test, UNTIL_TOLD } from "./support.js";

async function converse(toolbox: Toolbox, model = scripted(), abortSignal?: AbortSignal) {
  const tools = await okamiTools(toolbox);
  await generateText({ model, tools, abortSignal, prompt: "Go.", stopWhen: stepCountIs(10) });
  return resultsSeenBy(model);
}

test("the model gets the toolbox's definitions", async (agent) => {
  const [toolbox, model] = [await agent.toolbox({ tools: "shell" }), scripted()];
  await converse(toolbox, model);
  const offered = model.doGenerateCalls[0]?.tools?.map(
    (tool) => tool.type === "function" && [tool.name, tool.description, tool.inputSchema],
  );
  const defined = await toolbox.definitions("mcp");
  assert.equal(offered?.length, 4);
  assert.deepEqual(
    offered,
    defined.map((one) => [one.name, one.description, one.inputSchema]),
  );
});

test("a model drives a program, and is shown each line once", async (agent) => {
  const model = scripted(
    ["process_start", { cmd: "echo Name?; read n; echo Hi $n", interactive: true, name: "ask" }],
    ["process_wait", { id: "ask", timeout: "60" }],
    ["process_write", { id: "ask", data: "Ada", wait: 60 }],
  );
  const [, asked, answered] = await converse(await agent.toolbox(), model);
  assert.match(asked ?? "", /waiting for input\n\nName\?$/);
  assert.equal(answered, "exit 0\n\nAda\nHi Ada");
});

test("a refusal reaches the model with its code, and the loop goes on", async (agent) => {
  const model = scripted(
    ["run_shell", { cmd: "cat .env" }],
    ["run_shell", { command: "echo hi" }],
    ["run_shell", { cmd: "echo hi" }],
  );
  const [refused, misspelled, ran] = await converse(await agent.toolbox(), model);
  assert.match(refused ?? "", /\bpolicy_denied: /);
  assert.match(misspelled ?? "", /\binvalid_argument: .*cmd/);
  assert.equal(ran, "exit 0\n\nhi");
});

test("an abort ends the wait, and the job's output comes later", async (agent) => {
  const [toolbox, controller] = [await agent.toolbox(), new AbortController()];
  const cmd = `echo early; touch begun; ${UNTIL_TOLD}; echo late`;
  const model = scripted(["run_shell", { cmd, timeout: 999 }]);
  // Whether the SDK then throws or asks the model again differs between its releases.
  const first = converse(toolbox, model, controller.signal).catch((error) => [error.message]);
  await exists("begun");
  controller.abort(new Error("stopped"));
  assert.deepEqual(await first, ["stopped"]);
  goOn();
  const id = (await agent.list()).processes[0]?.id;
  const [waited] = await converse(toolbox, scripted(["process_wait", { id }]));
  assert.match(waited ?? "", /^exit 0\b.*\n\nearly\nlate$/s);
});

test("a result can be retracted by the SDK's id for its call", async (agent) => {
  const toolbox = await agent.toolbox();
  await agent.start("echo once", { name: "job" });
  await converse(toolbox, scripted(["process_wait", { id: "job" }]));
  assert.doesNotMatch(await toolbox.call("process_wait", { id: "job" }), /\nonce/);
  await toolbox.retract("call-0");
  assert.match(await toolbox.call("process_wait", { id: "job" }), /\nonce/);
});
