"""`OkamiRuntime`, beside SWE-ReX's own `LocalRuntime` where the two should agree."""

import asyncio
from pathlib import Path

import pytest
from swerex import exceptions
from swerex.runtime.abstract import (
    BashAction,
    BashInterruptAction,
    CloseBashSessionRequest,
    Command,
    CreateBashSessionRequest,
    ReadFileRequest,
    UploadRequest,
)
from swerex.runtime.local import LocalRuntime

from okami.integrations.swerex import OkamiRuntime
from support import PATIENCE, kill_host_once, running

HOST = """
import asyncio, okami
from okami.integrations.swerex import OkamiRuntime
from swerex.runtime.abstract import BashAction, CreateBashSessionRequest

async def main():
    runtime = OkamiRuntime(okami.Workspace("."))
    await runtime.create_session(CreateBashSessionRequest())
    await runtime.run_in_session(BashAction(command="kept=42"))
    await runtime.run_in_session(BashAction(command="touch begun; read -p 'Name? ' name"))

asyncio.run(main())
"""


@pytest.fixture
async def runtime(person):
    runtime = OkamiRuntime(person)
    await runtime.create_session(CreateBashSessionRequest())
    return runtime


@pytest.fixture(params=["okami", "local"])
def either(request, person):
    return OkamiRuntime(person) if request.param == "okami" else LocalRuntime()


async def act(runtime, command, timeout=PATIENCE, **options):
    return await runtime.run_in_session(BashAction(command=command, timeout=timeout, **options))


async def type_in(runtime, text, *expect):
    return await act(runtime, text, is_interactive_command=True, expect=list(expect))


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("echo one\necho two", "one\ntwo\n", 0),
        ("cat <<'END'\n$kept\n\n  indented\nEND", "$kept\n\n  indented\n", 0),
        ("# only a comment", "", 0),
        ("", "", 0),
        ("echo bad >&2; (exit 3)", "bad\n", 3),
        ("printf '%0300d\\n' 0", "0" * 300 + "\n", 0),
        ("seq 20000", "".join(f"{n}\n" for n in range(1, 20_001)), 0),
    ],
    ids=range(7),
)
async def test_a_command_gives_its_whole_output_and_its_code(runtime, command, output, exit_code):
    seen = await act(runtime, command, check="silent")
    assert (seen.output, seen.exit_code) == (output, exit_code)


async def test_a_session_keeps_its_state_apart_from_another(runtime):
    Path("start.sh").write_text("greeting=hello; echo sourced")
    request = CreateBashSessionRequest(session="b", startup_source=["start.sh"], startup_timeout=60)
    assert (await runtime.create_session(request)).output == "sourced\n"
    await act(runtime, "cd /usr; greeting=hi")
    assert (await act(runtime, "echo $PWD $greeting")).output == "/usr hi\n"
    assert (await act(runtime, "echo $greeting", session="b")).output == "hello\n"


async def test_failures_are_swerex_exceptions(runtime, secret):
    with pytest.raises(exceptions.NonZeroExitCodeError, match="^Oh: .*exit code 1"):
        await act(runtime, "false", error_msg="Oh")
    assert (await act(runtime, "false", check="ignore")).exit_code is None
    with pytest.raises(exceptions.NonZeroExitCodeError, match="rule env_file"):
        await act(runtime, "cat .env")
    with pytest.raises(exceptions.BashIncorrectSyntaxError):
        await act(runtime, "touch ran\n(unclosed")
    assert not Path("ran").exists()
    with pytest.raises(exceptions.SessionExistsError):
        await runtime.create_session(CreateBashSessionRequest())
    await runtime.close_session(CloseBashSessionRequest())
    for name in ("default", "never"):
        with pytest.raises(exceptions.SessionDoesNotExistError):
            await act(runtime, "true", session=name)


async def test_a_repl_gives_each_answer_once_with_no_echo_or_prompt(runtime):
    assert (await type_in(runtime, "python3 -q", ">>> ")).expect_string == ">>> "
    for number in range(3):
        slow = f"__import__('time').sleep(0.1) or print({number} + 40)"
        assert (await type_in(runtime, slow, r"\.\.\. ", ">>> ")).output == f"{number + 40}\n"
    stopped = await runtime.run_in_session(BashInterruptAction(expect=[">>> "], timeout=PATIENCE))
    assert "KeyboardInterrupt" in stopped.output
    assert (await type_in(runtime, "6 * 7")).output.startswith("42\n")
    await act(runtime, "quit()\n", is_interactive_quit=True)
    assert (await act(runtime, "echo back")).output == "back\n"


async def test_an_interrupt_ends_a_command_that_ignores_it(runtime):
    stubborn = "sh -c 'trap \"\" INT; echo begun; sleep 300'"
    await act(runtime, stubborn, expect=["^begun"], check="ignore")
    assert (await runtime.run_in_session(BashInterruptAction())).exit_code == 0
    assert (await act(runtime, "echo back")).output == "back\n"
    assert (await runtime.run_in_session(BashInterruptAction())).exit_code == 0


async def test_an_action_never_runs_into_the_persons_half_typed_line(runtime, person):
    terminal = person.terminal("agent-default")
    with terminal.attach() as viewer:
        viewer.send_keys(b"git comm")
        while terminal.info().input != "human_typing":
            await asyncio.sleep(0.02)
        seen = await act(runtime, "touch ran", timeout=0.1, check="silent")
    assert seen.exit_code == 126
    assert "person" in seen.output
    assert not Path("ran").exists()


async def test_a_new_host_goes_on_with_the_session_of_a_killed_one(person):
    kill_host_once("begun", "-c", HOST)
    runtime = OkamiRuntime(person)
    await runtime.create_session(CreateBashSessionRequest())
    await act(runtime, "Ada", is_interactive_quit=True)
    assert (await act(runtime, "echo $name $kept")).output == "Ada 42\n"
    await runtime.close()
    assert running(person) == []


@pytest.mark.parametrize(
    ("request_", "response"),
    [
        ({"command": ["printf", "%s", "$a b"]}, ("$a b", "", 0)),
        ({"command": "false"}, ("", "", 1)),
        ({"command": "echo 1; echo 2 >&2; exit 3", "shell": True}, ("1\n", "2\n", 3)),
        ({"command": ["echo $1", "sh", "one"], "shell": True}, ("one\n", "", 0)),
        ({"command": ["pwd"], "cwd": "/usr"}, ("/usr\n", "", 0)),
        ({"command": "echo $A", "shell": True, "env": {"A": "b"}}, ("b\n", "", 0)),
        (
            {"command": ["sh", "-c", "echo 1 >&2; echo 2"], "merge_output_streams": True},
            ("1\n2\n", "", 0),
        ),
    ],
)
async def test_execute_agrees_with_the_local_runtime(either, request_, response):
    done = await either.execute(Command(**request_))
    assert (done.stdout, done.stderr, done.exit_code) == response


async def test_execute_raises_as_the_local_runtime_does(either):
    with pytest.raises(exceptions.CommandTimeoutError):
        await either.execute(Command(command=["sleep", "300"], timeout=0.2))
    with pytest.raises(exceptions.NonZeroExitCodeError):
        await either.execute(Command(command=["false"], check=True))
    with pytest.raises(FileNotFoundError):
        await either.read_file(ReadFileRequest(path="missing"))


async def test_an_upload_keeps_bytes_empty_folders_and_programs(either, outside):
    (outside / "tools/empty").mkdir(parents=True)
    (outside / "tools/run").write_bytes(b"#!/bin/sh\necho ran # \xff")
    (outside / "tools/run").chmod(0o755)
    await either.upload(UploadRequest(source_path=f"{outside}/tools", target_path="tools"))
    await either.upload(
        UploadRequest(source_path=f"{outside}/tools/run", target_path="tools/empty")
    )
    for program in ("tools/run", "tools/empty/run"):
        assert Path(program).read_bytes() == (outside / "tools/run").read_bytes()
        assert (await either.execute(Command(command=program))).stdout == "ran\n"


async def test_uploads_and_sessions_are_on_the_workspaces_machine(anywhere, outside):
    runtime = OkamiRuntime(anywhere)
    (outside / "note").write_text("sent\n")
    await runtime.create_session(CreateBashSessionRequest())
    await runtime.run_in_session(BashAction(command="mkdir inbox && cd inbox"))
    await runtime.upload(UploadRequest(source_path=f"{outside}/note", target_path="inbox"))
    assert (await runtime.run_in_session(BashAction(command="cat note"))).output == "sent\n"
    assert (await runtime.is_alive()).is_alive


async def test_a_secret_in_utf_16_is_hidden_too(person, secret):
    Path("wide").write_text(f"login = {secret}", encoding="utf-16")
    read = await OkamiRuntime(person).read_file(ReadFileRequest(path="wide", encoding="utf-16"))
    assert read.content == "login = [redacted]"
