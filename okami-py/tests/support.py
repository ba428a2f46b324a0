"""Waiting for conditions, and running other hosts."""

import subprocess
import sys
import time
from pathlib import Path

import okami

REPOSITORY = Path(__file__).parents[2]
PATIENCE = 60


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def python(*arguments):
    """Runs another interpreter to a clean end, and returns what it printed."""
    command = [sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def draw_until(viewer, text):
    screen = okami.Screen()
    while text not in screen.text():
        data = viewer.read(PATIENCE)
        assert data, f"{text!r} never showed in:\n{screen.text()}"
        screen.feed(data)
