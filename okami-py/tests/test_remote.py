"""What only a remote workspace has. `scripts/test-python` also runs the other tests on one."""

import asyncio
import os
import re

import pytest

import okami
from okami import aio
from support import REPOSITORY, python


@pytest.fixture
def address(person):
    return f"ssh://far{person.root}"


def test_the_example_in_the_manual_runs(address, tmp_path):
    manual = (REPOSITORY / "docs/remote.md").read_text()
    (code,) = re.findall(r"^```python\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    python("-c", f"address = {address!r}\n{code}")
    assert (tmp_path / "home/.local/bin/okami").is_file()


def test_it_is_opened_with_asyncio_and_found_by_its_address(address):
    async def main():
        workspace = await aio.Workspace.remote(address)
        done = await asyncio.gather(*(workspace.exec(f"echo {n}") for n in range(20)))
        return workspace.address, [int(one.stdout) for one in done]

    assert asyncio.run(main()) == (address, list(range(20)))
    assert repr(okami.Workspace.discover(address)) == f"<okami.Workspace {address!r} as human>"
    assert okami.Workspace(".").address is None


def test_errors_have_their_classes(monkeypatch):
    with pytest.raises(okami.InvalidArgument, match="is no address"):
        okami.Workspace.remote("ssh://-oProxyCommand=x/work")
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(okami.Disconnected, match="cannot run kubectl"):
        okami.Workspace.remote("kubernetes://evals/pod/work")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_is_refused_and_spoils_nothing(address):
    workspace = okami.Workspace.remote(address)
    job = workspace.start("sleep 300", ephemeral=True)
    if (pid := os.fork()) == 0:
        try:
            job.info()
        except okami.Disconnected:
            del job, workspace
            os._exit(7)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 7
    assert job.info().state == "running"
