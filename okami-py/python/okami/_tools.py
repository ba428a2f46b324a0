"""The JSON tools, described for a model."""

from typing import Any, Literal

from ._bridge import library


def tools(
    format: Literal["mcp", "openai", "openai-responses", "anthropic"] = "mcp",
) -> list[dict[str, Any]]:
    """The definition of each tool that `Workspace.call` runs, in the form that an API takes."""
    return library._get(list[dict[str, Any]], "tools", format=format)
