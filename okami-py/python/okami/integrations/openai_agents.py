"""A shell for the OpenAI Agents SDK: `Agent(name, tools=[shell_tool(workspace)])`."""

import json
from typing import Any

from agents import (
    FunctionTool,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
)
from agents.tool_context import ToolContext

from . import _commands
from ._agent import AnyWorkspace, as_agent
from ._tools import OkamiTool, ToolSet, tools_of

__all__ = ["okami_tools", "shell_tool"]


def shell_tool(
    workspace: AnyWorkspace, *, timeout: float | None = 120, max_chars: int = 16_000
) -> ShellTool:
    """The SDK's shell tool, under Okami's policy, confinement and redaction.

    A call's commands run in turn. Unless the model sets its own limits, each is killed after
    `timeout` seconds, and together they return `max_chars` characters at most, from the start and
    the end of each stream. A refused command has exit code 126, with the reason on stderr.
    For the SDK's approvals, set `needs_approval` on the result.
    """
    agent = as_agent(workspace)

    async def execute(request: ShellCommandRequest) -> ShellResult:
        action = request.data.action
        limit = action.timeout_ms / 1000 if action.timeout_ms else timeout
        outcomes = [await _commands.run(agent, line, timeout=limit) for line in action.commands]
        streams = [stream for outcome in outcomes for stream in (outcome.stdout, outcome.stderr)]
        # The SDK would cut in silence, and first the errors and the last commands.
        share = _share([len(stream) for stream in streams], action.max_output_length or max_chars)
        return ShellResult(
            [
                ShellCommandOutput(
                    stdout=_shorten(outcome.stdout, share),
                    stderr=_shorten(outcome.stderr, share),
                    outcome=_end(outcome),
                )
                for outcome in outcomes
            ]
        )

    return ShellTool(executor=execute)


def _end(outcome: _commands.Outcome) -> ShellCallOutcome:
    if outcome.timed_out:
        return ShellCallOutcome("timeout")
    # The API demands a number. This one is no exit code, and stderr says that it is unknown.
    return ShellCallOutcome("exit", -1 if outcome.exit_code is None else outcome.exit_code)


def _share(lengths: list[int], budget: int) -> int:
    """The most that each text may have, so that short ones stay whole and all fit the budget."""
    for index, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - index)
        if length > share:
            return max(share, 0)
        budget -= length
    return max(lengths, default=0)


def _shorten(text: str, limit: int) -> str:
    """At most `limit` characters: the start, the end, and how many are cut between them."""
    if len(text) <= limit:
        return text
    gap = "\n[{} characters cut]\n"
    kept = limit - len(gap.format(len(text)))
    if kept < 0:
        return f"{text[: max(limit - 1, 0)]}…"[:limit]
    end = len(text) - (kept - kept // 2)
    return text[: kept // 2] + gap.format(len(text) - kept) + text[end:]


def okami_tools(workspace: AnyWorkspace, tools: ToolSet = "processes") -> list[FunctionTool]:
    """Okami's own tools, for servers, REPLs and terminals. Any model can call these."""
    return [_function(tool) for tool in tools_of(workspace, tools)]


def _function(tool: OkamiTool) -> FunctionTool:
    async def invoke(_: ToolContext[Any], text: str) -> str:
        try:
            arguments = json.loads(text or "{}")
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            return "invalid_argument: the arguments must be a JSON object"
        return await tool.call(**arguments)

    # Strict mode would have the model spell out every optional argument in each call.
    return FunctionTool(tool.name, tool.description, tool.schema, invoke, strict_json_schema=False)
