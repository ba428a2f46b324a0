// A terminal's node is the live shell, with the guarantee of `okami attach`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { test } from "node:test";
import { boxOf, button, drag, node, Site, shows, typeLine, until } from "./site";

const asBuilder = ["terminal", "run", "main", "--as", "builder"];

test("an agent waits for a half-typed line, and the node shows who waits and who runs", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal();
  await page.keyboard.type("echo mi");
  await node(page, "main").getByText("you are typing").waitFor();
  assert.match((await site.run(...asBuilder, "--json", "--", "true")).out, /human_typing/);

  const command = "until [ -e go ]; do sleep 0.05; done";
  const ran = site.okami(...asBuilder, "--wait-for-prompt", "60", "--", command);
  await node(page, "main").getByText("queued: builder").waitFor();
  await typeLine(page, "ne >mine");
  await page.locator(".card footer", { hasText: `builder ${command}` }).waitFor();
  site.write("go", "");
  await ran;
  assert.equal(site.read("mine"), "mine\n");
});

test("in a race with an agent, no key and no command is lost or mixed", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal();
  site.write("both", "");
  // Over ssh, each of the agent's commands logs in anew.
  const [lines, least] = [15, process.env.OKAMI_TEST_REMOTE ? 20 : 100];
  let [typed, ran, hasFailed] = [0, 0, false];
  const agent = async () => {
    for (; !hasFailed && (typed < lines || ran < least); ran++) {
      await site.okami(...asBuilder, "--wait-for-prompt", "60", "--", `echo agent ${ran} >>both`);
    }
  };
  const person = async () => {
    for (; typed < lines || ran < least; typed++) {
      const before = ran;
      await typeLine(page, `echo person ${typed} >>both`);
      await until("the line has run", () => site.read("both").includes(`person ${typed}\n`));
      // A typist who never paused would keep the agent out.
      if (typed % 3 === 0) await until("the agent has had a turn", () => ran > before);
    }
  };
  await Promise.all([agent(), person()]).finally(() => {
    hasFailed = true;
  });
  const all = site.read("both").trimEnd().split("\n");
  for (const [who, amount] of [
    ["agent", ran],
    ["person", typed],
  ] as const) {
    const expected = Array.from({ length: amount }, (_, number) => `${who} ${number}`);
    assert.deepEqual(
      all.filter((line) => line.startsWith(who)),
      expected,
    );
  }
  assert.equal(all.length, ran + typed);
});

test("vim takes keys, wide characters and the mouse, on a zoomed canvas too", async (t) => {
  const site = new Site(t);
  site.write("text", "abcdefghijklmnopqrstuvwxyz0123456789\n".repeat(12));
  const page = await site.openInTerminal();
  await typeLine(page, "vim -N -u NONE -i NONE -c 'set mouse=a ttymouse=sgr' text");
  await shows(page, "abcdefghij");
  await button(page, "Zoom Out").click();
  await button(page, "Zoom Out").click();
  await until("it is zoomed", async () => (await boxOf(page, "main")).width < 500);
  const [{ cols, rows }, box] = [
    await site.terminal(),
    await page.locator(".xterm-screen").boundingBox(),
  ];
  assert.ok(box);
  await page.mouse.click(box.x + (30.5 / cols) * box.width, box.y + (9.5 / rows) * box.height);
  await page.keyboard.type("i");
  await page.keyboard.insertText("狼🐺");
  await shows(page, /0123狼🐺\s*456789/);
  await page.keyboard.press("Escape");
  await typeLine(page, ":wq");
  await until("vim has saved", () =>
    assert.equal(site.read("text").split("\n")[9], "abcdefghijklmnopqrstuvwxyz0123狼🐺456789"),
  );

  // Two wide characters take the room of four narrow ones.
  await typeLine(page, String.raw`clear; printf '\u72fc\U1f43a\e[31mA\e[m\n1234\e[31mB\e[m\n'`);
  const left = async (text: string) =>
    (await page.locator(".xterm-rows .xterm-fg-1", { hasText: text }).boundingBox())?.x ??
    Number.NaN;
  assert.ok(Math.abs((await left("A")) - (await left("B"))) < 1.5);
});

test("a paste runs nothing by itself and arrives whole, and a selection can be copied", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal({ permissions: ["clipboard-read", "clipboard-write"] });
  const paste = async (text: string) => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await page.keyboard.press("Control+Shift+V");
  };
  await paste("echo one >a\n: \x1b[201~\necho two >b");
  await shows(page, "echo two >b");
  assert.equal((await site.terminal()).input, "human_typing");
  assert.throws(() => site.read("a"));
  await page.keyboard.press("Enter");
  await until("both lines have run", () => site.read("a") + site.read("b") === "one\ntwo\n");

  const large = "0123456789 狼\n".repeat(20_000);
  await typeLine(page, `clear; stty -echo; echo rea''dy; head -n 20000 >large; stty echo`);
  await shows(page, "ready");
  await page.locator(".xterm-screen").dblclick({ position: { x: 12, y: 6 } });
  await page.keyboard.press("Control+Shift+C");
  await until("it is copied", async () =>
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "ready"),
  );
  await paste(large);
  await until("all of it has come", () => site.read("large") === large);
});

test("the shell has the size of its node", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal();
  const [before, box] = [await site.terminal(), await boxOf(page, "main")];
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  await drag(page, [right, bottom], [right - 200, bottom + 100]);
  await until("it has another size", async () => {
    const { cols, rows } = await site.terminal();
    return cols <= before.cols - 24 && rows >= before.rows + 6;
  });
  await page.locator(".screen").click();
  await typeLine(page, "stty size");
  const { cols, rows } = await site.terminal();
  await shows(page, `${rows} ${cols}`);
  assert.equal(await page.locator(".xterm-rows > div").count(), rows);
});

test("what xterm.js would answer to a query is no key", async (t) => {
  const site = new Site(t);
  const page = await site.openInTerminal();
  const sent: string[] = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => typeof payload === "string" || sent.push(`${payload}`)),
  );
  await page.reload();
  await shows(page, "$");
  // The 8-bit spellings, and a query in the middle of a list, get past Okami's own screen.
  const eightBit = ["c", ">c", "6n", "?6n", "?1$p", ">q"].map((query) => `\u009b${query}`);
  const others = ["\x1b]4;1;?;2;#00ff00\x07", "\x1b]10;?;#ffffff\x07", "\x1b[?1004h\x1b[?1004l"];
  site.write("queries", `${[...eightBit, ...others].join("")}\nasked\n`);
  await site.okami(...asBuilder, "--", "cat queries");
  await shows(page, "asked");
  await site.okami(...asBuilder, "--", "echo af''ter");
  await shows(page, "after");
  await page.locator(".screen").click();
  await page.keyboard.type("x");
  await until("the key has been sent", () => sent.includes("x"));
  assert.deepEqual(sent, ["x"]);
});

test("after a lost connection the page comes back by itself, with what it has missed", async (t) => {
  const site = new Site(t);
  await site.okami("terminal", "open", "main", "-d");
  const [{ link, server }, page] = await Promise.all([site.serve(), site.blank()]);
  const open = new Set<Socket>();
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(link.port), link.hostname);
    for (const end of [near, far]) open.add(end.on("error", () => {}));
    // While the server is down, the page must not be left waiting for it.
    far.on("error", () => near.destroy());
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  t.after(() => relay.close());
  await once(relay, "listening");
  await page.goto(`http://127.0.0.1:${(relay.address() as AddressInfo).port}/${link.hash}`);
  await shows(page, "$");

  isCut = true;
  for (const end of open) end.destroy();
  await page.getByText("Reconnecting", { exact: true }).waitFor();
  await page.getByText("Keys go nowhere").waitFor();
  await site.okami(...asBuilder, "--", "echo mean''while");
  await site.okami("process", "start", "--name", "missed", "--", "true");
  isCut = false;
  await shows(page, "meanwhile");
  await button(page, /^missed/).waitFor();
  await page.locator(".screen").click();
  await typeLine(page, "echo $((6 * 7))");
  await shows(page, "42");

  await site.okami("terminal", "restart", "main");
  await site.okami(...asBuilder, "--wait-for-prompt", "60", "--", "echo a''new");
  await shows(page, "anew");

  server.kill();
  await once(server, "exit");
  await site.serve(["--no-open", "--port", link.port]);
  await page.getByText("This page needs a new link").waitFor();
});
