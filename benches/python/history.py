"""The history at 1,000 entries and at 100,000, each of a real command."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import okami

SIZES = (1_000, 100_000)
TURNS = 201
QUERIES: dict[str, Callable[[okami.Workspace], okami.HistoryPage]] = {
    "the newest 100": lambda workspace: workspace.history(),
    "those of the last 12 hours": lambda workspace: workspace.history(since=12 * 3600),
    "the failures, which are the oldest": lambda workspace: workspace.history(
        failed=True
    ),
    "those of an agent that came first": lambda workspace: workspace.history(
        owner="early"
    ),
}


def filled(folder: Path, size: int) -> okami.Workspace:
    folder.mkdir()
    workspace = okami.Workspace(folder)
    with workspace.terminal("main", shell="bash", rc=False):
        early, late = (
            workspace.agent(name).terminal("main") for name in ("early", "late")
        )
        for number in range(size):
            (early if number < 100 else late).run("false" if number < 100 else "true")
    return workspace


def milliseconds(
    query: Callable[[okami.Workspace], okami.HistoryPage], of: okami.Workspace
) -> float:
    started = time.perf_counter()
    if len(query(of).entries) != 100:
        raise RuntimeError("a page is short")
    return (time.perf_counter() - started) * 1e3


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ["HOME"] = home
        both = [filled(Path(home, str(size)), size) for size in SIZES]
        print("\nA page of the history, in ms\n")
        print("| | 1,000 entries | 100,000 | ratio |\n| --- | --: | --: | --: |")
        for title, query in QUERIES.items():
            turns = [
                [milliseconds(query, workspace) for workspace in both]
                for _ in range(TURNS)
            ]
            few, many = map(median, zip(*turns, strict=True))
            print(f"| {title} | {few:.2f} | {many:.2f} | {many / few:.2f}× |")


if __name__ == "__main__":
    main()
