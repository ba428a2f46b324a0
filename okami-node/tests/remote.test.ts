// A workspace behind a real sshd, which scripts/test-node has set up as the host `far`.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { generateText, stepCountIs } from "ai";
import { install, Workspace } from "okami-node";
import { okamiTools } from "okami-node/ai";
import { resultsSeenBy, scripted } from "./model.js";
import { goOn, hasEnded, PROJECT, run, script, test, UNTIL_TOLD } from "./support.js";

process.env.PATH = `${join(PROJECT, "ssh/bin")}:${process.env.PATH}`;
let installed: Promise<string> | undefined;

/** The test's own folder. The program there is a copy of the package's. */
async function address(): Promise<string> {
  const address = `ssh://far${process.cwd()}`;
  installed ??= install(address);
  await installed;
  return address;
}

test("a remote workspace runs jobs, and carries bytes and errors", async (local) => {
  const agent = (await Workspace.remote(await address())).agent("builder");
  assert.deepEqual([agent.address, agent.root, local.address], [await address(), local.root, null]);

  const job = await agent.start(`${UNTIL_TOLD}; echo $SSH_CONNECTION | wc -w`);
  await assert.rejects(job.wait({ signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
  goOn();
  const waited = await job.wait();
  assert.deepEqual([waited.id, waited.exitCode, waited.output], [job.id, 0, "4"]);

  const bytes = randomBytes(1 << 20);
  assert.ok((await agent.exec("cat", { stdin: bytes })).stdout.equals(bytes));
  await assert.rejects(agent.run("cat .env"), { code: "policy_denied", rule: "env_file" });
});

test("break kills the command of a remote stream", async () => {
  const far = await Workspace.remote(await address());
  for await (const _ of await far.execStream("echo begun; sleep 300", { name: "job" })) break;
  await hasEnded(far, "job");
});

test("a model's tools work on a remote workspace", async () => {
  const toolbox = await (await Workspace.remote(await address())).agent("builder").toolbox();
  const [tools, model] = [await okamiTools(toolbox), scripted(["run_shell", { cmd: "echo hi" }])];
  await generateText({ model, tools, prompt: "Go.", stopWhen: stepCountIs(3) });
  assert.deepEqual(resultsSeenBy(model), ["exit 0\n\nhi"]);
});

test("an idle connection does not keep Node alive", async () => {
  const source = `
    import { Workspace } from "okami-node";
    globalThis.held = await Workspace.remote(process.argv[2]);
    console.log((await held.run("echo hi")).output);`;
  assert.equal(await run(script(source), await address()), "hi\n");
});
