"""What a user's type checker sees in the installed package."""

import dataclasses

import okami
from okami import _results
from support import python

PROGRAM = """
import okami
from okami import aio
from typing_extensions import assert_type

async def main() -> None:
    assert_type(okami.Workspace(".").terminal("main").run("make").exit_code, int | None)
    agent = aio.Workspace(".").agent("builder")
    job = await agent.start("make", watch=["error"])
    assert_type(job, aio.Process)
    assert_type(await job.wait(5, pattern="done"), okami.Waited)
    assert_type(await job.write("y"), okami.Written)
    assert_type(await job.write("y", wait=5), okami.Waited)
    assert_type(await agent.terminals(), list[okami.TerminalInfo])
    async for event in agent.events("now"):
        assert_type(event, okami.Event)
    await job.wait("soon")  # type: ignore[arg-type]
    await agent.start("make", wach=[])  # type: ignore[call-arg]
"""


def test_results_and_parameters_are_typed_also_when_awaited():
    python("-m", "mypy", "--strict", "-c", PROGRAM)


def test_every_result_is_exported():
    classes = [name for name, one in vars(_results).items() if dataclasses.is_dataclass(one)]
    assert len(classes) > 20
    assert set(classes) <= set(okami.__all__)


def test_a_result_is_an_instance_of_what_it_adds_to(agent):
    assert isinstance(agent.run("true"), okami.Output)
    assert issubclass(okami.Output, okami.ProcessInfo)
    assert issubclass(okami.CommandWaited, okami.CommandInfo)
    assert okami.TerminalText.__bases__ == (okami.TerminalInfo, okami.LogPage)
