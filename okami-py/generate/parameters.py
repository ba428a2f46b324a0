"""An operation's parameters as Python's."""

import json

from schemas import Json, literal

BY_TYPE = {
    "text": "str",
    "boolean": "bool",
    "integer": "int",
    "seconds": "float",
    "list": "Sequence[str]",
    "map": "Mapping[str, StrPath]",
    "position": "Place",
    "any": "Mapping[str, Any]",
}
BY_NAME = {
    "cmd": "Command",
    "command": "str | CommandInfo",
    "format": "ToolFormat",
    "signal": "str | Signals",
    "tools": literal(["shell", "processes", "terminals", "all"]),
    **dict.fromkeys(["cwd", "folder", "keeper", "path", "shell"], "StrPath"),
}
CONVERTERS = {
    "click": "row_and_col",
    "command": "command_id",
    "keeper": "choose_keeper",
    "signal": "signal_name",
}
DEFAULTS = {
    "format": '"mcp"',
    **dict.fromkeys(["cursor", "max_chars", "network", "submit"], "None"),
}
"""Where the core states no default, or Python's is `None`, which leaves it to the core."""


def default(parameter: Json) -> str | None:
    """As source, or `None` if it must be given."""
    value = parameter["default"]
    if parameter["name"] in DEFAULTS and not parameter.get("choices"):
        return DEFAULTS[parameter["name"]]
    if parameter["required"]:
        return None
    match parameter["type"]:
        case "boolean":
            return str(bool(value))
        case "list":
            return "()"
        case "seconds" if value is not None:
            return f"{value:g}" if value < 1e18 else "None"
        case "text" | "integer" if value is not None:
            return json.dumps(value)
    return "None"


def is_command_line(parameter: Json) -> bool:
    """Elsewhere `command` is the id of a terminal's command."""
    return bool(parameter["name"] == "command" and parameter["type"] == "any")


def declaration(parameter: Json) -> str:
    name, value = parameter["name"], default(parameter)
    choices = parameter.get("choices")
    annotation = literal(choices) if choices else BY_NAME.get(name) or BY_TYPE[parameter["type"]]
    if (name, annotation) == ("since", "str"):
        annotation = f"int | {literal(['now'])}"
    if is_command_line(parameter):
        annotation = "Command"
    if value == "None" or name == "timeout":
        annotation += " | None"
    return f"{name}: {annotation}" + (f" = {value}" if value else "")


def argument(parameter: Json) -> str:
    """Its entry in the dictionary that the native module takes."""
    name = parameter["name"]
    is_converted = name in CONVERTERS and not is_command_line(parameter)
    return f'"{name}": ' + (f"{CONVERTERS[name]}({name})" if is_converted else name)
