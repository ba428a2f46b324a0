"""Draws the charts of docs/performance.md from its tables, where the figures stand.

A table gets a chart if an image in docs/charts follows it. With --check, nothing is written,
and a chart that is out of date is an error.
"""

import re
import sys
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
CHARTED = re.compile(r"((?:^\|.*\n)+)\n!\[(.+)\]\((charts/[\w-]+\.svg)\)", re.MULTILINE)
NUMBER = re.compile(r"\d+(\.\d+)?")
WIDTH, NAMES, SERIES, BARS, LINE, GAP = 720, 150, 150, 350, 17, 12
STYLE = (
    "text{font:12px sans-serif;fill:#24292f}.name,.title{font-weight:bold}"
    ".peer{fill:#afb8c1}.ours{fill:#0969da}"
)


def cells(row: str) -> list[str]:
    return [cell.strip().replace("`", "") for cell in row.strip().strip("|").split("|")]


def text(x: float, y: int, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}"{attributes}>{escape(content)}</text>'


def chart(table: str, title: str) -> str:
    """Each row is a group of bars with a scale of its own. Ratios and words are left out."""
    header, _, *rows = map(cells, table.splitlines())
    parts, y = [text(12, 22, title, ' class="title"')], 36
    for name, *row in rows:
        bars = [pair for pair in zip(header[1:], row) if NUMBER.fullmatch(pair[1])]
        if not bars:
            continue
        longest = max(float(figure) for _, figure in bars) or 1
        parts.append(text(12, y + 12, name, ' class="name"'))
        for series, figure in bars:
            left, length = NAMES + SERIES, max(1, BARS * float(figure) / longest)
            kind = "ours" if series.lower().startswith("okami") else "peer"
            parts += [
                text(left - 8, y + 12, series, ' text-anchor="end"'),
                f'<rect class="{kind}" x="{left}" y="{y + 2}" width="{length:.0f}" height="13"/>',
                text(left + length + 6, y + 12, figure),
            ]
            y += LINE
        y += GAP
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}">',
        f"<style>{STYLE}</style>",
        f'<rect width="{WIDTH}" height="{y}" rx="6" fill="#fff"/>',
        *parts,
        "</svg>\n",
    ]
    return "\n".join(lines)


def main(*, check: bool) -> None:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    for table, title, name in CHARTED.findall(page):
        path, drawn = DOCS / name, chart(table, title)
        if not check:
            path.write_text(drawn, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != drawn:
            sys.exit(f"docs/{name} is out of date; run python3 benches/charts.py")


if __name__ == "__main__":
    main(check=sys.argv[1:] == ["--check"])
