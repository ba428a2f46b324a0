"""The arguments that Python takes in more forms than the library does."""

import os
from collections.abc import Mapping, Sequence
from signal import Signals
from typing import Literal, Protocol

StrPath = str | os.PathLike[str]
Command = str | Sequence[StrPath]
"""A shell line, or a list of arguments that are kept word for word."""
ToolFormat = Literal["mcp", "openai", "openai-strict", "openai-responses", "anthropic", "gemini"]
Stdin = bytes | bytearray | memoryview | str


class HasPosition(Protocol):
    """Such as a `Highlight` or a `Position`."""

    @property
    def row(self) -> int: ...
    @property
    def col(self) -> int: ...


Place = tuple[int, int] | Mapping[str, int] | HasPosition
"""A cell's row and column, from 0."""


def row_and_col(place: object) -> object:
    """The library takes a pair or a mapping."""
    return (place.row, place.col) if hasattr(place, "row") and hasattr(place, "col") else place


def as_bytes(data: object, what: str) -> bytes:
    """Refuses what `bytes()` would take for a length or a list of numbers."""
    if type(data) is bytes:
        return data
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"{what} takes bytes, not {type(data).__name__}; encode text first")
    return bytes(data)


def stdin_bytes(stdin: Stdin | None) -> bytes:
    """No input and an empty one are the same to a program."""
    if isinstance(stdin, str):
        return stdin.encode(errors="surrogateescape")
    return b"" if stdin is None else as_bytes(stdin, "stdin")


def fields_of(value: object, kind: type, what: str) -> dict[str, object]:
    """The fields of a dataclass, as arguments."""
    if not isinstance(value, kind):
        raise TypeError(f"{what} takes a {kind.__name__}, not {type(value).__name__}")
    return vars(value)


def signal_name(signal: str | Signals) -> str:
    """The library takes signals by name."""
    return signal.name if isinstance(signal, Signals) else signal


def command_id(command: object) -> object:
    """An earlier result stands for its command."""
    return getattr(command, "command", command)
