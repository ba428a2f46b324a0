"""A cell of a screen, which the native module builds without JSON."""

from dataclasses import dataclass
from typing import Literal

Color = int | tuple[int, int, int] | None
"""An entry of the 256-colour palette; red, green and blue; or the viewer's default."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """A character with its combining marks and its style."""

    text: str
    width: int
    """The columns that it covers: 1 or 2."""
    foreground: Color = None
    background: Color = None
    underline: Literal["single", "double", "curly", "dotted", "dashed"] | None = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    blink: bool = False
    inverse: bool = False
    hidden: bool = False
    strikethrough: bool = False
    overline: bool = False
