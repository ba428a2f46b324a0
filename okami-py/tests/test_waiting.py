"""Waits, threads and signals."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import PATIENCE, eventually, python

HOST = """
import okami
workspace = okami.Workspace(".")
job = workspace.start("trap '' TERM; echo up; sleep 300", name="job", interactive=True)
job.wait(pattern="up")
{before}
try:
    print("waiting", flush=True)
    {wait}
except KeyboardInterrupt:
    print("interrupted", job.info().state)
"""
SESSION = "session = okami.Session('echo up; sleep 300'); session.wait_for('up')"
WAITS = {
    "process": ("", "job.wait(None)"),
    "run": ("", "workspace.run('sleep 300', None)"),
    "kill": ("", "job.kill(100)"),
    "call": ("", "workspace.call('process_wait', {'id': 'job', 'timeout': 300})"),
    "follow": ("", "list(job.follow())"),
    "events": ("", "list(workspace.events())"),
    "viewer": ("viewer = job.attach()", "list(viewer)"),
    "command": ("terminal = workspace.terminal('main')", "terminal.run('sleep 300', None)"),
    "prompt": (
        "terminal = workspace.terminal('main'); terminal.run('sleep 300', 0)",
        "terminal.run('true', wait_for_prompt=300)",
    ),
    "session": (SESSION, "session.wait(None)"),
    "session_line": (SESSION, "session.wait_for('never', None)"),
    "aio": (
        "import asyncio; from okami import aio",
        "asyncio.run(aio.Process(job).wait(None))",
    ),
}


def is_asleep(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"


def start_host(before, wait):
    """Returns once the host has blocked."""
    host = subprocess.Popen(
        [sys.executable, "-c", HOST.format(before=before, wait=wait)],
        stdout=subprocess.PIPE,
        text=True,
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    assert host.stdout.readline() == "waiting\n"
    eventually(lambda: is_asleep(host.pid))
    return host


@pytest.mark.parametrize("name", WAITS)
def test_ctrl_c_ends_a_wait_and_leaves_the_job(person, name):
    with start_host(*WAITS[name]) as host:
        try:
            host.send_signal(signal.SIGINT)
            assert host.communicate(timeout=PATIENCE)[0] == "interrupted running\n"
        finally:
            host.kill()


def test_a_signal_handler_may_call_okami_and_the_wait_goes_on():
    before = "import signal; signal.signal(signal.SIGUSR1, lambda *_: job.signal('KILL'))"
    with start_host(before, "print(job.wait(None).signal)") as host:
        try:
            host.send_signal(signal.SIGUSR1)
            assert host.communicate(timeout=PATIENCE)[0] == "KILL\n"
        finally:
            host.kill()


def test_sixteen_waiting_threads_do_not_block_one_another(agent):
    jobs = [agent.start("sleep 300") for _ in range(16)]
    together = threading.Barrier(17)

    def wait(job):
        together.wait(PATIENCE)
        return job.wait(2 * PATIENCE)

    with ThreadPoolExecutor(16) as pool:
        waits = [pool.submit(wait, job) for job in jobs]
        together.wait(PATIENCE)
        while jobs:
            jobs.pop().kill()
            assert waits.pop().result(PATIENCE).reason == "exited"
            assert not any(other.done() for other in waits)


def test_the_interpreter_exits_cleanly_around_waiting_daemon_threads():
    python(
        "-c",
        """
import okami, threading
workspace = okami.Workspace(".")
job = workspace.start("sleep 300", interactive=True, ephemeral=True)
def waking():
    while True:
        job.wait(0.001)
waits = [lambda: job.wait(None), lambda: list(workspace.events()), lambda: list(job.attach()), waking]
for wait in waits * 4:
    threading.Thread(target=wait, daemon=True).start()
while job.wait(0.01) and threading.active_count() < 17:
    pass
""",
    )
