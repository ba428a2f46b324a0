"""The speed of `Screen.feed` from Python, beside Rust on the same bytes, and pyte."""

import subprocess
import sys
import time
from collections.abc import Callable
from random import Random
from statistics import geometric_mean
from tempfile import NamedTemporaryFile

import okami
import pyte  # type: ignore[import-not-found, unused-ignore]

CHUNK = 64 << 10
SIZE = 32 << 20
PYTE_CHUNKS = 4
ROUNDS = 7
LOG = ["GET", "/api/orders", "200", "took", "retrying", "worker", "cache", "--release"]
WORLD = ["über", "déjà", "ошибка", "完了", "数据库", "서버", "✔", "🔥", "done", "tests"]


def plain(rng: Random) -> str:
    return " ".join(rng.choices(LOG, k=rng.randrange(4, 14))) + "\r\n"


def sgr(rng: Random) -> str:
    words = (f"\x1b[{rng.randrange(31, 38)}m{word}" for word in rng.choices(LOG, k=8))
    return " ".join(words) + "\x1b[m\r\n"


def unicode(rng: Random) -> str:
    return " ".join(rng.choices(WORLD, k=12)) + "\r\n"


def progress(rng: Random) -> str:
    done = rng.randrange(100)
    return f"\r[{'#' * done:<100}] {done}%"


def tui(rng: Random) -> str:
    place = f"\x1b[{rng.randrange(1, 41)};{rng.randrange(1, 100)}H"
    return f"{place}\x1b[38;5;{rng.randrange(256)}m{rng.choice(LOG)}\x1b[K"


def generate(record: Callable[[Random], str]) -> bytes:
    rng = Random(1)
    block = "".join(record(rng) for _ in range(20_000)).encode()
    return (block * (SIZE // len(block) + 1))[:SIZE]


def speed(feed: Callable[[bytes], None], data: bytes) -> float:
    chunks = [data[at : at + CHUNK] for at in range(0, len(data), CHUNK)]
    start = time.thread_time()
    for chunk in chunks:
        feed(chunk)
    return len(data) / (time.thread_time() - start) / 1e6


def compare(program: str, record: Callable[[Random], str]) -> float:
    """Prints one stream's speeds, and returns Python's over Rust's."""
    data = generate(record)
    rust = python = 0.0
    with NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        for _ in range(ROUNDS):
            seconds = float(subprocess.check_output([program, file.name, str(CHUNK)]))
            rust = max(rust, len(data) / seconds / 1e6)
            python = max(python, speed(okami.Screen(120, 40).feed, data))
    peer = speed(
        pyte.ByteStream(pyte.Screen(120, 40)).feed, data[: PYTE_CHUNKS * CHUNK]
    )
    speeds = f"{python:.0f} | {rust:.0f} | {peer:.2f} | {python / rust:.2f}×"
    print(f"| {record.__name__} | {speeds} |", flush=True)
    return python / rust


def main(program: str) -> None:
    print("\nScreen.feed, in MB/s of CPU time\n")
    print("| stream | Okami in Python | in Rust | pyte | of Rust |")
    print("| --- | --: | --: | --: | --: |")
    kinds = (plain, sgr, unicode, progress, tui)
    mean = geometric_mean([compare(program, record) for record in kinds])
    print(f"| geometric mean | | | | {mean:.2f}× |")


if __name__ == "__main__":
    main(sys.argv[1])
