// Arguments and results, as Node spells them.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { check, OkamiError, Screen, Session, tools, Workspace } from "okami-node";
import { goOn, PATIENCE, test, UNTIL_TOLD } from "./support.js";

test("a result has camelCase names, dates and milliseconds", async (agent, person) => {
  const before = new Date(Date.now() - 1000);
  const ran = await agent.run(["sh", "-c", 'echo "$my_name"; exit 3'], { env: { my_name: "a b" } });
  assert.deepEqual([ran.reason, ran.exitCode, ran.output], ["exited", 3, "a b"]);
  assert.ok(ran.startedAt > before && ran.endedAt instanceof Date);
  assert.ok((await agent.list()).processes[0]?.startedAt instanceof Date);

  await person.addTerminal("main");
  const added = await person.addSchedule("often", "main", "true", { everyMs: 90_000 });
  assert.equal("everyMs" in added && added.everyMs, 90_000);
});

test("the keys of a map and of a tool's JSON stay as they are", async (agent, person) => {
  await person.addTerminal("my_shell");
  await person.place("my_shell", 1, 2, 300, 200);
  assert.deepEqual(await person.layout(), { my_shell: { x: 1, y: 2, width: 300, height: 200 } });
  assert.equal((await agent.call("run_shell", { cmd: "exit 4", max_chars: 100 })).exit_code, 4);
  assert.ok(tools("anthropic").every((tool) => "input_schema" in tool));
});

test("a timeout is in milliseconds, and Infinity has no end", async (agent) => {
  const job = await agent.start(UNTIL_TOLD);
  const endless = job.wait({ timeoutMs: Number.POSITIVE_INFINITY });
  // As seconds, this would be past the test's limit.
  assert.equal((await job.wait({ timeoutMs: 200 })).reason, "timeout");
  goOn();
  assert.equal((await endless).exitCode, 0);
});

test("bytes go both ways unchanged", async (agent) => {
  const bytes = Buffer.concat([Buffer.from([0, 255, 13, 10]), randomBytes(1 << 20)]);
  const done = await agent.exec("cat; echo é >&2", { stdin: bytes });
  assert.ok(done.stdout.equals(bytes));
  assert.equal(done.stderr.toString(), "é\n");

  await agent.writeFile("some/file", new Uint8Array([9, 0, 200, 9]).subarray(1, 3));
  assert.deepEqual(await agent.readFile("some/file"), Buffer.from([0, 200]));
  await agent.writeFile("empty", "");
  assert.deepEqual(await agent.readFile("empty"), Buffer.alloc(0));
});

test("a write gives a wait's result only if it waits", async (agent) => {
  const job = await agent.start("read a; read b; echo $a$b; read c", { interactive: true });
  assert.equal((await job.wait()).reason, "input");
  assert.ok(!("reason" in (await job.write("4"))));
  const waited = await job.write("2", { pattern: "^42" });
  assert.equal(waited.reason === "matched" && waited.line, "42");
  await job.write(null, { keys: ["C-c"] });
  assert.equal((await job.wait({ until: "exit" })).signal, "INT");
});

test("a signal's name and an AbortSignal go together", async (agent) => {
  const job = await agent.start(["sleep", "300"]);
  await job.signal("HUP", { signal: AbortSignal.timeout(PATIENCE) });
  assert.equal((await job.wait()).signal, "HUP");
});

test("the end of await using kills a process", async (agent) => {
  {
    await using job = await agent.start("sleep 300", { name: "job" });
    assert.equal((await job.info()).state, "running");
  }
  assert.equal((await (await agent.process("job")).info()).killedBy, "request");
});

test("a refusal is an OkamiError with its code and details", async (agent, person) => {
  const refusal = await agent.run("cat .env").catch((error: unknown) => error);
  assert.ok(refusal instanceof OkamiError);
  assert.deepEqual([refusal.code, refusal.rule], ["policy_denied", "env_file"]);
  assert.match(refusal.stack ?? "", /^OkamiError: .*results\.test/s);
  assert.equal(JSON.parse(JSON.stringify(refusal)).message, refusal.message);

  await assert.rejects(agent.process("nothing"), { code: "not_found" });
  await assert.rejects(check("cat .env"), { code: "policy_denied" });
  const strict = (await person.withPolicy({ protect: ["*.db"] })).agent("builder");
  await assert.rejects(strict.check("rm a.db"), { code: "policy_denied" });
});

test("bad input is invalid_argument, and its error quotes no value", async (agent) => {
  const secret = randomBytes(12).toString("hex");
  const circle: Record<string, unknown> = {};
  circle.self = circle;
  const { run } = agent;
  const cases: [() => unknown, RegExp][] = [
    [() => agent.run("true", { timeout: 5 } as never), /no option "timeout".*timeoutMs/],
    [() => agent.run("true", { timeoutMs: secret as never }), /timeoutMs must be a number/],
    [() => agent.run("true", { timeoutMs: -1 }), /timeoutMs must be a number/],
    [() => agent.run("true", { maxChars: Number.NaN }), /maxChars is not a number/],
    [() => agent.run("true", { interactive: secret as never }), /interactive is text/],
    [() => agent.run("true", secret as never), /options as an object/],
    [() => agent.run("true", { signal: secret as never }), /takes an AbortSignal/],
    [() => agent.run("true", new AbortController().signal as never), /takes an AbortSignal/],
    [() => agent.run(undefined as never), /needs the argument "cmd"/],
    [() => agent.run("echo \ud800"), /cannot read its arguments/],
    [() => agent.call("run_shell", circle), /circular/],
    [() => agent.writeFile("file", undefined as never), /data must be a string/],
    [() => agent.agent("another"), /cannot act as/],
    [() => run("true"), /without its object/],
    [() => Reflect.construct(Workspace, ["."]), /Workspace\.open/],
  ];
  for (const [attempt, message] of cases) {
    await assert.rejects(async () => attempt(), { code: "invalid_argument", message });
    await assert.rejects(
      async () => attempt(),
      (error) => !`${error}`.includes(secret),
    );
  }
});

test("a screen answers at once", async () => {
  const screen = new Screen({ cols: 20, rows: 2 });
  screen.feed("\x1b[1;31ma\x1b[0;4:3;48;2;1;2;3m界\x1b[0m\x1b[?2004h");
  assert.deepEqual([screen.cols, screen.cursor.col, screen.modes.bracketedPaste], [20, 3, true]);
  assert.deepEqual(screen.rowCells(0)?.slice(0, 2), [
    { text: "a", width: 1, foreground: 1, bold: true },
    { text: "界", width: 2, background: [1, 2, 3], underline: "curly" },
  ]);
  assert.equal(screen.rowCells(5), null);
});

test("a session is a child with a screen, unless it is on pipes", async () => {
  await using session = await Session.spawn("read name; echo hi $name; exit 5");
  await session.write("Ada");
  assert.equal((await session.wait()).exitCode, 5);
  assert.match((await session.screen())?.text() ?? "", /hi Ada/);
  await using piped = await Session.spawn(["true"], { pipes: true });
  assert.equal(await piped.screen(), null);
});

test("a highlight is clicked, and the screen is drawn", async (agent) => {
  const draw = String.raw`printf '\e[?1049;1000;1006h\e[2;3H\e[7mpick\e[m\n'`;
  const job = await agent.start(`stty -icanon -echo; ${draw}; cat -v`, { interactive: true });
  const [click] = (await job.wait({ pattern: "pick", until: "exit" })).highlights ?? [];
  assert.deepEqual(click, { row: 1, col: 2, text: "pick" });
  await job.write(null, { click, scroll: -1, cols: 60, rows: 5 });
  assert.equal((await job.wait({ pattern: "<0;3;2m.*<64;3;2M", until: "exit" })).reason, "matched");
  assert.deepEqual((await job.screen()).takeChangedRows(), [0, 1, 2, 3, 4]);
  assert.equal((await job.screenshot()).toString("latin1", 1, 4), "PNG");
  assert.match((await job.screenshot({ format: "svg" })).toString(), />pick</);
});
