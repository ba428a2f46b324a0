import asyncio
import select

import pytest

import okami
from okami import _awaiting, aio
from support import PATIENCE


def test_call_takes_arguments_as_models_send_them(agent):
    started = agent.call("process_start", {"cmd": "echo hi", "name": None})
    assert agent.call("process_wait", {"id": started["id"], "timeout": "30"})["output"] == "hi"
    assert agent.call("terminal_list") == {"terminals": []}


def test_call_raises_with_a_code(agent):
    with pytest.raises(okami.Error) as refusal:
        agent.call("process_poll", {"id": "nobody"})
    assert refusal.value.code == "not_found"


def test_each_format_has_the_same_schemas():
    schemas = {tool["name"]: tool["inputSchema"] for tool in okami.tools("mcp")}
    assert schemas["process_start"]["required"] == ["cmd"]
    assert {tool["name"]: tool["input_schema"] for tool in okami.tools("anthropic")} == schemas
    assert [tool["function"]["name"] for tool in okami.tools("openai")] == list(schemas)
    assert [tool["name"] for tool in okami.tools("openai-responses")] == list(schemas)
    with pytest.raises(okami.InvalidArgument, match="anthropic"):
        okami.tools("other")


def test_a_toolbox_gives_short_text_once(agent):
    toolbox = agent.toolbox("shell")
    assert "run_shell" in [tool["name"] for tool in toolbox.definitions("gemini")]
    assert "run_shell" in toolbox.guide()
    assert toolbox.call("run_shell", {"cmd": "echo hi"}) == "exit 0\n\nhi"
    job = {"id": agent.start("echo once").id}
    assert toolbox.call("process_wait", job) == "exit 0\n\nonce"
    assert toolbox.call("process_wait", job) == "exit 0"
    with pytest.raises(okami.NotFound):
        toolbox.call("terminal_list")
    with pytest.raises(okami.InvalidArgument, match="terminals"):
        agent.toolbox("kitchen")


def test_a_call_that_is_cancelled_as_it_ends_loses_no_output(agent):
    async def converse():
        toolbox = aio.Workspace(agent).toolbox(tools="all")
        job = {"id": agent.run("echo once").id}
        call = asyncio.ensure_future(toolbox.call("process_wait", job))
        await asyncio.sleep(0)
        # The loop is held, so the call ends and cannot hand over its result.
        calls = _awaiting._calls_of(asyncio.get_running_loop()).calls
        assert select.select([calls.fileno()], [], [], PATIENCE)[0]
        call.cancel()
        await asyncio.wait([call])
        return await toolbox.call("process_wait", job)

    assert asyncio.run(converse()) == "exit 0\n\nonce"
