"""What a model is shown, and what it can do, in each framework's own loop."""

import re
from pathlib import Path

import pytest

from loops import drive, load
from support import HERE, kill_host_once, running

AGENTS = ["pydantic_ai", "deepagents", "inspect_ai", "openai_agents"]
WITH_FILES = ["pydantic_ai", "deepagents", "inspect_ai", "swerex"]


@pytest.fixture(params=[*AGENTS, "swerex"])
def loop(request):
    return load(request.param)


def test_the_result_of_echo_is_short(loop, person):
    (shown,) = drive(loop, person, loop.shell("echo hi"))
    assert "hi" in shown.splitlines()
    assert len(shown) <= 60


def test_a_model_with_the_persons_workspace_is_confined_and_told_why(loop, person, outside):
    (shown,) = drive(loop, person, loop.shell(f"touch inside {outside}/outside"))
    assert Path("inside").exists()
    assert not (outside / "outside").exists()
    assert "confined" in shown
    assert "sandbox.writable" in shown
    assert {job.owner for job in person.list().processes} == {"agent"}


def test_a_refusal_is_a_result_and_the_run_goes_on(loop, person, secret):
    refused, shown = drive(loop, person, loop.shell("cat .env"), loop.shell("cat app.ini"))
    assert "rule env_file" in refused
    assert "login = [redacted]" in shown
    assert secret not in refused + shown


def test_a_timeout_is_a_result_and_ends_the_command(loop, person):
    slow = loop.shell("sleep 300 | cat", timeout=1)
    shown, after = drive(loop, person, slow, loop.shell("echo still here"))
    assert re.search("timed out|timeout", shown)
    assert "still here" in after
    assert running(person) == []


@pytest.mark.parametrize("loop", AGENTS, indirect=True)
def test_a_new_hosts_model_finishes_the_jobs_of_a_killed_host(loop, person):
    kill_host_once("begun", HERE / "first_host.py", loop.__name__.removeprefix("loops."))

    def wait_for_the_build(seen):
        (line,) = [line for line in seen[0].splitlines() if "touch begun" in line]
        assert "running" in line
        return "process_wait", {"id": re.search(r"\b[0-9a-f]{8}\b", line)[0], "timeout": 60}

    *_, built, answer = drive(
        loop,
        person,
        ("process_list", {}),
        loop.shell("touch go"),
        wait_for_the_build,
        ("process_write", {"id": "repl", "data": "kept", "wait": 60, "pattern": "^42"}),
    )
    assert "exit 7" in built
    assert "built 2" in built
    assert "42" in answer


@pytest.mark.parametrize("loop", AGENTS, indirect=True)
def test_a_failure_of_okamis_own_tools_is_a_result(loop, person, secret):
    missing, refused = drive(
        loop, person, ("process_wait", {"id": "nothing"}), ("process_start", {"cmd": "cat .env"})
    )
    assert missing.startswith("not_found: ")
    assert refused.startswith("policy_denied: ")


@pytest.mark.parametrize("loop", WITH_FILES, indirect=True)
def test_file_tools_hide_secrets_and_never_store_a_mark_over_one(loop, person, secret):
    ini, env = Path("app.ini").absolute(), Path(".env").absolute()
    on_disk = []

    def then(step):
        return lambda _: on_disk.append(ini.read_text()) or step

    seen = drive(
        loop,
        person,
        loop.read(ini),
        loop.edit(ini, "port = 80", "port = 81"),
        then(loop.write(ini, "port = 81\nlogin = [redacted]\nmore = 1\n")),
        then(loop.write(ini, "port = 81\nuser_login = [redacted]\n")),
        loop.read(env),
        loop.write(env, "DB_PASSWORD=\n"),
    )
    assert "login = [redacted]" in seen[0]
    assert secret not in "".join(seen)
    assert on_disk[0] == f"port = 81\nlogin = {secret}\n"
    assert on_disk[1].startswith(on_disk[0])
    assert ini.read_text() == on_disk[1]
    assert "secret" in seen[3]
    assert "DB_PASSWORD" not in seen[4]
    assert env.read_text() == f"DB_PASSWORD={secret}\n"


@pytest.mark.parametrize("loop", WITH_FILES, indirect=True)
def test_file_tools_write_only_where_a_job_could(loop, person, outside):
    inside = person.root / "notes"
    drive(loop, person, loop.write(inside, "in"), loop.write(outside / "notes", "out"))
    assert inside.read_text() == "in"
    assert not (outside / "notes").exists()
