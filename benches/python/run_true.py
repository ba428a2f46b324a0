"""`true` from Python: in a shell beside pexpect and libtmux, and as a job beside subprocess."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import libtmux  # type: ignore[import-not-found, unused-ignore]
import okami
import pexpect  # type: ignore[import-untyped, import-not-found, unused-ignore]

PROMPT = "ready>"
TURNS = 10
TRIPS = 40

Trip = Callable[[], None]


@contextmanager
def with_okami(agent: okami.Workspace) -> Iterator[Trip]:
    agent.call("terminal_open", {"name": "t", "shell": "bash", "ephemeral": True})

    def trip() -> None:
        ran = agent.call("terminal_run", {"terminal": "t", "cmd": "true"})
        if ran["exit_code"] != 0:
            raise RuntimeError("true has failed")

    yield trip
    agent.call("terminal_close", {"terminal": "t"})


@contextmanager
def with_pexpect(*, delay: bool) -> Iterator[Trip]:
    """By default it sleeps for 50 ms before it sends anything."""
    with pexpect.spawn("bash", dimensions=(40, 120)) as shell:
        if not delay:
            shell.delaybeforesend = None
        shell.expect_exact(PROMPT)

        def trip() -> None:
            shell.sendline("true")
            shell.expect_exact(PROMPT)

        yield trip


@contextmanager
def with_libtmux(home: Path) -> Iterator[Trip]:
    """It has no way to wait, so the pane is read until it shows one more prompt."""
    server = libtmux.Server(socket_path=home / "tmux.sock", config_file=os.devnull)
    pane = server.new_session(window_command="bash", x=120, y=40).active_pane
    prompts = 1

    def await_prompt() -> None:
        while pane.capture_pane()[-1:] != [f"{prompts} {PROMPT}"]:
            pass

    def trip() -> None:
        nonlocal prompts
        prompts += 1
        pane.send_keys("true")
        await_prompt()

    try:
        await_prompt()
        yield trip
    finally:
        server.kill()


def compare(title: str, trips: dict[str, Trip]) -> None:
    """Prints the medians, and the ratio of the first to the last."""
    times: dict[str, list[float]] = {name: [] for name in trips}
    for _ in range(TURNS):
        for name, trip in trips.items():
            for _ in range(TRIPS):
                started = time.perf_counter()
                trip()
                times[name].append((time.perf_counter() - started) * 1e3)
    medians = [median(each) for each in times.values()]
    figures = " | ".join(f"{figure:.3g}" for figure in medians)
    print(f"\n{title}, in ms\n")
    print(f"| | {' | '.join(trips)} | ratio |")
    print("| --- |" + " --: |" * (len(trips) + 1))
    print(f"| median | {figures} | {medians[0] / medians[-1]:.2f}× |")


def main() -> None:
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        (home / ".bashrc").write_text(f"PS1='\\# {PROMPT} '; unset HISTFILE\n")
        os.environ["HOME"] = str(home)
        agent = okami.Workspace(home).agent("bench")

        def job() -> None:
            if agent.call("run_shell", {"cmd": "true"})["exit_code"] != 0:
                raise RuntimeError("true has failed")

        def bare() -> None:
            subprocess.run(["bash", "-c", "true"], capture_output=True, check=True)

        trips = {
            "Okami": stack.enter_context(with_okami(agent)),
            "pexpect": stack.enter_context(with_pexpect(delay=True)),
            "libtmux": stack.enter_context(with_libtmux(home)),
            "pexpect, no delay": stack.enter_context(with_pexpect(delay=False)),
        }
        compare("`true` in a shell", trips)
        compare("`true` as a job", {"Okami": job, "subprocess.run": bare})


if __name__ == "__main__":
    main()
