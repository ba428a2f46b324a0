"""A scratch home and workspace for each test, in which nothing is left running."""

import os

import pytest

import okami

REMOTE = os.environ.get("OKAMI_TEST_REMOTE")
"""The start of an address that leads to this machine. With it, the workspace is a remote one."""


@pytest.fixture(autouse=True)
def person(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("OKAMI_")]:
        monkeypatch.delenv(name)
    for folder in ("home", "work"):
        (tmp_path / folder).mkdir()
    # The system's prompt can be long enough to wrap what is typed after it.
    (tmp_path / "home/.bashrc").write_text("PS1='$ '")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SHELL", "bash")
    monkeypatch.chdir(tmp_path / "work")
    workspace = okami.Workspace.remote(REMOTE + os.getcwd()) if REMOTE else okami.Workspace(".")
    yield workspace
    for process in workspace.list(limit=10_000).processes:
        if process.state in ("running", "stopped") or process.survivors:
            workspace.process(process.id).kill(0)


@pytest.fixture
def agent(person):
    return person.agent("builder")
