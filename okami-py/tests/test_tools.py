import pytest

import okami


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
