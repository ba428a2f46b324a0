// Streams, and AbortSignal.

import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { Screen } from "okami-node";
import { eventually, exists, goOn, hasEnded, test, UNTIL_TOLD } from "./support.js";

const FOR_EVER = "echo begun; touch begun; sleep 300";

test("a stream gives output as it comes, and last the end", async (agent) => {
  const seen: unknown[] = [];
  for await (const item of await agent.execStream(`echo a; ${UNTIL_TOLD}; echo b >&2; exit 2`)) {
    seen.push("data" in item ? `${item.stream} ${item.data}` : [item.exitCode, item.timedOut]);
    goOn();
  }
  assert.deepEqual(seen, ["stdout a\n", "stderr b\n", [2, false]]);
});

test("following gives every line", async (agent) => {
  const job = await agent.start(`${UNTIL_TOLD}; seq 20000`);
  const followed = await job.follow();
  goOn();
  let lines = 0;
  for await (const part of followed)
    if (part.kind === "lines") lines += part.text.trimEnd().split("\n").length;
  assert.equal(lines, 20_000);
});

test("break closes a stream, which kills its command", async (agent) => {
  const stream = await agent.execStream(FOR_EVER, { name: "job" });
  for await (const _ of stream) break;
  await hasEnded(agent, "job");
  assert.equal((await stream.next()).done, true);
});

test("closing a stream ends the wait for it", async (agent) => {
  const events = await agent.events();
  const waiting = events.next();
  await events.close();
  assert.equal((await waiting).done, true);
});

test("a stream's signal rejects its loop and kills its command", async (agent) => {
  const [controller, reason] = [new AbortController(), new Error("enough")];
  const stream = await agent.execStream(FOR_EVER, { name: "job", signal: controller.signal });
  await stream.next();
  const waiting = stream.next();
  controller.abort(reason);
  await assert.rejects(waiting, (error) => error === reason);
  await hasEnded(agent, "job");
});

test("aborted steps lose no item", async (agent) => {
  const job = await agent.start("for n in $(seq 200); do echo $n; sleep 0.002; done");
  const followed = await job.follow({ lines: 1000 });
  const lines: string[] = [];
  for (let isDone = false; !isDone; ) {
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    const step = await followed.next({ signal: controller.signal }).catch(async (error) => {
      assert.equal(error.name, "AbortError");
      return followed.next();
    });
    if (step.value?.kind === "lines") lines.push(...step.value.text.trimEnd().split("\n"));
    isDone = step.done === true;
  }
  assert.deepEqual(
    lines,
    Array.from({ length: 200 }, (_, index) => `${index + 1}`),
  );
});

test("events come with their kinds' fields", async (agent) => {
  const events = await agent.events({ cursor: "now" });
  await agent.start("echo ready; exit 6", { watch: "ready", notify: true });
  const seen: unknown[] = [];
  for await (const event of events) {
    assert.ok(event.at instanceof Date);
    if (event.kind === "watch") seen.push(event.line);
    if (event.kind === "exit") seen.push(event.exitCode);
    if (seen.length === 2) break;
  }
  assert.deepEqual(seen, ["ready", 6]);
});

test("the person's keys show in a viewer, and hold an agent off", async (agent, person) => {
  const terminal = await agent.terminal("main");
  await using viewer = await (await person.terminal("main")).attach();
  await viewer.sendKeys("git comm");
  const screen = new Screen();
  for await (const bytes of viewer.output()) {
    screen.feed(bytes);
    if (screen.text().includes("git comm")) break;
  }
  await assert.rejects(terminal.run("true"), { code: "human_typing" });
});

test("an abort ends a wait and leaves the job", async (agent) => {
  const job = await agent.start(UNTIL_TOLD);
  await assert.rejects(job.wait({ signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
  assert.equal((await job.info()).state, "running");
  goOn();
  assert.equal((await job.wait()).exitCode, 0);
});

test("an abort kills the command of exec", async (agent) => {
  const controller = new AbortController();
  const running = agent.exec(FOR_EVER, { name: "job", signal: controller.signal });
  await exists("begun");
  controller.abort();
  await assert.rejects(running, { name: "AbortError" });
  await hasEnded(agent, "job");
});

test("a signal that is aborted already starts nothing", async (agent) => {
  await assert.rejects(agent.start("true", { signal: AbortSignal.abort() }), {
    name: "AbortError",
  });
  await agent.run("true");
  assert.equal((await agent.list()).processes.length, 1);
});

test("what has ended leaves no listener on its signal", async (agent) => {
  const { signal } = new AbortController();
  await agent.run("true", { signal });
  for await (const _ of await agent.execStream("echo hi", { signal }));
  for await (const _ of await agent.execStream("echo hi", { signal })) break;
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("a tool's call that is aborted as it ends shows its output later", async (agent) => {
  const toolbox = await agent.toolbox();
  await toolbox.call("process_start", { cmd: `${UNTIL_TOLD}; echo news`, name: "job" });
  goOn();
  await eventually(async () => (await (await agent.process("job")).poll()).output === "news");
  const controller = new AbortController();
  const calling = toolbox.call("process_wait", { id: "job" }, { signal: controller.signal });
  // With the loop held, the call can finish but not be delivered. The claim holds either way.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  controller.abort();
  await assert.rejects(calling, { name: "AbortError" });
  assert.match(await toolbox.call("process_wait", { id: "job" }), /\n\nnews$/);
});
