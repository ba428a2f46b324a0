"""Waiting for conditions, killing hosts and cleaning up."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import okami

HERE = Path(__file__).parent
PATIENCE = 100


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def kill_host_once(marker, *arguments):
    """Runs another interpreter until the file `marker` is there, and sends it SIGKILL."""
    with subprocess.Popen([sys.executable, *arguments], stdin=subprocess.DEVNULL) as host:
        try:
            eventually(lambda: Path(marker).exists() or host.poll() is not None)
        finally:
            host.kill()
        assert host.wait() == -signal.SIGKILL


def running(workspace):
    jobs = workspace.list(limit=10_000).processes
    return [job for job in jobs if job.state in ("running", "stopped") or job.survivors]


def kill_all(workspace):
    # Some tests remove their workspace.
    with suppress(okami.NotFound):
        for job in running(workspace):
            workspace.process(job.id).kill(0)
