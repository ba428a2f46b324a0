"""100 MB through `exec`, beside `subprocess.run`."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import okami

SIZE = 100_000_000
TURNS = 9
LOG_LINE = (
    b"2031-04-05T06:07:08Z INFO worker 17 compiled module %d in 42 ms, no warnings\n"
)


def seconds(run: Callable[[], bytes], expected: bytes) -> float:
    started = time.perf_counter()
    output = run()
    took = time.perf_counter() - started
    if output != expected:
        raise RuntimeError("the output differs")
    return took


def compare(
    agent: okami.Workspace, title: str, data: bytes, *, is_stdin: bool = False
) -> None:
    """Prints a row with both medians, of runs that take turns."""
    file = agent.root / "data"
    file.write_bytes(data)
    command, stdin = (["cat"], data) if is_stdin else (["cat", str(file)], None)

    def ours() -> bytes:
        return agent.exec(command, stdin=stdin).stdout

    def theirs() -> bytes:
        return subprocess.run(
            command, input=stdin, capture_output=True, check=True
        ).stdout

    turns = [(seconds(ours, data), seconds(theirs, data)) for _ in range(TURNS)]
    own, peer = (median(times) * 1e3 for times in zip(*turns, strict=True))
    print(f"| {title} | {own:.0f} | {peer:.0f} | {own / peer:.2f}× |")


def main() -> None:
    lines = b"".join(LOG_LINE % number for number in range(SIZE // 70))[:SIZE]
    with TemporaryDirectory() as home:
        os.environ["HOME"] = home
        agent = okami.Workspace(Path(home)).agent("bench")
        print("\n100 MB from `cat`, in ms\n")
        print("| | `exec` | `subprocess.run` | ratio |\n| --- | --: | --: | --: |")
        compare(agent, "lines of a log", lines)
        compare(agent, "random bytes", os.urandom(SIZE))
        compare(agent, "zeros", bytes(SIZE))
        compare(agent, "one line of `x`", b"x" * SIZE)
        compare(agent, "the log's lines, in by stdin and out", lines, is_stdin=True)


if __name__ == "__main__":
    main()
