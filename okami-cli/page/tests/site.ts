// A scratch workspace with a server, and a page of Chromium on it.

import assert from "node:assert/strict";
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, type TestContext } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import type { Graph, Listing, Terminal } from "../src/server/results";

export const OKAMI = process.env.OKAMI ?? "okami";
const PATIENCE = 30_000;

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

function launch(): Promise<Browser> {
  const found = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  browser ??= chromium.launch({
    executablePath: process.env.CHROMIUM ?? found().trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  return browser;
}

/** Waits until `check` has stopped throwing, and does not give `false`. */
export async function until(what: string, check: () => unknown) {
  for (const deadline = Date.now() + PATIENCE; ; await pause(15)) {
    try {
      if ((await check()) !== false) return;
      throw new Error("it is still false");
    } catch (cause) {
      if (Date.now() > deadline) assert.fail(`gave up waiting until ${what}: ${cause}`);
    }
  }
}

export class Site {
  readonly home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "okami-web-")));
  readonly root = join(this.home, "shop");
  readonly env = {
    PATH: process.env.PATH,
    OKAMI_PAGE_FOLDER: process.env.OKAMI_PAGE_FOLDER,
    HOME: this.home,
    SHELL: "bash",
    LANG: "C.UTF-8",
    // The start of an address that leads to this machine.
    OKAMI_WORKSPACE: process.env.OKAMI_TEST_REMOTE?.concat(this.root),
    OKAMI,
  };
  private readonly servers: ChildProcess[] = [];
  private readonly pages: Page[] = [];
  /** Scripts that failed, what the content policy refused, and requests for another origin. */
  private readonly faults: string[] = [];

  constructor(test: TestContext) {
    fs.mkdirSync(this.root);
    fs.writeFileSync(join(this.home, ".bashrc"), "PS1='$ '\n");
    test.after(() => this.end());
  }

  private async end() {
    for (const page of this.pages) await page.context().close();
    for (const server of this.servers) server.kill();
    const { processes } = await this.json<Listing>("ps");
    const live = processes.filter((one) => one.ended_at === null || one.survivors > 0);
    const killer = async () => {
      for (let one = live.pop(); one; one = live.pop()) {
        await this.run("process", "kill", one.id, "--grace", "0");
      }
    };
    await Promise.all([killer(), killer(), killer()]);
    fs.rmSync(this.home, { recursive: true, maxRetries: 5 });
    assert.deepEqual(this.faults, []);
  }

  run(...args: string[]): Promise<{ code: number; out: string; err: string }> {
    const options = { cwd: this.root, env: this.env, maxBuffer: 1 << 26, timeout: 2 * PATIENCE };
    return new Promise((resolve) => {
      execFile(OKAMI, args, options, (error, out, err) =>
        resolve({ code: error ? Number(error.code ?? -1) : 0, out, err }),
      );
    });
  }

  /** Runs a command that must succeed, and gives its output. */
  async okami(...args: string[]): Promise<string> {
    const { code, out, err } = await this.run(...args);
    assert.equal(code, 0, `${args.join(" ")}: ${out}${err}`);
    return out.trim();
  }

  async json<T>(...args: string[]): Promise<T> {
    return JSON.parse(await this.okami("--json", ...args));
  }

  /** Runs `okami graph` with each line, and gives the graph. */
  async graph(...lines: string[]): Promise<Graph> {
    for (const line of lines) await this.okami("graph", ...line.split(" "));
    return this.json("graph");
  }

  async terminal(): Promise<Terminal & { cols: number; rows: number }> {
    return JSON.parse(await this.okami("call", "terminal_list")).terminals[0];
  }

  write(name: string, text: string) {
    fs.writeFileSync(join(this.root, name), text);
  }

  read(name: string): string {
    return fs.readFileSync(join(this.root, name), "utf8");
  }

  /** Starts a server, and gives its link. */
  async serve(flags = ["--no-open"], env = {}): Promise<{ link: URL; server: ChildProcess }> {
    const server = spawn(OKAMI, ["web", ...flags], {
      cwd: this.root,
      env: { ...this.env, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.servers.push(server);
    const signal = AbortSignal.timeout(PATIENCE);
    const [line] = await once(createInterface(server.stdout), "line", { signal });
    return { link: new URL(line), server };
  }

  /** A blank page in a browser profile of its own. */
  async blank(options: BrowserContextOptions = {}): Promise<Page> {
    const viewport = { width: 1440, height: 860 };
    const page = await (await (await launch()).newContext({ viewport, ...options })).newPage();
    this.pages.push(page);
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => this.faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) this.faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith("http://127.0.0.1:")) this.faults.push(request.url());
    });
    return page;
  }

  async open(options: BrowserContextOptions = {}): Promise<Page> {
    const [page, { link }] = await Promise.all([this.blank(options), this.serve()]);
    await page.goto(link.href);
    await page.getByText("Live", { exact: true }).waitFor({ state: "attached" });
    return page;
  }

  /** A page with the focus in the terminal `main`. */
  async openInTerminal(options: BrowserContextOptions = {}): Promise<Page> {
    await this.okami("terminal", "open", "main", "-d");
    const page = await this.open(options);
    await shows(page, "$");
    await page.locator(".screen").click();
    return page;
  }
}

export function node(page: Page, name: string) {
  return page.locator(`.react-flow__node[data-id="${encodeURIComponent(name)}"]`);
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name, exact: true });
}

/** Waits until a terminal of the page has this text. */
export function shows(page: Page, text: string | RegExp) {
  return page.locator(".xterm-rows").filter({ hasText: text }).first().waitFor();
}

export async function typeLine(page: Page, line: string) {
  await page.keyboard.type(`${line}\n`);
}

export async function drag(page: Page, from: [number, number], to: [number, number]) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 6 });
  await page.mouse.up();
}

export async function boxOf(page: Page, name: string) {
  await node(page, name).hover({ position: { x: 30, y: 15 } });
  const box = await node(page, name).boundingBox();
  assert.ok(box);
  return box;
}
