"""`okami mcp` and `okami tools`, against the protocol's own client and each API's own types."""

import copy
import json
import os
import re
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import anyio
import pytest
from anthropic.types import ToolParam
from google.genai import types as gemini
from jsonschema import Draft202012Validator
from mcp import Client, MCPError, StdioServerParameters, types
from openai.lib._parsing import validate_input_tools
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter

OKAMI = os.environ["OKAMI"]
GATE = "until [ -e go ]; do sleep 0.01; done"

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def okami(folder, *arguments):
    command = [OKAMI, "-w", folder, "--json", *arguments]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    for process in okami(tmp_path, "ps")["processes"]:
        okami(tmp_path, "process", "kill", process["id"], "--grace", "0")


@pytest.fixture(
    params=[("legacy", "2025-11-25"), ("auto", "2026-07-28")], ids=lambda both: both[1]
)
def revision(request):
    return request.param


@pytest.fixture
def connect(folder, revision):
    def connect(*flags, full=True, **options):
        flags = ("--full", *flags) if full else flags
        script = 'echo $$ >server.pid; exec "$0" mcp "$@"'
        home = {"HOME": str(folder)}
        server = StdioServerParameters(
            command="sh", args=["-c", script, OKAMI, *flags], cwd=folder, env=home
        )
        return Client(server, mode=revision[0], read_timeout_seconds=60, **options)

    return connect


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == ("error" in result.structured_content)
    return result.structured_content


async def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        await anyio.sleep(0.01)


def threads(server):
    """The name of each thread of that process."""
    names = []
    for name in Path(f"/proc/{server}/task").glob("*/comm"):
        try:
            names.append(name.read_text().strip())
        except OSError:
            pass  # That thread has just ended.
    return names


async def test_every_tool_is_listed_with_its_hints(connect, revision):
    async with connect() as client:
        assert client.protocol_version == revision[1]
        assert "human_typing" in client.instructions
        tools = {
            tool.name: tool.annotations for tool in (await client.list_tools()).tools
        }
    hints = {
        name: (one.read_only_hint, one.destructive_hint) for name, one in tools.items()
    }
    assert len(hints) == 20
    assert (
        hints["process_wait"]
        == hints["terminal_read"]
        == hints["graph_read"]
        == (True, False)
    )
    assert (
        hints["run_shell"]
        == hints["process_kill"]
        == hints["terminal_write"]
        == (False, True)
    )
    assert all(read_only != destructive for read_only, destructive in hints.values())
    assert tools["terminal_open"].destructive_hint
    assert tools["terminal_open"].open_world_hint


async def test_results_are_structured_and_refusals_are_tool_errors(connect):
    async with connect("--as", "builder") as client:
        ran = await call(client, "run_shell", cmd="echo é; exit 3", timeout="60")
        assert (ran["output"], ran["exit_code"], ran["owner"]) == ("é", 3, "builder")
        denied = (await call(client, "run_shell", cmd="cat .env"))["error"]
        assert (denied["code"], denied["rule"]) == ("policy_denied", "env_file")
        assert (await call(client, "process_poll", pid=1))["error"][
            "code"
        ] == "invalid_argument"
        assert (await client.call_tool("terminal_list")).structured_content == {
            "terminals": []
        }
        with pytest.raises(MCPError, match="there is no tool"):
            await client.call_tool("nothing", {})
    async with connect("--sandbox", "read-only") as client:
        assert (await call(client, "run_shell", cmd="true"))["error"][
            "rule"
        ] == "read_only"


async def test_a_thousand_waits_at_once_hold_up_no_other_call(connect, folder):
    ended = []
    async with connect("--max-wait", "600") as client:
        job = await call(client, "process_start", cmd="sleep 600")

        async def wait():
            waited = await call(client, "process_wait", id=job["id"], timeout=600)
            ended.append(waited["reason"])

        async with anyio.create_task_group() as tasks:
            for _ in range(1000):
                tasks.start_soon(wait)
            await anyio.wait_all_tasks_blocked()
            # Calls begin in the order in which they came.
            assert (await call(client, "run_shell", cmd="echo free"))[
                "output"
            ] == "free"
            assert ended == []
            assert len(threads(int((folder / "server.pid").read_text()))) < 20
            await call(client, "process_kill", id=job["id"])
    assert ended == ["exited"] * 1000


async def test_a_long_wait_reports_progress(connect, folder):
    heard = []

    async def hear(progress, total, message):
        heard.append(progress)
        if len(heard) == 2:
            (folder / "go").touch()

    async with connect() as client:
        ran = await client.call_tool(
            "run_shell", {"cmd": GATE, "timeout": 60}, progress_callback=hear
        )
    assert ran.structured_content["exit_code"] == 0
    assert heard[0] < heard[1]


async def test_cancelling_ends_the_wait_withdraws_a_queued_command_and_leaves_the_job(
    connect, folder
):
    def queued():
        return "queued" in okami(folder, "terminal", "read", "t")

    async with connect() as client:
        await call(client, "terminal_open", name="t", shell="sh")
        first = await call(client, "terminal_run", terminal="t", cmd=GATE, timeout=0)
        waits = [
            (
                "terminal_wait",
                {"terminal": "t", "command": first["command"], "timeout": 600},
            ),
            (
                "terminal_run",
                {"terminal": "t", "cmd": "touch ran", "wait_for_prompt": 600},
            ),
        ]
        async with anyio.create_task_group() as tasks:
            for tool, arguments in waits:
                tasks.start_soon(client.call_tool, tool, arguments)
            await anyio.wait_all_tasks_blocked()
            # Once a later call has its answer, the server has read what came before.
            await call(client, "run_shell", cmd="true")
            await until(queued)
            tasks.cancel_scope.cancel()
        await until(lambda: not queued())

        (folder / "go").touch()
        ended = await call(
            client, "terminal_wait", terminal="t", command=first["command"], timeout=60
        )
        assert (ended["state"], ended["exit_code"]) == ("finished", 0)
        after = await call(
            client, "terminal_run", terminal="t", cmd="test -e ran", wait_for_prompt=60
        )
        assert after["exit_code"] == 1


@pytest.mark.parametrize("killed", [False, True])
async def test_jobs_survive_a_restart_and_ephemeral_ones_end_with_the_server(
    connect, folder, killed
):
    async with connect() as client:
        await call(
            client, "process_start", cmd=f"{GATE}; exit 7", name="lasting", notify=True
        )
        await call(
            client, "process_start", cmd="sleep 300", name="brief", ephemeral=True
        )
        if killed:
            server = int((folder / "server.pid").read_text())
            assert server > 1
            os.kill(server, signal.SIGKILL)
    async with connect() as client:
        assert (await call(client, "process_wait", id="brief", timeout=60))[
            "killed_by"
        ] == "host_gone"
        assert (await call(client, "process_poll", id="lasting"))["state"] == "running"
        (folder / "go").touch()
        assert (await call(client, "events_wait", timeout=60))["events"][0][
            "exit_code"
        ] == 7


def test_the_server_ends_quietly_with_its_input(folder):
    ended = subprocess.run(
        [OKAMI, "mcp"],
        cwd=folder,
        input=b"",
        capture_output=True,
        timeout=60,
        check=False,
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("form", "kind", "schema_key"),
    [
        ("mcp", types.Tool, "inputSchema"),
        ("openai", ChatCompletionFunctionToolParam, "parameters"),
        ("openai-responses", FunctionToolParam, "parameters"),
        ("anthropic", ToolParam, "input_schema"),
    ],
)
def test_each_format_keeps_its_own_rules(folder, form, kind, schema_key):
    tools = okami(folder, "tools", "--format", form)
    assert len(tools) == 20
    for tool in tools:
        TypeAdapter(kind).validate_python(tool)
        tool = tool.get("function", tool)
        assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"])
        assert 20 < len(tool["description"]) < 400
        schema = tool[schema_key]
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
        assert not re.search(r'"(\$ref|anyOf|oneOf|allOf|format)":', json.dumps(schema))
        for argument in schema["properties"].values():
            assert isinstance(argument["type"], str) and argument["description"]
            assert argument["type"] != "array" or "items" in argument


def test_an_unreadable_request_is_answered_and_the_end_of_input_ends_a_wait(folder):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    requests = [
        ("initialize", hello),
        ("tools/call", {"name": "run_shell", "arguments": {"cmd": "echo \ud83d"}}),
        ("tools/call", {"name": "terminal_list", "arguments": None}),
        ("tools/call", {"name": "events_wait", "arguments": {"timeout": 600}}),
    ]
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        for number, (method, params) in enumerate(requests)
    ]
    lines.insert(1, '{"jsonrpc": "2.0", "method": "notifications/initialized"}\r\njunk')
    sent = ("\ufeff" + "\n".join(lines) + "\n").encode()
    ended = subprocess.run(
        [OKAMI, "mcp", "--full"],
        cwd=folder,
        input=sent,
        capture_output=True,
        timeout=60,
        check=True,
    )
    answers = {one["id"]: one for one in map(json.loads, ended.stdout.splitlines())}
    assert answers[1]["error"]["code"] == -32700
    assert answers[2]["result"]["structuredContent"] == {"terminals": []}
    assert answers[3]["result"]["structuredContent"]["error"]["code"] == "interrupted"


async def test_no_wait_outlasts_max_wait_and_each_says_what_goes_on(connect, folder):
    async with connect("--max-wait", "0.3") as client:
        ran = await call(client, "run_shell", cmd=f"trap '' TERM; {GATE}", timeout=600)
        assert (ran["reason"], ran["state"]) == ("timeout", "running")
        waited = await call(client, "process_wait", id=ran["id"], timeout=600)
        assert waited["reason"] == "timeout"
        assert (await call(client, "events_wait", timeout=600))["events"] == []
        killed = await call(client, "process_kill", id=ran["id"], grace=600)
        assert (killed["reason"], killed["state"]) == ("timeout", "running")

        await call(client, "terminal_open", name="t", shell="sh")
        long = {"terminal": "t", "timeout": 600}
        first = await call(client, "terminal_run", cmd=GATE, **long)
        assert (first["reason"], first["state"]) == ("timeout", "running")
        waited = await call(client, "terminal_wait", command=first["command"], **long)
        assert waited["reason"] == "timeout"
        queued = await call(
            client, "terminal_run", cmd="true", wait_for_prompt=600, **long
        )
        assert queued["error"]["code"] == "busy"
    (folder / "go").touch()
    assert okami(folder, "process", "wait", ran["id"])["exit_code"] == 0


def test_by_default_a_wait_ends_before_a_client_gives_up():
    usage = subprocess.run([OKAMI, "mcp", "--help"], capture_output=True, check=True)
    assert re.search(rb"--max-wait[^[]*\[default:\s+50\]", usage.stdout)


def test_a_request_that_is_too_large_or_cut_short_gets_an_error(folder):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}

    def request(number, **arguments):
        """With the id last, as the TypeScript SDK writes it."""
        params = {"name": "run_shell", "arguments": arguments}
        whole = {"method": "tools/call", "params": params, "jsonrpc": "2.0"}
        return json.dumps({**whole, "id": number}, separators=(",", ":"))

    start = '{"jsonrpc": "2.0", "id": %s, "method": "tools/call", "params": '
    refused = [
        (start % '"early"' + '{"na', "early", -32700),
        ("[" + "0," * 5_000_000 + "0]", None, -32600),
        (request(1, cmd="true", env=[0] * 3_000_000), 1, -32600),
        (request(2, cmd='"id":7,' * 1_300_000), 2, -32600),
        (start % 3 + '"' + "x" * 30_000_000, 3, -32600),
        (start % 4 + "[" * 1000, 4, -32700),
        (request(5, cmd="true")[:-1], 5, -32700),
        (request(6, cmd="true")[:40], None, -32700),
        ('{"jsonrpc": "2.0", "id": 8}', 8, -32600),
        ('{"id": 9, "method": "ping"}', 9, -32600),
        ("[]", None, -32600),
    ]
    with subprocess.Popen(
        [OKAMI, "mcp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        resource.prlimit(server.pid, resource.RLIMIT_AS, (1 << 30, 1 << 30))

        def ask(line):
            server.stdin.write(line.encode() + b"\n")
            server.stdin.flush()
            assert select.select([server.stdout], [], [], 60)[0], line[:80]
            return json.loads(server.stdout.readline())

        for line, number, code in refused:
            answer = ask(line)
            assert (answer["id"], answer["error"]["code"]) == (number, code), line[:80]
            if number == "early":
                first = {"jsonrpc": "2.0", "id": 0, "method": "initialize"}
                assert "result" in ask(json.dumps({**first, "params": hello}))
        longest = "echo ok #".ljust(1 << 20, "\x01")
        answer = ask(request(10, cmd=longest))
        assert answer["result"]["content"][0]["text"] == "exit 0\n\nok"


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        ("accept", "local"),
        ("decline", "policy_denied"),
        ("cancel", "approval_required"),
    ],
)
async def test_a_client_that_can_ask_puts_an_escalation_to_the_person(
    connect, folder, action, outcome
):
    asked = []

    async def person(_, question):
        asked.append(question.message)
        return types.ElicitResult(
            action=action, content={} if action == "accept" else None
        )

    async with connect("--as", "builder", elicitation_callback=person) as client:
        assert (await call(client, "run_shell", cmd="cat .env"))["error"][
            "code"
        ] == "policy_denied"
        result = await call(
            client, "run_shell", cmd="echo hi", escalate=True, reason="to greet"
        )
    assert (result.get("backend") or result["error"]["code"]) == outcome
    [question] = asked
    assert all(
        part in question for part in ["builder", "echo hi", "to greet", str(folder)]
    )
    assert len(okami(folder, "approvals")["approvals"]) == (action == "cancel")


async def test_a_client_that_cannot_ask_waits_for_the_event(connect, folder):
    async with connect() as client:
        asked = (await call(client, "run_shell", cmd="echo hi", escalate=True))["error"]
        okami(folder, "approve", asked["approval"])
        [event] = (await call(client, "events_wait"))["events"]
        assert (event["approval"], event["outcome"]) == (asked["approval"], "approved")
        assert (await call(client, "run_shell", cmd="echo hi", escalate=True))[
            "output"
        ] == "hi"


async def say(client, tool, **arguments):
    """The text for a model, which has no second copy."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error and result.structured_content is None
    [block] = result.content
    return block.text


async def test_a_model_gets_short_text_once_and_refusals_as_errors(connect, folder):
    async with connect(full=False) as client:
        assert "empty line" in client.instructions
        assert await say(client, "run_shell", cmd="echo hi") == "exit 0\n\nhi"
        cmd = f"echo one; {GATE}; echo two"
        await say(client, "process_start", cmd=cmd, name="job")
        waited = await say(client, "process_wait", id="job", pattern="one")
        assert waited == "running, matched\n\none"
        (folder / "go").touch()
        assert await say(client, "process_wait", id="job") == "exit 0\n\ntwo"
        denied = await call(client, "run_shell", cmd="cat .env")
        assert denied["error"]["code"] == "policy_denied"


async def test_a_set_of_tools_is_all_that_is_served(connect, folder):
    async with connect("--tools", "shell", full=False) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert "terminal" not in client.instructions
        with pytest.raises(MCPError, match="there is no tool"):
            await client.call_tool("terminal_list", {})
    assert names == ["process_wait", "process_log", "process_kill", "run_shell"]
    assert names == [one["name"] for one in okami(folder, "tools", "--tools", "shell")]


@pytest.mark.filterwarnings("ignore:resources/subscribe")
async def test_an_exit_is_pushed_and_added_to_the_next_result(
    connect, folder, revision
):
    logged, updated = [], []

    async def log(message):
        logged.append(message.data)

    async def hear(message):
        if isinstance(message, types.ResourceUpdatedNotification):
            updated.append(str(message.params.uri))

    options = {"logging_callback": log, "message_handler": hear}
    async with connect(full=False, **options) as client:
        [events] = (await client.list_resources()).resources
        uri = str(events.uri)
        await say(client, "process_start", cmd=f"{GATE}; exit 7", name="job")
        if revision[0] == "legacy":
            await client.subscribe_resource(uri)
            (folder / "go").touch()
            await until(lambda: logged and updated)
            assert (logged, updated) == (["job: exit 7"], [uri])
        else:
            async with client.listen(resource_subscriptions=[uri]) as subscription:
                (folder / "go").touch()
                with anyio.fail_after(60):
                    assert (await anext(aiter(subscription))).uri == uri
            assert logged == []
        assert (await client.read_resource(uri)).contents[0].text == "job: exit 7"
        told = await say(client, "run_shell", cmd="true")
        assert told == "exit 0\nmeanwhile: job: exit 7"
        assert await say(client, "run_shell", cmd="true") == "exit 0"


def test_an_answer_that_crosses_its_cancellation_is_shown_again(folder):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    okami(folder, "process", "start", "--name", "job", "--", "echo hi")
    with subprocess.Popen(
        [OKAMI, "mcp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:

        def send(method, params, **more):
            message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            if more:
                assert select.select([server.stdout], [], [], 60)[0]
                return json.loads(server.stdout.readline())["result"]

        def wait(number):
            params = {"name": "process_wait", "arguments": {"id": "job"}}
            return send("tools/call", params, id=number)["content"][0]["text"]

        send("initialize", hello, id=0)
        send("notifications/initialized", {})
        assert wait(1) == "exit 0\n\nhi"
        send("notifications/cancelled", {"requestId": 1})
        assert [wait(2), wait(3)] == ["exit 0\n\nhi", "exit 0"]


def test_strict_definitions_keep_openais_rules(folder):
    tools = okami(folder, "tools", "--format", "openai-strict")
    assert len(tools) == 20
    validate_input_tools(tools)
    for tool in tools:
        TypeAdapter(ChatCompletionFunctionToolParam).validate_python(tool)
        schema = tool["function"]["parameters"]
        Draft202012Validator.check_schema(schema)
        assert schema["additionalProperties"] is False
        assert sorted(schema["required"]) == sorted(schema["properties"])
        for one in schema["properties"].values():
            if "object" in one["type"]:
                assert one["additionalProperties"] is False
                assert sorted(one["required"]) == sorted(one["properties"])
        strict = copy.deepcopy(schema)
        strict = _ensure_strict_json_schema(strict, path=(), root=strict)
        assert strict == schema

    [schema] = [
        tool["function"]["parameters"]
        for tool in tools
        if tool["function"]["name"] == "run_shell"
    ]
    arguments = dict.fromkeys(schema["required"]) | {"cmd": "echo $A", "env": ["A=b"]}
    Draft202012Validator(schema).validate(arguments)
    assert okami(folder, "call", "run_shell", json.dumps(arguments))["output"] == "b"


@pytest.mark.filterwarnings("error")
def test_gemini_definitions_keep_to_its_subset(folder):
    def check(schema):
        assert set(schema) <= {"type", "description", "properties", "required", "items"}
        assert schema["type"] != "object" or schema["properties"]
        assert schema["type"] != "array" or check(schema["items"])
        return all(map(check, schema.get("properties", {}).values()))

    tools = okami(folder, "tools", "--format", "gemini")
    assert len(gemini.Tool(function_declarations=tools).function_declarations) == 20
    assert all(check(tool["parameters"]) for tool in tools if "parameters" in tool)
