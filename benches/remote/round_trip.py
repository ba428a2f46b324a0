"""`true` in one container: through a remote workspace, `docker exec` and SWE-ReX."""

import asyncio
import secrets
import sys
import time
from asyncio.subprocess import PIPE
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from statistics import median, quantiles

from containers import address, containers, output
from okami import aio
from swerex.runtime.abstract import BashAction, Command, CreateBashSessionRequest
from swerex.runtime.remote import RemoteRuntime

TURNS = 10
TRIPS = 20
PORT = 8000
# The image has no Python, so it is lent the one that runs this.
PYTHON = {"/lib", "/usr/lib", "/usr/bin/env", sys.prefix}
PYTHON |= {f"{sys.base_prefix}/bin", f"{sys.base_prefix}/lib"}

Trip = Callable[[], Awaitable[int | None]]
"""Runs `true`, and gives its exit code."""


async def with_okami(container: str) -> tuple[Trip, Trip]:
    await aio.install(address(container))
    agent = (await aio.Workspace.remote(address(container))).agent("bench")
    terminal = await agent.terminal("t", shell="bash")

    async def process() -> int | None:
        return (await agent.exec(["true"])).exit_code

    async def in_shell() -> int | None:
        return (await terminal.run("true")).exit_code

    return process, in_shell


async def with_swerex(container: str) -> tuple[Trip, Trip]:
    token = secrets.token_hex()
    server = (f"{sys.prefix}/bin/swerex-remote", "--host=127.0.0.1", f"--port={PORT}")
    output("docker", "exec", "--detach", container, *server, f"--auth-token={token}")
    runtime = RemoteRuntime(host="http://127.0.0.1", port=PORT, auth_token=token)
    await runtime.wait_until_alive()
    await runtime.create_session(CreateBashSessionRequest(startup_timeout=10))

    async def process() -> int | None:
        return (await runtime.execute(Command(command=["true"]))).exit_code

    async def in_shell() -> int | None:
        return (await runtime.run_in_session(BashAction(command="true"))).exit_code

    return process, in_shell


def with_docker(container: str) -> Trip:
    async def process() -> int | None:
        command = ("docker", "exec", container, "true")
        return await (await asyncio.create_subprocess_exec(*command)).wait()

    return process


async def with_open_pipe(container: str, stack: AsyncExitStack) -> Trip:
    """No command at all: what the engine takes to carry a line there and back."""
    command = ("docker", "exec", "--interactive", container, "cat")
    cat = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    stdin, stdout = cat.stdin, cat.stdout
    assert stdin is not None and stdout is not None
    stack.push_async_callback(cat.wait)
    stack.callback(stdin.close)

    async def echo() -> int | None:
        stdin.write(b"0\n")
        return int(await stdout.readline())

    return echo


async def measure(trips: dict[str, Trip]) -> dict[str, list[float]]:
    """The ms of each trip. They take turns, and a first turn is not counted."""
    times: dict[str, list[float]] = {name: [] for name in trips}
    for _ in range(TURNS + 1):
        for name, trip in trips.items():
            for _ in range(TRIPS):
                started = time.perf_counter()
                exit_code = await trip()
                times[name].append((time.perf_counter() - started) * 1e3)
                if exit_code != 0:
                    raise RuntimeError(f"true gave {exit_code} through {name}")
    return {name: each[TRIPS:] for name, each in times.items()}


async def compare(container: str) -> None:
    own_process, own_shell = await with_okami(container)
    peer_process, peer_shell = await with_swerex(container)
    ours = {"Okami, `exec`": own_process, "Okami, a terminal's `run`": own_shell}
    peers = {
        "`docker exec`": with_docker(container),
        "SWE-ReX, `execute`": peer_process,
        "SWE-ReX, `run_in_session`": peer_shell,
    }
    async with AsyncExitStack() as stack:
        floor = {"a line through an open `cat`": await with_open_pipe(container, stack)}
        times = await measure(ours | peers | floor)

    print("\n`true` in a container, in ms, and how many times as fast Okami is\n")
    print("| | median | 99th percentile | speed of `exec` | speed of `run` |")
    print("| --- | --: | --: | --: | --: |")
    for name, each in times.items():
        ratios = [f"{median(each) / median(times[own]):.2f}×" for own in ours]
        figures = [f"{median(each):.3g}", f"{quantiles(each, n=100)[-1]:.3g}"]
        cells = [name, *figures, *(ratios if name in peers else ["", ""])]
        print(f"| {' | '.join(cells)} |")


def main() -> None:
    mounts = [f"--volume={path}:{path}:ro" for path in PYTHON]
    with containers(1, "--network=host", *mounts) as (container,):
        asyncio.run(compare(container))


if __name__ == "__main__":
    main()
