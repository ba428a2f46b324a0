"""Failures that no call returns."""

import fcntl
import logging
import os
import subprocess
from pathlib import Path

import pytest

from okami._keeper import choose_keeper
from support import eventually, python


def is_free(lock):
    """A keeper outlives its job by a moment, and has its lock until then."""
    try:
        fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@pytest.fixture
def damaged(agent):
    """A process whose status cannot be read, and whose keeper has gone."""
    done = agent.start("true").wait(60)
    job = agent.process(done.id)
    folder = Path(".okami/processes", done.id)
    with (folder / "lock").open() as lock:
        eventually(lambda: is_free(lock))
    (folder / "status.json").write_text("{")
    return job


def test_one_reaches_the_logger_okami(damaged, caplog):
    assert damaged.info().state == "lost"
    name, level, message = caplog.record_tuples[0]
    assert (name, level) == ("okami", logging.WARNING)
    assert message.startswith(f"process {damaged.id} counts as lost")


def test_none_is_printed_by_a_program_with_no_handler(damaged):
    code = f"import okami; print(okami.Workspace().process('{damaged.id}').info().state)"
    assert python("-c", code) == "lost\n"


@pytest.mark.parametrize(("level", "is_printed"), [("", False), ("error", False), ("warn", True)])
def test_the_command_prints_one_on_request(damaged, level, is_printed):
    command, env = [choose_keeper(None), "ps"], {**os.environ, "OKAMI_LOG": level}
    printed = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
    assert ("counts as lost" in printed) == is_printed
