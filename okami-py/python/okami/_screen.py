"""A terminal's screen: bytes in, views out."""

from dataclasses import dataclass
from typing import Literal

from ._bridge import Wrapper, library
from ._results import BufferPage, Position

Color = int | tuple[int, int, int] | None
"""An entry of the 256-colour palette; red, green and blue; or the viewer's default."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """A character with its combining marks and its style."""

    text: str
    width: int
    """The columns that it covers: 1 or 2."""
    foreground: Color
    background: Color
    underline: Literal["single", "double", "curly", "dotted", "dashed"] | None
    bold: bool
    dim: bool
    italic: bool
    blink: bool
    inverse: bool
    hidden: bool
    strikethrough: bool
    overline: bool


@dataclass(frozen=True, kw_only=True)
class Cursor(Position):
    """Where the cursor is and how it looks."""

    visible: bool
    style: str
    """`default`, or `block`, `underline` or `bar`, each also with `blinking_` before it."""


@dataclass(frozen=True, kw_only=True)
class Modes:
    """What tells a host how to draw the screen and how to encode input."""

    alternate_screen: bool
    application_cursor: bool
    application_keypad: bool
    bracketed_paste: bool
    focus_reports: bool
    reverse_video: bool
    mouse_tracking: Literal["press", "click", "drag", "motion"] | None
    mouse_encoding: Literal["bytes", "utf8", "sgr", "urxvt", "sgr_pixels"]
    modify_other_keys: int


def as_bytes(data: object, what: str) -> bytes:
    """Refuses what `bytes()` would take for a length or a list of numbers."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"{what} takes bytes, not {type(data).__name__}; encode text first")
    return bytes(data)


class Screen(Wrapper):
    """What a terminal would show for the bytes that a program wrote."""

    def __init__(self, cols: int = 120, rows: int = 40, *, history: int = 10_000) -> None:
        """A blank screen that keeps `history` lines above it."""
        self._handle = library._call("screen", cols=cols, rows=rows, history=history)

    def feed(self, data: bytes | bytearray | memoryview) -> None:
        """Takes output, which may end anywhere, even within a character. `bytes` are not copied."""
        self._handle.feed(data if type(data) is bytes else as_bytes(data, "feed"))

    def resize(self, cols: int, rows: int) -> None:
        """Changes the size. Lines wrap again at the new width."""
        self._call("resize", cols=cols, rows=rows)

    @property
    def cols(self) -> int:
        """The width."""
        return self._get(int, "cols")

    @property
    def rows(self) -> int:
        """The height."""
        return self._get(int, "rows")

    @property
    def title(self) -> str:
        """The window title that the program set."""
        return self._get(str, "title")

    @property
    def cursor(self) -> Cursor:
        """Where the cursor is and how it looks."""
        return self._get(Cursor, "cursor")

    @property
    def modes(self) -> Modes:
        """The modes that the program set."""
        return self._get(Modes, "modes")

    def text(self) -> str:
        """What shows now: one line a row, with trailing blanks trimmed."""
        return self._get(str, "text")

    def tail(self, lines: int = 50) -> str:
        """The last lines of `buffer`."""
        return self._get(str, "tail", lines=lines)

    def buffer(self, offset: int = 0, limit: int | None = None) -> BufferPage:
        """History and the primary screen, as they were printed, from the line numbered `offset`."""
        return self._get(BufferPage, "buffer", offset=offset, limit=limit)

    def row_cells(self, row: int) -> list[Cell] | None:
        """The cells of a row that shows now, or `None` below the last."""
        return self._get(list[Cell], "row_cells", row=row)

    def line_cells(self, line: int) -> list[Cell] | None:
        """The cells of a line as `buffer` numbers it, or `None` if there is none."""
        return self._get(list[Cell], "line_cells", line=line)

    def take_replies(self) -> bytes:
        """Takes the answers to the program's queries, for the host to write to its input."""
        return self._get(bytes, "take_replies")

    def dump(self) -> bytes:
        """Bytes that bring a terminal of the same size to this state, less history."""
        return self._get(bytes, "dump")
