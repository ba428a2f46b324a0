"""An agent's tool loop, with a script in place of the model."""

from tempfile import TemporaryDirectory
from typing import Any

import okami

Json = dict[str, Any]

SERVER = "echo 'Listening on 3000'; sleep 300"
SCRIPT: list[tuple[str, Json]] = [
    ("process_start", {"cmd": SERVER, "name": "server", "ephemeral": True}),
    ("process_wait", {"id": "server", "pattern": "Listening"}),
    ("run_shell", {"cmd": "cat .env"}),
    ("process_kill", {"id": "server"}),
]


def ask_model(tools: list[Json], results: list[str]) -> tuple[str, Json] | None:
    """Stands in for a request with the tools and the conversation so far."""
    if len(results) == len(SCRIPT):
        return None
    name, arguments = SCRIPT[len(results)]
    assert any(tool["name"] == name for tool in tools)
    return name, arguments


def converse(agent: okami.Workspace) -> None:
    toolbox = agent.toolbox()
    tools = toolbox.definitions("anthropic")
    results: list[str] = []
    while call := ask_model(tools, results):
        name, arguments = call
        try:
            outcome, result = "ok", toolbox.call(name, arguments)
        except okami.Error as refusal:
            # Its message tells the model the way out.
            outcome, result = "error", f"{refusal.code}: {refusal}"
        results.append(result)
        print(name, "->", outcome, repr(result))


if __name__ == "__main__":
    with TemporaryDirectory() as folder, okami.Workspace(folder) as workspace:
        converse(workspace.agent("builder"))
