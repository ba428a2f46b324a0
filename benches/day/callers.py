"""The calls that each step of the day takes, with today's tools and with earlier ones."""

import json
from dataclasses import dataclass
from subprocess import Popen
from typing import Any

TERMINAL = "main"
"""Any other name is that of a process."""
TIMEOUT = 45


@dataclass
class Call:
    part: str
    request: str
    result: str


class Client:
    """A client of MCP 2025-11-25 that makes one request at a time."""

    def __init__(self, server: Popen[str]) -> None:
        assert server.stdin and server.stdout
        self.input, self.output, self.requests = server.stdin, server.stdout, 0
        hello = self.request(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities={},
            clientInfo={"name": "day", "version": "1"},
        )
        self.instructions: str = hello["instructions"]
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.input, flush=True)

    def request(self, method: str, **params: Any) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        messages = map(json.loads, self.output)
        return next(it for it in messages if it.get("id") == self.requests)["result"]


class Agent:
    """It takes each step in one call. A step gives the text that the model would read."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.part = ""
        self.calls: list[Call] = []

    def call(self, tool: str, **arguments: Any) -> str:
        arguments = {name: it for name, it in arguments.items() if it is not None}
        result = self.client.request("tools/call", name=tool, arguments=arguments)
        text = "".join(block["text"] for block in result["content"])
        request = (
            f"{tool} {json.dumps(arguments, separators=(',', ':'), ensure_ascii=False)}"
        )
        self.calls.append(Call(self.part, request, text))
        assert not result.get("isError"), text
        return text

    def exit_code(self, text: str) -> int | None:
        word, _, rest = text.partition("\n")[0].partition(",")[0].partition(" ")
        return int(rest.split()[0]) if word == "exit" else None

    def act(self, verb: str, name: str, **arguments: Any) -> str:
        if name == TERMINAL:
            return self.call(f"terminal_{verb}", terminal=name, **arguments)
        return self.call(f"process_{verb}", id=name, **arguments)

    def run(self, cmd: str, **arguments: Any) -> str:
        return self.act("run", TERMINAL, cmd=cmd, **arguments)

    def wait(self, name: str, pattern: str | None = None) -> str:
        return self.act("wait", name, pattern=pattern)

    def type(
        self,
        name: str,
        data: str | None = None,
        keys: list[str] | None = None,
        pattern: str | None = None,
        redraws: bool = False,
    ) -> str:
        wait = None if pattern else TIMEOUT
        return self.act("write", name, data=data, keys=keys, pattern=pattern, wait=wait)


class EarlierAgent(Agent):
    """It writes and then waits, and passes `since` wherever that spares it a repeat."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.offsets: dict[str, int] = {}
        self.command: str | None = None

    def call(self, tool: str, **arguments: Any) -> str:
        return super().call(tool, **{**arguments, "rc": None})

    def exit_code(self, text: str) -> int | None:
        code: int | None = json.loads(text)["exit_code"]
        return code

    def act(self, verb: str, name: str, **arguments: Any) -> str:
        if (verb, name) == ("wait", TERMINAL):
            arguments["command"] = self.command
        text = super().act(verb, name, **arguments)
        result = json.loads(text)
        self.command = result.get("command", self.command)
        if "next_offset" in result:
            self.offsets[name] = result["next_offset"]
        return text

    def wait(self, name: str, pattern: str | None = None) -> str:
        return self.act("wait", name, pattern=pattern, since=self.offsets.get(name))

    def type(
        self,
        name: str,
        data: str | None = None,
        keys: list[str] | None = None,
        pattern: str | None = None,
        redraws: bool = False,
    ) -> str:
        self.act("write", name, data=data, keys=keys)
        # With `since`, a wait misses what is drawn above that line.
        if redraws:
            return self.act("wait", name, pattern=pattern)
        return self.wait(name, pattern)
