"""Laying out Python source."""

import re
import textwrap
from collections.abc import Iterable, Mapping

WIDTH = 100

HEADER = """\
# Made by scripts/generate-python from the core's operations. Do not edit it.
# mypy: disable-error-code="no-any-return"
# fmt: off
"""


def indent(text: str) -> str:
    return textwrap.indent(text, "    ")


def docstring(paragraphs: Iterable[str], depth: int) -> str:
    """Rust's links become plain names. It will be indented `depth` times."""
    wrapped = []
    for paragraph in filter(None, paragraphs):
        plain = re.sub(r"\[(`[^`]+`)\](\([^)]*\))?", r"\1", paragraph).replace("::", ".")
        plain = " ".join(plain.split()).replace("\\", "\\\\")
        wrapped.append(textwrap.fill(plain, WIDTH - 4 * depth - 6, break_on_hyphens=False))
    text = "\n\n".join(wrapped)
    end = "\n" if "\n" in text or text.endswith('"') else ""
    return f'"""{text}{end}"""\n' if text else ""


def bracketed(start: str, items: list[str], end: str, depth: int) -> str:
    """On one line if that fits, and else with as many items on each as fit."""
    room = WIDTH - 4 * depth
    line = start + ", ".join(items) + end
    if len(line) <= room or not items:
        return line + "\n"
    lines = ["   "]
    for item in items:
        if len(lines[-1]) + len(item) + 2 > room and lines[-1].strip():
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([start, *lines, end]) + "\n"


def module(docs: str, imports: Iterable[Mapping[str, Iterable[str]]], body: str) -> str:
    """Of each group of imports, it gets the names that its body uses. The source "" is for modules."""
    code = re.sub(r'""".*?"""|"[^"\n]*"', "", body, flags=re.DOTALL)
    used = set(re.findall(r"(?<![.\w])(?<!def )\w+", code))
    blocks = ["from __future__ import annotations\n"]
    for group in imports:
        lines = ""
        for source, names in group.items():
            needed = [name for name in names if name in used]
            if not source:
                lines += "".join(f"import {name}\n" for name in needed)
            elif needed:
                line = f"from {source} import {', '.join(needed)}\n"
                listed = "".join(f"    {name},\n" for name in needed)
                lines += line if len(line) <= WIDTH else f"from {source} import (\n{listed})\n"
        blocks.append(lines)
    gap = "\n" if body.startswith("__all__") else "\n\n"
    return f'{HEADER}"""{docs}"""\n\n' + "\n".join(blocks) + gap + body
