"""What is particular to `OkamiSandboxEnvironment`."""

import subprocess
import sys
from pathlib import Path

import pytest
from inspect_ai.dataset import Sample
from inspect_ai.util import OutputLimitExceededError, SandboxEnvironmentSpec

import okami
from loops import Script, drive
from loops import inspect_ai as loop
from okami.integrations.inspect_ai import OkamiConfig, OkamiSandboxEnvironment
from support import running


def test_the_name_is_registered_with_no_import():
    find = "from inspect_ai.util._sandbox.registry import registry_find_sandboxenv as find"
    printed = subprocess.check_output([sys.executable, "-c", f"{find}; print(find('okami'))"])
    assert b"OkamiSandboxEnvironment" in printed


def test_a_sample_gets_its_files_and_setup_in_a_folder_that_goes_with_its_jobs(person):
    sample = Sample("Go.", files={"a/given.txt": "given\n"}, setup="#!/bin/sh\necho made >made")
    script = Script([loop.shell("sleep 300 & echo $! $PWD $(cat a/given.txt made)")])
    loop.evaluate(script, "okami", dataset=[sample])
    pid, folder, *contents = script.seen[0].split()
    assert contents == ["given", "made"]
    assert not Path(folder).exists()
    assert not Path("/proc", pid).exists()


def test_a_pinned_policy_holds_and_is_read_back_from_the_log(person):
    config = OkamiConfig(policy=okami.SandboxPolicy(protect=["*.db"]))
    script = Script([loop.shell("touch users.db")])
    log = loop.evaluate(script, SandboxEnvironmentSpec("okami", config))
    assert "rule protected" in script.seen[0]
    again = SandboxEnvironmentSpec.model_validate_json(log.eval.sandbox.model_dump_json())
    assert again.config == config
    assert hash(again.config) == hash(config)


def test_a_bash_session_is_confined_shows_no_secret_and_ends_with_the_sample(
    person, secret, outside
):
    typed = f"touch {outside}/outside; cat {person.root}/app.ini"
    (shown,) = drive(loop, person, ("bash_session", {"action": "type_submit", "input": typed}))
    assert "login = [redacted]" in shown
    assert not (outside / "outside").exists()
    assert running(person) == []


async def test_file_calls_hide_secrets_as_text_and_as_bytes(person, secret):
    sandbox = OkamiSandboxEnvironment(person)
    assert await sandbox.read_file("app.ini", text=False) == b"port = 80\nlogin = [redacted]\n"
    await sandbox.write_file("app.ini", (await sandbox.read_file("app.ini")).replace("80", "81"))
    with pytest.raises(PermissionError, match="secret"):
        await sandbox.write_file("app.ini", "[redacted]")
    with pytest.raises(PermissionError, match="rule env_file"):
        await sandbox.read_file(".env")
    assert Path("app.ini").read_text() == f"port = 81\nlogin = {secret}\n"


async def test_a_shell_that_cannot_run_a_program_is_a_result(person):
    result = await OkamiSandboxEnvironment(person).exec(["bash", "-c", "/etc/passwd"])
    assert (result.success, result.returncode) == (False, 126)


async def test_output_past_inspects_limit_is_an_error(person):
    with pytest.raises(OutputLimitExceededError, match="10 MiB"):
        await OkamiSandboxEnvironment(person).exec(["head", "-c", "11000000", "/dev/zero"])
