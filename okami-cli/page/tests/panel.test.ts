// Jobs, the history, schedules, approvals, and the call when the person is needed.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { button, node, Site, shows, typeLine, until } from "./site";

const start = (site: Site, name: string, ...rest: string[]) =>
  site.okami("process", "start", "--name", name, ...rest);
const inLog = (page: Page, text: string | RegExp) =>
  page.getByRole("log").locator(".log-line").filter({ hasText: text }).first().waitFor();
const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

/** Keeps the text of each notification that the browser takes. */
async function recordNotifications(page: Page): Promise<() => Promise<string[]>> {
  await page.evaluate(() => {
    const raised: string[] = [];
    const construct = (
      real: typeof Notification,
      [title, options]: [string, NotificationOptions],
    ) => {
      raised.push(`${title}: ${options.body}`);
      return new real(title, options);
    };
    Object.assign(window, { raised, Notification: new Proxy(Notification, { construct }) });
  });
  return () => page.evaluate("raised");
}

test("a job appears by itself with a live log, and takes a signal and a kill", async (t) => {
  const site = new Site(t);
  const page = await site.open();
  await page.getByText("No jobs yet").waitFor();
  await start(
    site,
    "server",
    "--",
    "trap 'echo reloaded' HUP; echo up; while :; do sleep 0.1; done",
  );
  await button(page, /^server.*running/).click();
  await inLog(page, "up");
  await page.getByLabel("Signal").selectOption("HUP");
  await button(page, "Send signal").click();
  await inLog(page, "reloaded");
  await button(page, "Kill").click();
  await page.getByRole("dialog").getByRole("button", { name: "Kill" }).click();
  await page.getByText("exited 143").waitFor();
});

test("the history has what ran and what was refused, and filters it", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal();
  await typeLine(page, "echo mine");
  await site.run("exec", "--as", "builder", "--", "exit 3");
  site.write(".env", "");
  await site.run("exec", "--as", "builder", "--", "cat .env");
  await openTab(page, "History");
  const rows = page.getByRole("list", { name: "History" }).locator(".row");
  for (const hasText of [/^you.*completedecho mine/, /^builder.*failed 3/, /blockedcat \.env/]) {
    await rows.filter({ hasText }).waitFor();
  }
  await page.getByLabel("Owner").fill("builder");
  await until("only its own are left", async () => (await rows.count()) === 2);
});

test("a schedule is added, run and resumed, and shows its last outcome", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal();
  await button(page, "Add schedule").click();
  const fields = { Name: "tests", Command: "(exit 3)", When: "1h 30m", Timeout: "5m" };
  for (const [label, value] of Object.entries(fields)) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  await button(page, "Add").click();
  await openTab(page, "Schedules");
  const panel = page.getByRole("tabpanel");
  await panel.getByText("every 1h 30m · in main · timeout 5m · paused").waitFor();
  await button(page, "Run now").click();
  await panel.getByText("failed 3").waitFor();
  await node(page, "tests").getByText("failed 3").waitFor();
  await button(page, "Resume").click();
  await panel.getByText("next in 1h").waitFor();

  await site.graph("add agent builder");
  await button(page, "Add schedule").click();
  await page.getByLabel("Deliver to").selectOption("builder");
  const prompt = { Name: "standup", Prompt: "Sum up the day.", When: "0 17 * * *" };
  for (const [label, value] of Object.entries(prompt)) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  await button(page, "Add").click();
  await panel.getByText(/0 17 \* \* \* in .* prompts builder/).waitFor();
  await button(page, "prompts").waitFor();
});

test("an approval calls the person, shows all of its command, and is given or denied", async (t) => {
  const site = new Site(t);
  const page = await site.open({ permissions: ["notifications"] });
  const notifications = await recordNotifications(page);
  const ask = (cmd: string) => site.run("exec", "--as", "builder", "--escalate", "--", cmd);
  const sly = "echo safe #\u202e\u200b\necho second";
  await ask(sly);
  await button(page, /^needs you/).click();
  assert.match(await page.title(), /^\(1\) needs you/);
  assert.deepEqual(await notifications(), ["shop needs you: builder asks for your approval"]);
  const shown = await page.locator(".approval pre").innerText();
  assert.equal(shown, "echo safe #\\u{202e}\\u{200b}\necho second");
  await button(page, "Approve once").click();
  await page.getByText("Nothing waits for you").waitFor();
  assert.equal((await ask(sly)).out, "safe\nsecond\n");

  await ask("echo other");
  await button(page, "Deny").click();
  await page.getByText("Nothing waits for you").waitFor();
  assert.match((await ask("echo other")).err, /has denied/);
  assert.equal(await page.title(), "shop · Okami");
});

test("a password prompt calls the person, who answers it in the page", async (t) => {
  const site = new Site(t);
  await site.okami("terminal", "open", "main", "-d");
  const page = await site.open({ permissions: ["notifications"] });
  const notifications = await recordNotifications(page);
  const password = randomUUID();
  const prompt = `bash -c 'read -rsp Password: word; echo "$word" >>words'`;
  const ran = site.okami("terminal", "run", "main", "--as", "builder", "--", prompt);
  await node(page, "main").getByText("needs you").waitFor();
  await button(page, /^needs you/).click();
  await page.locator(".xterm.focus").waitFor();
  await typeLine(page, password);
  await ran;

  await start(site, "deploy", "-i", "--as", "builder", "--", prompt);
  await button(page, /^needs you.*deploy/).click();
  await page.getByRole("tabpanel").locator(".xterm-rows", { hasText: "Password:" }).waitFor();
  await page.getByRole("tabpanel").locator(".xterm.focus").waitFor();
  await typeLine(page, password);
  await page.getByText("exited 0").waitFor();
  assert.equal(site.read("words"), `${password}\n${password}\n`);
  const expected = ["main", "deploy"].map((name) => `shop needs you: ${name} asks for a password`);
  assert.deepEqual(await notifications(), expected);
});

test("names, commands and output stay text", async (t) => {
  const site = new Site(t);
  const markup = `<img src=x onerror="alert(1)">'"]`;
  site.write(
    "output",
    `${markup}\n\x1b]8;;http://example.test\x07link\x1b]8;;\x07\x1b]2;title\x07\n`,
  );
  await site.okami("terminal", "open", `t${markup}`, "-d");
  for (const name of [markup, "__proto__"]) await site.okami("graph", "add", "agent", name);
  await site.okami("graph", "connect", markup, `t${markup}`);
  await start(site, `j${markup}`, "--as", markup, "--", `cat output # ${markup}\u202e`);
  const page = await site.open();
  await shows(page, "$");
  await site.okami("terminal", "run", `t${markup}`, "--as", markup, "--", "cat output");
  await shows(page, `${markup}link`);
  await node(page, "__proto__").waitFor();

  const hasNoMarkup = async () => {
    assert.equal(
      await page.locator("main img, main script, .xterm a, .xterm-underline-5").count(),
      0,
    );
  };
  await page.getByText(`cat output # ${markup}\\u{202e}`).click();
  await inLog(page, markup);
  await hasNoMarkup();
  await openTab(page, "History");
  await page.getByRole("tabpanel").getByText(markup, { exact: true }).first().waitFor();
  await hasNoMarkup();
  await node(page, markup).getByRole("heading", { name: markup }).click();
  await page.getByRole("list", { name: "Reaches" }).getByText(`t${markup}`).waitFor();
  await hasNoMarkup();
  assert.equal(await page.title(), "shop · Okami");
});

test("it goes on working with 200 jobs, a flood and a log of a million lines", async (t) => {
  const site = new Site(t);
  await start(site, "million", "--", "seq 1000000");
  for (let number = 0; number < 200; number += 2) {
    await Promise.all(
      [0, 1].map((more) => start(site, `idle-${number + more}`, "--", "sleep 600")),
    );
  }
  const page = await site.openInTerminal();
  const rows = page.getByRole("list", { name: "Jobs" }).getByRole("listitem");
  await until("all are listed", async () => (await rows.count()) === 201);
  await typeLine(page, "yes flood");
  await shows(page, /(flood){10}/);

  const timed = async (what: string, work: () => Promise<unknown>) => {
    const started = performance.now();
    await work();
    t.diagnostic(`${what}: ${Math.round(performance.now() - started)} ms`);
  };
  await page.getByLabel("Filter jobs").fill("million");
  await timed("opening the log", async () => {
    await button(page, /^million/).click();
    await inLog(page, /^10000001000000$/);
  });
  await timed("scrolling to its middle", async () => {
    await page.getByRole("log").evaluate((log) => log.scrollTo(0, log.scrollHeight / 2));
    await inLog(page, /^(500\d{3})\1$/);
  });
  await timed("searching it", async () => {
    await page.getByLabel("Search the log").fill("987654");
    await page.getByRole("list", { name: "Matches" }).getByRole("button").click();
    await page.locator(".log-line.marked", { hasText: "987654" }).waitFor();
  });
  await page.getByRole("log").press("Home");
  await inLog(page, /^11$/);
  await page.getByRole("log").hover();
  await page.mouse.wheel(0, 90);
  await page.locator(".log .log-line:first-child", { hasText: /^66$/ }).waitFor();
  assert.ok((await page.locator(".log-line").count()) < 100);
  await page.getByLabel("Regex").check();
  await page.getByLabel("Search the log").fill("(");
  await page.locator(".matches .failure").waitFor();

  await page.locator(".screen").click();
  await timed("ending the flood", async () => {
    await page.keyboard.press("Control+C");
    await shows(page, "$");
  });
  await typeLine(page, "echo $((6 * 7))");
  await shows(page, "42");
});
