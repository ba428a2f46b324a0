import asyncio
import inspect
import os
from pathlib import Path

import pytest

import okami
from okami import aio
from support import PATIENCE, eventually, python


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE))


def threads():
    """The name of each of the library's threads, but for that of a remote workspace."""
    names = []
    for name in Path("/proc/self/task").glob("*/comm"):
        try:
            names.append(name.read_text().strip())
        except OSError:
            pass  # That thread has just ended.
    return [name for name in names if name.startswith("okami-") and name != "okami-remote"]


async def begun():
    """Returns once the tasks made so far have begun their calls, which begin in order."""
    await asyncio.sleep(0)
    await aio.Workspace(".").run("true")


async def cancel(awaitable, waits=begun):
    """Starts it, and cancels it once it waits."""
    task = asyncio.ensure_future(awaitable)
    await waits()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize("name", ["Workspace", "Process", "Terminal", "Viewer", "Session"])
def test_aio_has_every_method_with_the_same_parameters(name):
    blocking, awaited = getattr(okami, name), getattr(aio, name)
    for member in (member for member in dir(blocking) if not member.startswith("_")):
        pair = getattr(blocking, member), getattr(awaited, member)
        if callable(pair[0]):
            first, second = (inspect.signature(one).parameters for one in pair)
            assert list(first) == list(second)


def test_processes_terminals_and_errors_are_awaited():
    async def main():
        async with aio.Workspace(".").agent("builder") as agent:
            async with await agent.start("echo up; sleep 300", ephemeral=True) as job:
                assert (await job.wait(pattern="up")).line == "up"
            assert "up\n" in [step.text async for step in job.follow()]
            async with await agent.terminal("main") as terminal:
                assert (await terminal.run("echo hi")).output == "hi"
            with pytest.raises(okami.NotFound):
                await agent.call("process_poll", {"id": "nobody"})

    run(main())


def test_a_cancelled_task_ends_its_wait_and_leaves_the_job(agent):
    async def main():
        job = await aio.Workspace(agent).start("sleep 300")
        await cancel(job.wait(None))
        assert (await job.info()).state == "running"
        async with aio.Session(okami.Session("sleep 300")) as session:
            await cancel(session.wait(None))
            assert (await session.state()).state == "running"

    run(main())


def test_a_cancelled_task_withdraws_a_command_that_waits_for_its_prompt(agent):
    async def main():
        terminal = await aio.Workspace(agent).terminal("main")
        first = await terminal.run("until [ -e go ]; do sleep 0.01; done", 0)
        info = agent.terminal("main").info
        await cancel(
            terminal.run("touch ran", wait_for_prompt=PATIENCE),
            lambda: asyncio.to_thread(eventually, lambda: info().queued),
        )
        # The keeper hears of that a moment later.
        eventually(lambda: not info().queued)
        Path("go").touch()
        await terminal.wait(first)
        assert (await terminal.run("test -e ran", wait_for_prompt=PATIENCE)).exit_code == 1

    run(main())


def test_an_iterator_goes_on_after_a_cancelled_step(agent):
    async def main():
        events = aio.Workspace(agent).events()
        await cancel(anext(events))
        agent.start("exit 5", notify=True)
        assert (await anext(events)).exit_code == 5

    run(main())


def test_impatient_reads_lose_no_bytes(person):
    async def main():
        job = person.start("read; seq 2000; echo end; sleep 300", interactive=True)
        screen = okami.Screen()
        async with await aio.Process(job).attach() as viewer:
            screen.feed(await viewer.read())
            await viewer.send_keys(b"\r")
            while "end" not in screen.text():
                reading = asyncio.ensure_future(viewer.read())
                await asyncio.sleep(0)
                reading.cancel()
                screen.feed(await viewer.read(0.01))
        assert screen.tail(2001).split() == [*map(str, range(1, 2001)), "end"]

    run(main())


def test_a_thousand_waits_at_once_hold_up_no_other_call(agent):
    async def main():
        job = await aio.Workspace(agent).start("sleep 300")
        waits = [asyncio.ensure_future(job.wait(None)) for _ in range(1000)]
        await begun()
        assert not any(wait.done() for wait in waits)
        assert len(threads()) < 20
        await job.kill()
        assert [waited.reason for waited in await asyncio.gather(*waits)] == ["exited"] * 1000

    run(main())


def test_waits_on_a_session_hold_no_thread():
    async def main():
        async with aio.Session(okami.Session("read; echo got it; read; exit 4")) as session:
            lines = asyncio.gather(*(session.wait_for("^got", None) for _ in range(500)))
            ends = asyncio.gather(*(session.wait(None) for _ in range(500)))
            await begun()
            assert len(threads()) < 20
            await session.write("")
            assert await lines == ["got it"] * 500
            assert not ends.done()
            await session.write("")
            assert [state.exit_code for state in await ends] == [4] * 500

    run(main())


def test_a_closed_loop_leaves_no_thread_or_file_descriptor(agent):
    def open_files():
        return len(os.listdir("/proc/self/fd"))

    eventually(lambda: not threads())
    before = open_files()
    for _ in range(20):
        assert run(aio.Workspace(agent).redact("text")) == "text"
    eventually(lambda: not threads() and open_files() <= before)


def test_a_fork_awaits_calls_of_its_own():
    python(
        "-Wignore::DeprecationWarning",
        "-c",
        """
import asyncio, os
from okami import aio
workspace = aio.Workspace(".")
assert asyncio.run(workspace.run("exit 1")).exit_code == 1
if (fork := os.fork()) == 0:
    os._exit(asyncio.run(workspace.run("exit 7")).exit_code)
assert os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]) == 7
""",
    )


def test_a_screen_and_its_image_are_awaited():
    async def main():
        job = await aio.Workspace(".").start("echo drawn; read", interactive=True)
        await job.wait(pattern="drawn")
        return (await job.screen()).text().strip(), await job.screenshot("svg")

    text, image = run(main())
    assert text == "drawn" and b">drawn<" in image
