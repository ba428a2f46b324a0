"""What is particular to `OkamiBackend`."""

from pathlib import Path

import pytest
from pydantic_ai.workspaces import Workspace, WorkspaceOutputLimitError, WorkspaceTimeoutError

import okami
from loops import drive
from loops import pydantic_ai as loop
from okami import aio
from okami.integrations.pydantic_ai import OkamiBackend


@pytest.fixture
def files(person):
    return Workspace(OkamiBackend(person))


def test_an_agents_workspace_keeps_its_name_and_anything_else_is_refused(person):
    assert OkamiBackend(aio.Workspace(person.agent("builder"))).workspace.sync.actor == "builder"
    with pytest.raises(TypeError, match="okami.Workspace, not str"):
        OkamiBackend(".")


def test_the_harness_shell_which_reads_its_log_as_base64_shows_no_secret(person, secret):
    (shown,) = drive(loop, person, ("shell", {"command": "cat app.ini"}))
    assert "login = [redacted]" in shown
    assert secret not in shown


async def test_base64_with_no_secret_in_it_stays_as_it_is(files):
    assert (await files.run(r"printf '\377\000' | base64", shell=True)).stdout == "/wA=\n"


async def test_a_copy_and_a_move_keep_the_secrets(files, secret):
    original = Path("app.ini").read_text()
    await files.copy("app.ini", "a/app.ini")
    await files.move("a", "b/c")
    assert Path("b/c/app.ini").read_text() == original


async def test_a_protected_file_cannot_be_copied_moved_replaced_or_removed(files, secret):
    for refused in (
        files.copy(".env", "copy"),
        files.move(".env", "moved"),
        files.copy("app.ini", ".env"),
        files.move("app.ini", ".env"),
        files.remove(".env"),
    ):
        with pytest.raises(PermissionError, match=r"\.env"):
            await refused
    assert sorted(path.name for path in Path().iterdir()) == [".env", ".okami", "app.ini"]
    assert Path(".env").read_text() == f"DB_PASSWORD={secret}\n"


async def test_folders_outside_cannot_be_made_moved_or_removed(files, outside):
    (outside / "kept").mkdir()
    for refused in (
        files.make_dir(f"{outside}/new"),
        files.move(f"{outside}/kept", f"{outside}/moved"),
        files.remove(f"{outside}/kept"),
    ):
        with pytest.raises(PermissionError):
            await refused
    assert sorted(path.name for path in outside.iterdir()) == ["kept", "work"]


async def test_in_read_only_mode_files_can_be_listed_and_read(person):
    Path("notes").write_text("text")
    files = Workspace(OkamiBackend(person.with_policy(okami.SandboxPolicy("read-only"))))
    assert "notes" in [entry.name for entry in await files.list_dir(".")]
    assert await files.read_text("notes") == "text"
    assert (await files.run(["true"])).exit_code == 126
    with pytest.raises(PermissionError):
        await files.write_text("notes", "other")


async def test_under_masked_names_are_those_that_a_job_sees(person):
    Path("notes").write_text("text")
    files = Workspace(OkamiBackend(person.with_policy(okami.SandboxPolicy(backend="masked"))))
    assert (await files.stat("notes")).size == 4
    assert "notes" in [entry.name for entry in await files.list_dir(".")]
    assert {job.backend for job in person.list().processes} == {"masked"}


async def test_too_much_output_and_a_timeout_are_errors_that_keep_the_output(person):
    backend = OkamiBackend(person, max_bytes=100)
    with pytest.raises(WorkspaceOutputLimitError) as cut:
        await backend.run(["seq", "1000"])
    assert cut.value.stdout.startswith("1\n2\n")
    with pytest.raises(WorkspaceTimeoutError) as late:
        await backend.run("echo begun; sleep 300", shell=True, timeout=2)
    assert late.value.stdout == "begun\n"
