"""Okami's own tools, in a shape that each framework's tool class can be made from."""

from dataclasses import dataclass
from typing import Any, Literal

from .. import Error, aio
from ._agent import AnyWorkspace, as_agent

ToolSet = Literal["shell", "processes", "terminals", "all"]


@dataclass(frozen=True)
class OkamiTool:
    """One tool. A refusal is its result, so that the model can act on it."""

    toolbox: aio.Toolbox
    name: str
    description: str
    schema: dict[str, Any]

    async def call(self, /, **kwargs: Any) -> str:
        try:
            return await self.toolbox.call(self.name, kwargs)
        except Error as error:
            return _refusal(error)

    def call_blocking(self, /, **kwargs: Any) -> str:
        try:
            return self.toolbox.sync.call(self.name, kwargs)
        except Error as error:
            return _refusal(error)


def _refusal(error: Error) -> str:
    return f"{error.code}: {error}"


def tools_of(workspace: AnyWorkspace, tools: ToolSet) -> list[OkamiTool]:
    """The tools of a set. They share one toolbox, which knows what the model has been shown."""
    toolbox = as_agent(workspace).toolbox(tools)
    return [
        OkamiTool(toolbox, tool["name"], tool["description"], tool["input_schema"])
        for tool in toolbox.definitions("anthropic")
    ]
