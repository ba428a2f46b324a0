"""Fifty containers at once from one asyncio host, and what each costs."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

from containers import address, containers, output
from okami import aio

COUNT = 50
SECONDS = 10


@dataclass
class Usage:
    """What some processes hold. Proportional memory counts a share of each program's file too."""

    private_mb: float = 0
    proportional_mb: float = 0
    threads: float = 0
    descriptors: float = 0

    @classmethod
    def of(cls, pids: Iterable[int]) -> "Usage":
        usage = cls()
        for process in (Path(f"/proc/{pid}") for pid in pids):
            # The keeper of a finished command may be on its way out.
            with suppress(FileNotFoundError, ProcessLookupError):
                _, *lines = (process / "smaps_rollup").read_text().splitlines()
                kib = {name: int(size) for name, size, _ in map(str.split, lines)}
                usage.private_mb += kib["Anonymous:"] * 1024 / 1e6
                usage.proportional_mb += kib["Pss:"] * 1024 / 1e6
                usage.threads += len(os.listdir(process / "task"))
                usage.descriptors += len(os.listdir(process / "fd"))
        return usage

    def print_growth(self, title: str, before: "Usage") -> None:
        pairs = zip(astuple(self), astuple(before), strict=True)
        each = " | ".join(f"{(now - then) / COUNT:.3g}" for now, then in pairs)
        print(f"| {title} | {each} |")


def children() -> list[int]:
    lists = Path("/proc/self/task").glob("*/children")
    return [int(pid) for each in lists for pid in each.read_text().split()]


def inside(fleet: list[str]) -> list[int]:
    tables = (output("docker", "top", container, "-o", "pid") for container in fleet)
    return [int(pid) for table in tables for pid in table.split()[1:]]


def engine() -> list[int]:
    """dockerd, its containerd and their shims: all others in the engine's network."""
    own, pids = Path("/proc/self/ns/net").readlink(), set()
    for link in Path("/proc").glob("[0-9]*/ns/net"):
        with suppress(OSError):
            if link.readlink() == own:
                pids.add(int(link.parts[2]))
    return list(pids - {os.getpid(), *children()})


def usages(fleet: list[str]) -> dict[str, Usage]:
    return {
        "the host": Usage.of([os.getpid()]),
        "`docker exec` and its watchdog": Usage.of(children()),
        "the engine": Usage.of(engine()),
        "in the container": Usage.of(inside(fleet)),
    }


async def connect(container: str) -> aio.Workspace:
    """A workspace that has answered a call."""
    agent = (await aio.Workspace.remote(address(container))).agent("bench")
    await agent.list()
    return agent


async def rate(commands: list[Callable[[str], Awaitable[str]]]) -> float:
    """Commands a second, with one always under way in each container."""
    started = time.perf_counter()

    async def repeat(index: int, command: Callable[[str], Awaitable[str]]) -> int:
        done = 0
        while time.perf_counter() < started + SECONDS:
            word = f"{index}.{done}"
            if (await command(word)).strip() != word:
                raise RuntimeError(f"container {index} gave another answer")
            done += 1
        return done

    counts = await asyncio.gather(*map(repeat, range(len(commands)), commands))
    return sum(counts) / (time.perf_counter() - started)


def by_exec(agent: aio.Workspace) -> Callable[[str], Awaitable[str]]:
    async def echo(word: str) -> str:
        return (await agent.exec(["echo", word])).stdout.decode()

    return echo


def by_terminal(terminal: aio.Terminal) -> Callable[[str], Awaitable[str]]:
    async def echo(word: str) -> str:
        return (await terminal.run(["echo", word])).output

    return echo


async def time_alone(container: str) -> float:
    started = time.perf_counter()
    await connect(container)
    return time.perf_counter() - started


async def drive(fleet: list[str]) -> None:
    started = time.perf_counter()
    for container in fleet:
        await aio.install(address(container))
    installing = (time.perf_counter() - started) / COUNT

    before = usages(fleet)
    started = time.perf_counter()
    agents = await asyncio.gather(*map(connect, fleet))
    together = time.perf_counter() - started
    connected = usages(fleet)

    opening = (agent.terminal("t", shell="bash") for agent in agents)
    terminals = await asyncio.gather(*opening)
    runs = await rate([by_terminal(terminal) for terminal in terminals])
    execs = await rate([by_exec(agent) for agent in agents])
    used = usages(fleet)
    alone = median([await time_alone(container) for container in fleet[:11]])

    print(f"\nWhat each of {COUNT} containers adds\n")
    print("| | private MB | proportional MB | threads | descriptors |")
    print("| --- | --: | --: | --: | --: |")
    for state, after in (("connected", connected), ("after the commands", used)):
        for part, usage in after.items():
            usage.print_growth(f"{part}, {state}", before[part])
    print("\n| | |\n| --- | --: |")
    print(f"| installing in one, ms | {installing * 1e3:.0f} |")
    print(f"| connecting to one, ms | {alone * 1e3:.0f} |")
    print(f"| connecting to all at once, ms | {together * 1e3:.0f} |")
    print(f"| terminal commands a second, in all | {runs:.0f} |")
    print(f"| `exec` calls a second, in all | {execs:.0f} |")


def main() -> None:
    with containers(COUNT, "--network=none") as fleet:
        asyncio.run(drive(fleet))


if __name__ == "__main__":
    main()
