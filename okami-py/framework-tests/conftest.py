"""A workspace for each test, in which nothing is left running. Run scripts/test-frameworks."""

import os
import secrets
import sys
import tempfile
from pathlib import Path

import pytest

import okami
from far import Far
from support import kill_all


def pytest_configure():
    # The suites try to remove `/` and to add users, and expect to be stopped.
    if os.geteuid() == 0:
        raise pytest.UsageError("these tests must not run as root; use scripts/test-frameworks")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def outside():
    """A folder that this user can write and a confined job cannot."""
    with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
        yield Path(folder)


@pytest.fixture
def person(outside, monkeypatch):
    (outside / "work").mkdir()
    monkeypatch.chdir(outside / "work")
    workspace = okami.Workspace(".")
    yield workspace
    kill_all(workspace)


@pytest.fixture(scope="session")
def far():
    with (
        tempfile.TemporaryDirectory(dir=Path.home()) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        far = Far(Path(folder), Path(sys.executable).parent)
        patch.setenv("PATH", str(far.bin), prepend=":")
        yield far


@pytest.fixture(params=["local", "remote"])
def anywhere(request, far):
    """The person's workspace, here and then over ssh."""
    if request.param == "local":
        yield request.getfixturevalue("person")
        return
    workspace = far.open(secrets.token_hex(4))
    yield workspace
    kill_all(workspace)


@pytest.fixture
def secret(person):
    """A made-up password in `.env`, which the policy protects, and in `app.ini`, which it does not."""
    value = f"Zq7{secrets.token_hex(12)}"
    Path(".env").write_text(f"DB_PASSWORD={value}\n")
    Path("app.ini").write_text(f"port = 80\nlogin = {value}\n")
    return value
