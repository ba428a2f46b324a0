// Who gets in, and what a request may be.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { type IncomingHttpHeaders, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { OKAMI, Site, until } from "./site";

type Headers = Record<string, string>;
type Answer = { status?: number; headers: IncomingHttpHeaders; body: string };

function ask(link: URL, method: string, path: string, headers: Headers, body?: string) {
  return new Promise<Answer>((resolve, reject) => {
    const asked = request(new URL(path, link), { method, headers, agent: false }, async (got) => {
      resolve({
        status: got.statusCode,
        headers: got.headers,
        body: (await got.toArray()).join(""),
      });
    });
    asked.on("upgrade", (got, socket) => {
      socket.destroy();
      resolve({ status: got.statusCode, headers: got.headers, body: "" });
    });
    asked.on("error", reject).end(body);
  });
}

function trade(link: URL, code = link.hash.slice(1), more: Headers = {}) {
  const headers = { origin: link.origin, authorization: `Bearer ${code}`, ...more };
  return ask(link, "POST", "/session", headers);
}

function upgrade(link: URL, token: string): Headers {
  return {
    origin: link.origin,
    connection: "Upgrade",
    upgrade: "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": btoa("sixteen of these"),
    "sec-websocket-protocol": `okami, ${token}`,
  };
}

/** Prints the status of one request. With `hide`, it first hides its descriptors from /proc. */
const CLIENT = `
import ctypes, http.client, sys
host, method, secret, *hide = sys.argv[1:]
if hide:
    ctypes.CDLL(None).prctl(4, 0)
connection = http.client.HTTPConnection(host)
connection.request(method, "/session", headers={"Origin": "http://" + host, "Authorization": "Bearer " + secret})
print(connection.getresponse().status)
`;

test("a code gives one session, which every socket needs", async (t) => {
  const { link } = await new Site(t).serve();
  assert.equal(link.hostname, "127.0.0.1");
  const code = link.hash.slice(1);
  for (const path of ["/calls", "/viewer", "/session", "/other"]) {
    assert.equal((await ask(link, "GET", path, {})).status, 401, path);
    assert.equal((await ask(link, "GET", path, upgrade(link, code))).status, 401, path);
  }
  assert.equal((await trade(link, "0".repeat(32))).status, 401);
  const traded = await trade(link);
  assert.equal(traded.headers["set-cookie"], undefined);
  const { token } = JSON.parse(traded.body);
  assert.equal((await trade(link)).status, 401);
  assert.equal((await trade(link, token)).status, 401);
  for (const path of ["/calls", "/viewer"]) {
    assert.equal((await ask(link, "GET", path, upgrade(link, token))).status, 101);
  }
});

test("another host's name or another origin is refused, even with the secret", async (t) => {
  const { link } = await new Site(t).serve();
  const origins = ["http://127.0.0.1:1", "http://example.test", "null", `https://${link.host}`];
  for (const origin of origins) {
    assert.equal((await trade(link, undefined, { origin })).status, 403, origin);
  }
  for (const host of [`example.test:${link.port}`, "127.0.0.1.example.test", "localhost:x"]) {
    const headers = { host, origin: `http://${host}` };
    assert.equal((await trade(link, undefined, headers)).status, 403, host);
    assert.equal((await ask(link, "GET", "/", { host })).status, 403, host);
  }
  const { origin: _, ...headers } = upgrade(link, JSON.parse((await trade(link)).body).token);
  assert.equal((await ask(link, "GET", "/calls", headers)).status, 403);
  for (const origin of origins) {
    assert.equal((await ask(link, "GET", "/calls", { ...headers, origin })).status, 403, origin);
  }
  const policy = String((await ask(link, "GET", "/", {})).headers["content-security-policy"]);
  assert.match(policy, /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
});

test("it listens on loopback alone, and says when its port is taken", async (t) => {
  const site = new Site(t);
  const { link } = await site.serve();
  const port = Number(link.port).toString(16).toUpperCase().padStart(4, "0");
  const table = ["tcp", "tcp6"].map((name) => readFileSync(`/proc/net/${name}`, "utf8")).join("");
  const listening = [...table.matchAll(new RegExp(`(\\w+):${port} 0+:0000 0A`, "g"))];
  assert.deepEqual(
    listening.map((row) => row[1]),
    ["0100007F"],
  );
  const second = await site.run("web", "--no-open", "--port", link.port);
  assert.deepEqual([second.code, second.out], [1, ""]);
  assert.match(second.err, new RegExp(`cannot listen on port ${link.port}`));
});

test("a confined job gets nothing for a code or a token that it has read", async (t) => {
  const site = new Site(t);
  const { link } = await site.serve();
  const client = (...args: string[]) => ["python3", "-c", CLIENT, link.host, ...args];
  const inJob = (...args: string[]) => site.okami("exec", "--as", "a", "--", ...client(...args));
  assert.equal(await inJob("POST", link.hash.slice(1)), "403");
  assert.equal(await inJob("POST", link.hash.slice(1), "hide"), "403");
  const { token } = JSON.parse((await trade(link)).body);
  assert.equal(await inJob("GET", token), "403");
  assert.equal(await inJob("GET", token, "hide"), "403");
  assert.equal(await site.okami("exec", "--", ...client("GET", token)), "200");
});

test("nor does another user", { skip: process.getuid?.() !== 0 && "it takes root" }, async (t) => {
  const { link } = await new Site(t).serve();
  const args = ["-c", CLIENT, link.host, "POST", link.hash.slice(1)];
  const options = { uid: 65534, gid: 65534, cwd: "/", encoding: "utf8" } as const;
  assert.equal(execFileSync("/usr/bin/python3", args, options), "403\n");
  assert.equal((await trade(link)).status, 200);
});

test("neither an agent nor a confined job can start a server, for any workspace", async (t) => {
  const site = new Site(t);
  const bare = `env -i HOME="$HOME" "$OKAMI" web --no-open`;
  const asked = [
    site.run("web", "--no-open", "--as", "a"),
    site.run("exec", "--as", "a", "-t", "20", "--", bare),
    site.run("exec", "--as", "a", "-t", "20", "--", `mkdir other && ${bare} -w other`),
  ];
  for (const { code, out, err } of await Promise.all(asked)) {
    assert.deepEqual([code, out], [1, ""]);
    assert.match(err, /cannot serve the workspace as the person/);
  }
});

test("a request that is too large or makes no sense is refused, and the server goes on", async (t) => {
  const site = new Site(t);
  const { link } = await site.serve();
  const huge = await ask(link, "GET", "/", { cookie: "c".repeat(70_000) }).catch(() => undefined);
  assert.equal(huge?.status ?? 431, 431);
  assert.equal((await ask(link, "POST", "/session", { origin: link.origin }, "x")).status, 413);

  const page = await site.blank();
  await page.goto(link.href);
  await page.getByText("Live").waitFor();
  const exchange = (path: string, messages: unknown[], answers = 1) =>
    page.evaluate(
      ([path, messages, answers]) =>
        new Promise<string>((resolve) => {
          const protocols = ["okami", localStorage.getItem("okami-session") ?? ""];
          const socket = new WebSocket(`ws://${location.host}${path}`, protocols);
          const got: string[] = [];
          socket.onopen = () => {
            for (const one of messages) socket.send(JSON.stringify(one));
          };
          socket.onmessage = ({ data }) => got.push(data) === answers && socket.close();
          socket.onclose = () => resolve(got.join("\n"));
        }),
      [path, messages, answers] as const,
    );
  const refusals: [string, unknown, RegExp][] = [
    ["/calls", { call: 7 }, /this is no request/],
    ["/calls", { call: [1, { operation: "trust_settings" }] }, /the page cannot call/],
    ["/calls", { call: [1, { operation: "place", arguments: [] }] }, /takes a JSON object/],
    ["/calls", { watch: [1, { operation: "add_agent" }] }, /cannot be watched/],
    ["/calls", "x".repeat(1 << 20), /^$/],
    ["/viewer", { resize: [1, 1] }, /must attach/],
    ["/viewer", { attach: ["nobody", 80, 24] }, /not_found/],
  ];
  for (const [path, message, refusal] of refusals) {
    assert.match(await exchange(path, [message]), refusal);
  }
  const watches = Array.from({ length: 65 }, (_, id) => ({ watch: [id, { operation: "root" }] }));
  const answers = await exchange("/calls", watches, 65);
  assert.equal(answers.match(/"result"/g)?.length, 64);
  assert.match(answers, /takes 64 calls at once/);
});

test("a used link says so, a reload keeps the session, and the address keeps no code", async (t) => {
  const site = new Site(t);
  const [{ link }, first, second] = await Promise.all([site.serve(), site.blank(), site.blank()]);
  await first.goto(link.href);
  await first.getByText("Live").waitFor();
  assert.equal(first.url(), `${link.origin}/`);
  await first.reload();
  await first.getByText("Start with a terminal").waitFor();
  assert.deepEqual(await first.context().cookies(), []);
  await second.goto(link.href);
  await second.getByText("This link has been used").waitFor();
});

test("the browser is given the link, and Enter at a terminal prints another", async (t) => {
  const site = new Site(t);
  site.write("browser", '#!/bin/sh\nprintf %s "$1" >opened\n');
  chmodSync(join(site.root, "browser"), 0o755);
  const { link, server } = await site.serve([], { BROWSER: "./browser" });
  await until("the browser has the link", () => site.read("opened") === link.href);
  server.kill();
  await once(server, "exit");

  await site.okami("process", "start", "-i", "--name", "web", "--", OKAMI, "web", "--no-open");
  await site.okami("process", "wait", "web", "--pattern", "Enter prints");
  await site.okami("process", "write", "web", "--key", "Enter", "--pattern", "^http");
  const log = await site.okami("process", "log", "web");
  const [older, newer] = [...log.matchAll(/^http\S+/gm)].map(([one]) => new URL(one));
  assert.ok(older && newer, log);
  assert.deepEqual([(await trade(older)).status, (await trade(newer)).status], [401, 200]);
});
