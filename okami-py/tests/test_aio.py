import asyncio
import inspect
import threading

import pytest

import okami
from okami import aio
from support import PATIENCE, eventually


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE))


def threads():
    return sum(thread.name == "okami.aio" for thread in threading.enumerate())


async def cancel(awaitable):
    """Starts it, and cancels it once it has its thread."""
    eventually(lambda: threads() == 0)
    task = asyncio.ensure_future(awaitable)
    while not threads():
        await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    eventually(lambda: threads() == 0)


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


def test_a_cancelled_task_frees_its_thread_and_leaves_the_job(agent):
    async def main():
        job = await aio.Workspace(agent).start("sleep 300")
        await cancel(job.wait(None))
        assert (await job.info()).state == "running"
        async with aio.Session(okami.Session("sleep 300")) as session:
            await cancel(session.wait(None))
            assert (await session.state()).state == "running"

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


def test_more_waits_than_an_executor_has_threads_starve_nothing(agent):
    async def main():
        job = await aio.Workspace(agent).start("sleep 300")
        waits = asyncio.gather(*(job.wait(None) for _ in range(48)))
        while threads() < 48:
            await asyncio.sleep(0)
        await job.kill()
        assert {waited.reason for waited in await waits} == {"exited"}

    run(main())
