// Stages a workspace, and saves pictures of the page in $SCREENSHOTS. The README has `dark.png`.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { button, node, Site, shows, typeLine } from "./site";

test("screenshots", async (t) => {
  const site = new Site(t);
  const page = await site.open({
    viewport: { width: 1560, height: 540 },
    permissions: ["notifications"],
  });
  const save = (name: string) =>
    page.screenshot({ path: join(process.env.SCREENSHOTS ?? ".", `${name}.png`) });
  await page.getByText("Start with a terminal").waitFor();
  await save("empty");

  appendFileSync(join(site.home, ".bashrc"), String.raw`PS1='\[\e[34m\]\w\[\e[m\] $ '`);
  const orders = "values (1, 'ada', 42.5), (2, 'lin', 18), (3, 'sam', -7), (4, 'ada', 96.2)";
  site.write(
    "seed.sql",
    `create table orders (id, customer, total); insert into orders ${orders};`,
  );
  site.write("check.sql", "select * from orders where total < 0;");
  site.write("plan.md", "No order may have a negative total.");
  await site.graph("add spec plan plan.md", "add agent builder", "add agent reviewer");
  await site.graph("add terminal db", "add file check check.sql", "connect db check --env CHECK");
  await site.graph("connect plan builder", "connect builder db");
  await site.graph("connect reviewer db --guardrail terminal_read_only");
  await site.okami("terminal", "open", "db", "-d");
  const check = 'sqlite3 -box shop.db <"$CHECK"';
  await site.okami("schedule", "add", "nightly", "--terminal", "db", "--every", "24h", "--", check);
  await site.okami("schedule", "resume", "nightly");
  await shows(page, "$");
  for (const command of [
    "sqlite3 shop.db <seed.sql",
    "sqlite3 -box shop.db 'select * from orders'",
  ]) {
    await site.okami("terminal", "run", "db", "--as", "builder", "--", command);
  }
  await site.okami("schedule", "run", "nightly");
  await node(page, "nightly").getByText("completed").waitFor();
  const jobs = [
    ["lint", "builder", "python3 -m compileall -q ."],
    ["tests", "reviewer", "python3 -m unittest tests.test_orders"],
    ["web", "builder", "python3 -u -m http.server 0 -b 127.0.0.1"],
  ] as const;
  for (const [name, agent, command] of jobs) {
    await site.okami("process", "start", "--name", name, "--as", agent, "--", command);
  }
  await site.run(
    "exec",
    "--as",
    "builder",
    "--escalate",
    "--reason",
    "It needs the headers",
    "--",
    "sudo apt-get install libsqlite3-dev",
  );
  await page.locator(".screen").click();
  await page.keyboard.type("git comm");
  const queued = site.run(
    "terminal",
    "run",
    "db",
    "--as",
    "builder",
    "--wait-for-prompt",
    "60",
    "--",
    "true",
  );
  await page.getByText("queued: builder").waitFor();
  await page.getByText("exited 1").waitFor();
  await page.getByText("exited 0").waitFor();
  await button(page, "Fit View").click();
  await page.locator(".screen").click();
  await save("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await button(page, "Use the light theme").waitFor();
  await save("dark");
  await page.keyboard.press("Control+U");
  await typeLine(page, "");
  await queued;

  await button(page, /^tests/).click();
  await page.getByLabel("Search the log").fill("error");
  await page.getByRole("list", { name: "Matches" }).getByRole("button").first().click();
  await save("log");
  await page.emulateMedia({ colorScheme: "light" });
  await node(page, "builder").getByRole("heading").click();
  await page.getByText("Can write").first().waitFor();
  await save("agent");
  await button(page, "read-only").click();
  await save("connection");
  await page.keyboard.press("Escape");

  await page.setViewportSize({ width: 390, height: 760 });
  await button(page, "Canvas").click();
  await button(page, "Fit View").click();
  await save("narrow");
  await button(page, "Show db in the panel").click();
  await page.locator(".typing .xterm-rows", { hasText: "builder" }).waitFor();
  await save("narrow-terminal");
  for (const name of ["History", "Schedules", "Approvals"]) {
    await page.getByRole("tab", { name }).click();
    await page.locator(".row").first().waitFor();
    await save(`narrow-${name.toLowerCase()}`);
  }
});
