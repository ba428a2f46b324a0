"""What is particular to `shell_tool`."""

import pytest
from agents import ShellActionRequest, ShellCallData, ShellCommandRequest

from loops import drive
from loops import openai_agents as loop
from okami.integrations.openai_agents import okami_tools, shell_tool


async def call(workspace, *commands, **limits):
    data = ShellCallData("c1", ShellActionRequest(list(commands), **limits))
    return (await shell_tool(workspace).executor(ShellCommandRequest(None, data))).output


async def test_each_command_has_its_own_streams_and_end(person, secret):
    outputs = await call(person, "echo out; echo err >&2; exit 3", "cat .env", "echo last")
    assert [one.exit_code for one in outputs] == [3, 126, 0]
    assert (outputs[0].stdout, outputs[0].stderr, outputs[2].stdout) == ("out\n", "err\n", "last\n")


async def test_long_output_loses_its_middle_and_not_the_errors_or_the_next_command(person):
    long, short = await call(person, "seq 9999; echo bad >&2", "echo ok", max_output_length=200)
    start, gap, end = long.stdout.replace("\n[", "|").replace(" characters cut]\n", "|").split("|")
    whole = "".join(f"{n}\n" for n in range(1, 10_000))
    assert whole.startswith(start)
    assert whole.endswith(end)
    assert len(start) + int(gap) + len(end) == len(whole)
    assert (long.stderr, short.stdout) == ("bad\n", "ok\n")
    assert 190 < len(long.stdout) + 7 <= 200


@pytest.mark.parametrize("limit", [1, 10, 30])
async def test_a_limit_too_small_for_a_count_is_kept(person, limit):
    (output,) = await call(person, "seq 999", max_output_length=limit)
    assert 0 < len(output.stdout) <= limit


@pytest.mark.parametrize("arguments", ["{", "[]", '{"self": 1}'])
async def test_bad_arguments_are_a_result(person, arguments):
    (tool,) = [tool for tool in okami_tools(person) if tool.name == "process_list"]
    assert (await tool.on_invoke_tool(None, arguments)).startswith("invalid_argument: ")


def test_a_hint_names_no_argument_that_the_tool_lacks(person, outside):
    (shown,) = drive(loop, person, loop.shell(f"touch {outside}/outside"))
    assert "Keep within that; or ask the person" in shown
