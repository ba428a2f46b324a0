// What the package does to the Node that loads it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { program, Workspace } from "okami-node";
import { exists, goOn, hasEnded, host, PROJECT, run, script, test, UNTIL_TOLD } from "./support.js";

const OPEN = `
  import { Workspace } from "okami-node";
  const agent = (await Workspace.open()).agent("builder");`;

test("import and require give the same exports", async () => {
  const source = `
    const required = require("okami-node");
    import("okami-node").then(async (imported) => {
      console.log(Object.keys(required).filter((name) => imported[name] !== required[name]));
      console.log((await (await required.Workspace.open()).run("echo hi")).output);
      console.log(require("okami-node/ai").okamiTools === (await import("okami-node/ai")).okamiTools);
    });`;
  assert.equal(await run(script(source, "cjs")), "[]\nhi\ntrue\n");
});

test("a job survives SIGKILL of its host, and the package's command sees it", async (agent) => {
  const source = `${OPEN}
    const job = await agent.start("touch begun; ${UNTIL_TOLD}; echo survived; exit 7", { name: "job" });
    await job.wait({ timeoutMs: Infinity });`;
  const { child, ended } = host(script(source));
  await exists("begun");
  child.kill("SIGKILL");
  assert.equal((await ended).status, "SIGKILL");

  const listed = execFileSync(join(PROJECT, "node_modules/.bin/okami"), ["ps"], {
    encoding: "utf8",
  });
  assert.match(listed, /job +builder +running/);
  goOn();
  const waited = await (await agent.process("job")).wait();
  assert.deepEqual([waited.exitCode, waited.output], [7, "survived"]);
});

// Each call can end only after this event loop has run a timer. One that blocked it would hang.
const HELD = `touch held; ${UNTIL_TOLD}`;
const SLOW_CALLS: Record<string, (agent: Workspace) => Promise<unknown>> = {
  run: (agent) => agent.run(HELD, { timeoutMs: Number.POSITIVE_INFINITY }),
  exec: (agent) => agent.exec(HELD),
  "a stream": async (agent) => (await agent.execStream(HELD)).next(),
  "a tool": async (agent) => (await agent.toolbox()).call("run_shell", { cmd: HELD, timeout: 999 }),
  "a terminal's start": (agent) => {
    writeFileSync(`${process.env.HOME}/.bashrc`, HELD);
    return agent.terminal("main");
  },
  "a keeper's start": async (agent) => {
    const keeper = `#!/bin/sh\ncd '${agent.root}'; ${HELD}; exec '${program}' "$@"`;
    writeFileSync("keeper", keeper, { mode: 0o755 });
    return (await Workspace.open(".", { keeper: "keeper" })).start("true");
  },
};
for (const [name, begin] of Object.entries(SLOW_CALLS)) {
  test(`the event loop runs during ${name}`, async (agent) => {
    const calling = begin(agent).then(() => existsSync("go-on"));
    await exists("held");
    goOn();
    assert.equal(await calling, true);
  });
}

test("500 waits take no thread each", async (agent) => {
  const threads = () => readdirSync("/proc/self/task").length;
  const job = await agent.start(UNTIL_TOLD);
  const before = threads();
  const waits = Array.from({ length: 500 }, () =>
    job.wait({ timeoutMs: Number.POSITIVE_INFINITY }),
  );
  // Calls begin in their order.
  await job.info();
  assert.ok(threads() < before + 20, `${before} threads have become ${threads()}`);
  goOn();
  assert.ok((await Promise.all(waits)).every(({ exitCode }) => exitCode === 0));
});

test("Node ends when no call waits, whatever it holds", async (agent) => {
  const source = `${OPEN}
    const job = await agent.start("sleep 300", { name: "job", interactive: true });
    globalThis.held = [await job.follow(), await agent.events(), await job.attach({ readOnly: true })];
    await job.wait({ signal: AbortSignal.timeout(10) }).catch(() => console.log("aborted"));`;
  assert.equal(await run(script(source)), "aborted\n");
  assert.equal((await (await agent.process("job")).info()).state, "running");
});

test("Node stays while a call waits", async () => {
  const source = `${OPEN}
    agent.run("touch begun; ${UNTIL_TOLD}; echo done").then(({ output }) => console.log(output));`;
  const printed = run(script(source));
  await exists("begun");
  goOn();
  assert.equal(await printed, "done\n");
});

/** It leaves calls that wait, and others that finish all the time. */
const BUSY = `${OPEN}
  const job = await agent.start("sleep 300", { name });
  for (let n = 0; n < 20; n++) job.wait({ timeoutMs: Infinity });
  (await job.follow()).next();
  const again = () => job.info().then(again);
  for (let n = 0; n < 8; n++) again();
  globalThis.held = await agent.execStream("echo begun; sleep 300", { name: name + "-exec" });
  await held.next();`;

for (const [ending, status] of [
  ["process.exit(3)", 3],
  ["throw new Error()", 1],
] as const) {
  test(`${ending} with calls under way leaves the jobs running`, async (agent) => {
    const { ended } = host(script(`const name = "job"; ${BUSY}; ${ending};`));
    assert.equal((await ended).status, status);
    assert.equal((await (await agent.process("job")).info()).state, "running");
  });
}

test("worker threads can end with calls under way", async (agent) => {
  const worker = script(`
    import { parentPort, workerData as name } from "node:worker_threads";
    ${BUSY}
    parentPort.postMessage("busy");
    if (name.endsWith("exits")) process.exit();`);
  // Only the workers load the package, so that the last one's end could unload it.
  const source = `
    import { once } from "node:events";
    import { existsSync, writeFileSync } from "node:fs";
    import { setTimeout } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    for (const round of ["a", "b", "c"]) {
      await Promise.all(["exits", "ended"].map(async (how) => {
        const worker = new Worker(${JSON.stringify(worker)}, { workerData: round + "-" + how });
        if (how === "ended") worker.once("message", () => worker.terminate());
        await once(worker, "exit");
      }));
    }
    writeFileSync("done", "");
    while (!existsSync("go-on")) await setTimeout(10);`;
  const printed = run(script(source));
  await Promise.race([printed, exists("done")]);
  // The process is still there, so it is the workers' end that has killed these.
  await hasEnded(agent, "c-exits-exec");
  await hasEnded(agent, "c-ended-exec");
  goOn();
  assert.equal(await printed, "");
  assert.equal((await agent.list({ state: "running" })).processes.length, 6);
});

test("a session is killed when it is collected", async () => {
  const source = `
    import { existsSync } from "node:fs";
    import { setTimeout } from "node:timers/promises";
    import { Session } from "okami-node";
    const pid = await Session.spawn(["sleep", "300"]).then((session) => session.pid());
    while (existsSync("/proc/" + pid)) await setTimeout(10, gc());`;
  assert.equal(await run("--expose-gc", script(source)), "");
});

test("OKAMI_KEEPER comes before the package's program", async () => {
  writeFileSync("keeper", `#!/bin/sh\ntouch '${process.cwd()}/used'; exec '${program}' "$@"`, {
    mode: 0o755,
  });
  process.env.OKAMI_KEEPER = join(process.cwd(), "keeper");
  await (await Workspace.open()).run("true");
  assert.ok(existsSync("used"));
});
