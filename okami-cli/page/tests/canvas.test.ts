// Editing the graph on the canvas, by mouse and by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { boxOf, button, drag, node, Site, shows, typeLine, until } from "./site";

async function drawLine(page: Page, from: string, to: string) {
  const [end, start] = [await boxOf(page, to), await boxOf(page, from)];
  await drag(
    page,
    [start.x + start.width, start.y + start.height / 2],
    [end.x + end.width / 2, end.y + end.height / 2],
  );
}

async function submit(page: Page, verb: string) {
  await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

test("an empty workspace says what to do first, and that opens a shell", async (t) => {
  const page = await new Site(t).open();
  await button(page, "Open a terminal").click();
  await page.locator(".xterm.focus").waitFor();
  await typeLine(page, "echo $((6 * 7)); exit");
  await page.getByText("No shell runs here").waitFor();
  await button(page, "Read its log").click();
  await page
    .getByRole("log")
    .getByText(/^\d+42$/)
    .waitFor();
  await button(page, "Open").click();
  await shows(page, "$");
});

test("where a node was put is kept, for another browser too", async (t) => {
  const site = new Site(t);
  await site.graph("add agent builder", "add terminal db");
  const page = await site.open();
  const style = (on: Page) =>
    node(on, "builder").evaluate(({ style }) => style.transform + style.width);
  const [before, box] = [await style(page), await boxOf(page, "builder")];
  await drag(page, [box.x + 30, box.y + 15], [box.x + 70, box.y + 215]);
  const moved = await boxOf(page, "builder");
  const [right, bottom] = [moved.x + moved.width, moved.y + moved.height];
  await drag(page, [right, bottom], [right + 40, bottom + 30]);
  const after = await style(page);
  assert.ok(moved.y > box.y + 150 && (await boxOf(page, "builder")).width > box.width + 20, before);
  const other = await site.open();
  await until("the other has it there", async () => (await style(other)) === after);
});

test("a drawn line edits the graph, and says first what else an agent gains", async (t) => {
  const site = new Site(t);
  site.write("check.sql", "");
  await site.graph("add agent maintainer", "add agent reviewer", "add file check check.sql");
  await site.graph("add terminal db", "add terminal prod");
  await site.graph("connect maintainer db", "connect maintainer prod");
  const page = await site.open();
  const last = async () => (await site.graph()).connections.at(-1);

  await drawLine(page, "reviewer", "db");
  await page.getByRole("dialog").getByText("reviewer also gains the terminal prod").waitFor();
  assert.equal((await site.graph()).connections.length, 2);
  await page.getByLabel("Read-only").check();
  await submit(page, "Connect");
  const guarded = { a: "reviewer", b: "db", env: null, guardrail: "terminal_read_only" };
  assert.deepEqual(await last(), guarded);

  await drawLine(page, "db", "check");
  await page.getByLabel("Variable").fill("PATH");
  await button(page, "Connect").click();
  await page.getByRole("dialog").getByRole("alert").getByText("PATH").waitFor();
  await page.getByLabel("Variable").fill("CHECK_SQL");
  await submit(page, "Connect");
  assert.equal((await last())?.env, "CHECK_SQL");

  await drawLine(page, "db", "prod");
  await page.getByText("those cannot be connected").waitFor();
  await submit(page, "Cancel");

  await button(page, "read-only").click();
  await page.getByLabel("Read-only").uncheck();
  await submit(page, "Save");
  assert.deepEqual(await last(), { ...guarded, guardrail: null });
  await button(page, "$CHECK_SQL").click();
  await submit(page, "Disconnect");
  assert.equal((await site.graph()).connections.length, 3);
});

test("selecting an agent shows what it reaches, and where it can write", async (t) => {
  const site = new Site(t);
  await site.okami("terminal", "open", "main", "-d");
  await site.graph("add agent reviewer", "add terminal db", "add terminal far");
  await site.graph("connect reviewer db --guardrail terminal_read_only");
  const page = await site.open();
  await node(page, "reviewer").getByRole("heading").click();
  const reaches = page.getByRole("list", { name: "Reaches" });
  await reaches.filter({ hasText: /^dbreads only$/ }).waitFor();
  await page.getByRole("list", { name: "Can write" }).getByText("/var/tmp").waitFor();
  assert.equal(await page.locator(".react-flow__node.unreached").count(), 2);
  await site.graph("connect reviewer main");
  await reaches.getByText("runs commands, unconfined").waitFor();
  await page.getByText("In an unconfined terminal, all that you can").waitFor();
});

test("the keyboard alone adds, moves, sizes, connects, types and removes", async (t) => {
  const site = new Site(t);
  await site.okami("terminal", "open", "main", "-d");
  const page = await site.open();
  const { keyboard } = page;
  const hasFocus = (label: string) =>
    page.evaluate((label) => document.activeElement?.ariaLabel === label, label);
  const tabTo = async (label: string) => {
    for (let presses = 0; !(await hasFocus(label)); presses++) {
      assert.ok(presses < 80, `Tab does not lead to ${label}`);
      await keyboard.press("Tab");
    }
  };
  await tabTo("Add agent");
  await keyboard.press("Enter");
  await page.getByLabel("Name", { exact: true }).waitFor();
  await typeLine(page, "builder");
  await until("the new node has the focus", () => hasFocus("Agent builder"));
  for (const key of ["ArrowDown", "ArrowDown", "Shift+ArrowRight"]) await keyboard.press(key);
  const style = await node(page, "builder").getAttribute("style");
  assert.match(style ?? "", /translate\(0px, 40px\).*width: 210px/);

  await tabTo("Connect builder");
  await keyboard.press("Enter");
  await page.locator("dialog [type=submit][aria-disabled=false]").waitFor();
  for (const key of ["Tab", "Space", "Enter"]) await keyboard.press(key);
  await button(page, "read-only").waitFor();

  await tabTo("Terminal main");
  await keyboard.press("Enter");
  await keyboard.type("ech\t$((6 * 7))\n");
  await shows(page, "42");
  await keyboard.press("Control+\\");
  assert.ok(await hasFocus("Terminal main"));

  await tabTo("Agent builder");
  await keyboard.press("Delete");
  await page.getByText("every agent reaches every terminal").waitFor();
  for (const key of ["Tab", "Enter"]) await keyboard.press(key);
  await node(page, "builder").waitFor({ state: "detached" });

  await page.getByRole("tab", { name: "Jobs" }).press("Enter");
  await keyboard.press("ArrowRight");
  await page.getByRole("tabpanel", { name: "History" }).waitFor();
});

test("a narrow window has every part, and nothing sticks out", async (t) => {
  const site = new Site(t);
  await site.okami("process", "start", "--name", "build", "--", `echo ${"wide".repeat(99)}`);
  const page = await site.openInTerminal({ viewport: { width: 375, height: 700 } });
  const sticksOut = () =>
    page.evaluate(() =>
      [...document.querySelectorAll("html, .bar, .tabs, .page, .rows, dialog")].some(
        (one) => one.scrollWidth > one.clientWidth,
      ),
    );
  await typeLine(page, "echo $((6 * 7))");
  await shows(page, "42");
  for (const name of ["History", "Schedules", "Approvals", "Details", "Jobs"]) {
    await page.getByRole("tab", { name }).click();
    await page.getByRole("tabpanel", { name }).waitFor();
    assert.equal(await sticksOut(), false, name);
  }
  await button(page, /^build/).click();
  await page.getByRole("log").getByText("widewide").waitFor();
  assert.equal(await sticksOut(), false);
  await button(page, "Canvas").click();
  await button(page, "Show main in the panel").click();
  await page.getByRole("tabpanel").locator(".xterm-rows", { hasText: "42" }).waitFor();
  await until("the shell fits the window", async () => (await site.terminal()).cols < 50);
  await button(page, "Add schedule").click();
  assert.equal(await sticksOut(), false);
});

test("the theme follows the system, in the terminals too, until another is chosen", async (t) => {
  const page = await new Site(t).openInTerminal({ colorScheme: "light" });
  const textIs = (rgb: string) =>
    until(`text is ${rgb}`, () =>
      page.locator(".xterm-rows").evaluate((it, rgb) => getComputedStyle(it).color === rgb, rgb),
    );
  await page.emulateMedia({ colorScheme: "dark" });
  await textIs("rgb(223, 226, 236)");
  await button(page, "Use the light theme").click();
  await textIs("rgb(31, 35, 48)");
  await page.reload();
  await textIs("rgb(31, 35, 48)");
});
