"""What is particular to `OkamiSandbox`."""

import asyncio
import base64
import re
from pathlib import Path

import pytest
from deepagents import create_deep_agent
from deepagents.backends import CompositeBackend

import okami
from loops import Script
from loops import deepagents as loop
from okami.integrations.deepagents import OkamiSandbox, okami_tools
from support import eventually, running


@pytest.fixture
def sandbox(person):
    return OkamiSandbox(person)


def test_no_way_of_reading_shows_a_secret(sandbox, person, secret):
    root = person.root
    Path("latin.txt").write_bytes(b"caf\xe9 " + secret.encode() + b"\n")
    encoded = sandbox.read(f"{root}/latin.txt").file_data["content"]
    assert base64.b64decode(encoded) == b"caf\xe9 [redacted]\n"
    ini, env = sandbox.download_files([f"{root}/app.ini", f"{root}/.env"])
    assert ini.content == b"port = 80\nlogin = [redacted]\n"
    assert env.content is None
    assert "rule env_file" in env.error
    for glob in (None, "*.ini", "**/*.ini"):
        found = sandbox.grep("login", str(root), glob).matches
        assert [match["text"] for match in found] == ["login = [redacted]"]


async def test_the_awaited_calls_keep_secrets_too(sandbox, person, secret):
    path = f"{person.root}/app.ini"
    assert secret not in (await sandbox.aread(path)).file_data["content"]
    assert "secret" in (await sandbox.aedit(path, "login", "user")).error
    assert "secret" in (await sandbox.awrite(path, "[redacted]")).error
    assert "secret" in (await sandbox.aupload_files([(path, b"[redacted]")]))[0].error
    assert "not found" in (await sandbox.aedit(path, secret[:6], "")).error
    assert Path(path).read_text() == f"port = 80\nlogin = {secret}\n"


async def test_edits_side_by_side_all_last_and_keep_the_line_ends(sandbox, person):
    path = person.root / "lines"
    path.write_bytes(b"".join(b"old %d\r\n" % n for n in range(10)))
    await asyncio.gather(*(sandbox.aedit(str(path), f"old {n}\n", f"new {n}\n") for n in range(10)))
    assert path.read_bytes() == b"".join(b"new %d\r\n" % n for n in range(10))


def test_a_listing_has_any_name_and_a_refusal_is_no_empty_folder(sandbox, person):
    Path("odd/two\nlines").mkdir(parents=True)
    Path("odd/-x").touch()
    assert sandbox.ls("odd").entries == [
        {"path": "odd/-x", "is_dir": False},
        {"path": "odd/two\nlines", "is_dir": True},
    ]
    assert "No such file" in sandbox.ls("missing").error
    read_only = OkamiSandbox(person.with_policy(okami.SandboxPolicy("read-only")))
    assert "read-only" in read_only.ls("odd").error


def test_a_cut_is_flagged_and_counted(person):
    response = OkamiSandbox(person, max_bytes=100).execute("seq 1000")
    assert response.truncated
    assert "3793 bytes are cut from the middle of stdout" in response.output


async def test_a_cancel_kills_the_command(sandbox, person):
    task = asyncio.create_task(sandbox.aexecute("touch begun; sleep 300", timeout=0))
    await asyncio.to_thread(eventually, Path("begun").exists)
    task.cancel()
    await asyncio.to_thread(eventually, lambda: not running(person))


async def test_a_large_result_is_saved_under_the_artifacts_root(sandbox, person, secret):
    def read_it_back(seen):
        return loop.read(re.search(r"/\S+/large_tool_results/\w+", seen[0])[0])

    script = Script([loop.shell("cat app.ini; seq 100000"), read_it_back, ("process_list", {})])
    backend = CompositeBackend(sandbox, {}, artifacts_root=f"{person.root}/.agent")
    agent = create_deep_agent(loop.model(script), okami_tools(person), backend=backend)
    await agent.ainvoke({"messages": "Go."})
    assert "login = [redacted]" in script.seen[1]
    assert "seq 100000" in script.seen[2]
