// A scratch home and workspace for each test, waiting for conditions, and running other hosts.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test as plainTest } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Workspace } from "okami-node";

export const PATIENCE = 60_000;
/** Where the package is installed. */
export const PROJECT = fileURLToPath(new URL(".", import.meta.url));
/** A command that ends once the test calls `goOn`. */
export const UNTIL_TOLD = "until [ -e go-on ]; do sleep 0.02; done";

const hosts = new Set<ChildProcess>();

/** It runs in its workspace, in which nothing is left running. */
export function test(name: string, body: (agent: Workspace, person: Workspace) => Promise<void>) {
  plainTest(name, { timeout: 2 * PATIENCE }, async (context) => {
    const scratch = mkdtempSync(join(tmpdir(), "okami-"));
    const [home, work] = [join(scratch, "home"), join(scratch, "work")];
    for (const folder of [home, work]) mkdirSync(folder);
    // The system's prompt can be long enough to wrap what is typed after it.
    writeFileSync(join(home, ".bashrc"), "PS1='$ '");
    for (const name of Object.keys(process.env)) {
      if (name.startsWith("OKAMI_")) delete process.env[name];
    }
    Object.assign(process.env, { HOME: home, SHELL: "bash" });
    process.chdir(work);
    const person = await Workspace.open();
    context.after(async () => {
      for (const host of hosts) host.kill("SIGKILL");
      hosts.clear();
      for (const { id, state, survivors } of (await person.list({ limit: 10_000 })).processes) {
        if (state === "running" || state === "stopped" || survivors > 0) {
          await (await person.process(id)).kill({ graceMs: 0 });
        }
      }
      process.chdir(PROJECT);
      rmSync(scratch, { recursive: true, maxRetries: 5 });
    });
    await body(person.agent("builder"), person);
  });
}

export function goOn(): void {
  writeFileSync("go-on", "");
}

export async function eventually(condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `this never held: ${condition}`);
    await sleep(10);
  }
}

export function exists(path: string): Promise<void> {
  return eventually(() => existsSync(path));
}

export function hasEnded(workspace: Workspace, name: string): Promise<void> {
  return eventually(async () => (await (await workspace.process(name)).info()).state === "exited");
}

/** Writes a program where it finds the package. */
export function script(source: string, extension = "mjs"): string {
  const path = join(mkdtempSync(join(PROJECT, "host-")), `host.${extension}`);
  writeFileSync(path, source);
  return path;
}

/** Starts another Node in the workspace. */
export function host(...args: string[]) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "pipe"] });
  hosts.add(child);
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]).then(
    ([[code, signal], stdout, stderr]) => ({ status: code ?? signal, stdout, stderr }),
  );
  return { child, ended };
}

/** Runs another Node to a clean end, and gives what it printed. */
export async function run(...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await host(...args).ended;
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  return stdout;
}
