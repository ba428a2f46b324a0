import asyncio
import errno
import os
import signal
import threading
from pathlib import Path

import pytest

import okami
from okami import aio
from support import PATIENCE, eventually

ALL_BYTES = bytes(range(256)) * 1000


def killed_by(agent, name):
    return agent.process(name).wait(PATIENCE).killed_by


def test_exec_gives_exact_bytes_for_a_line_or_a_list(agent):
    ran = agent.exec("cat; printf $WORD >&2; exit 3", stdin=ALL_BYTES, env={"WORD": "é"})
    assert (ran.stdout, ran.stderr) == (ALL_BYTES, "é".encode())
    assert (ran.exit_code, ran.timed_out, ran.owner) == (3, False, "builder")
    assert agent.exec(["printf", "%s", Path("$HOME")], timeout=None).stdout == b"$HOME"
    assert agent.exec(("cat",), stdin="é").stdout == "é".encode()
    assert agent.exec("sleep 300", timeout=0.01).timed_out
    assert agent.run("sort", stdin=b"b\na").output == "a\nb"


@pytest.mark.parametrize("command", [[], ["echo", 1], 7, "", {"a": "b"}])
def test_a_bad_command_is_refused(agent, command):
    with pytest.raises(okami.InvalidArgument):
        agent.exec(command)


def test_a_stream_ends_with_the_result_and_closing_it_early_kills(agent):
    *chunks, end = agent.exec_stream("cat; exit 2", stdin=ALL_BYTES)
    assert b"".join(chunk.data for chunk in chunks) == ALL_BYTES
    assert isinstance(end, okami.Executed) and end.exit_code == 2
    with agent.exec_stream("echo up >&2; sleep 300", name="job") as stream:
        assert next(stream) == okami.Chunk(stream="stderr", data=b"up\n")
    assert list(stream) == []
    assert killed_by(agent, "job") == "request"


def test_ctrl_c_kills_the_command(agent, request):
    # A test run in the background has inherited an order to ignore it.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def interrupt():
        eventually(Path("up").exists)
        os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        agent.exec("touch up; sleep 300", name="job")
    thread.join()
    assert killed_by(agent, "job") == "request"


def test_asyncio_runs_many_at_once_and_a_cancel_kills(agent):
    async def main():
        awaited = aio.Workspace(agent)
        each = [awaited.exec(["cat"], stdin=ALL_BYTES[at:]) for at in range(20)]
        for at, ran in enumerate(await asyncio.gather(*each)):
            assert ran.stdout == ALL_BYTES[at:]

        task = asyncio.create_task(awaited.exec("touch up; sleep 300", name="job"))
        await asyncio.to_thread(eventually, Path("up").exists)
        task.cancel()
        assert (await (await awaited.process("job")).wait(PATIENCE)).killed_by == "request"

        async with await awaited.exec_stream("echo up; sleep 300", name="streamed") as stream:
            assert (await anext(stream)).data == b"up\n"
        assert [item.exit_code async for item in await awaited.exec_stream("exit 4")] == [4]
        await awaited.write_file("a/b", ALL_BYTES)
        assert await awaited.read_file("a/b") == ALL_BYTES

    asyncio.run(main())
    assert killed_by(agent, "streamed") == "request"


def test_files_fail_with_the_systems_number(agent):
    agent.write_file(Path("a/b"), b"x")
    assert agent.read_file("a/b") == b"x"
    with pytest.raises(okami.NotFound) as missing:
        agent.read_file("none")
    with pytest.raises(okami.Io) as folder:
        agent.write_file("a", b"")
    assert (missing.value.errno, folder.value.errno) == (errno.ENOENT, errno.EISDIR)


def test_a_session_takes_a_list_of_arguments():
    with okami.Session(["printf", "%s", "$HOME"]) as session:
        assert (session.wait(PATIENCE).exit_code, session.tail()) == (0, "$HOME")
