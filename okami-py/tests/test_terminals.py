import contextlib
import gc

import pytest

import okami
from support import PATIENCE, draw_until, eventually


def test_terminal_opens_once_and_keeps_its_shell(agent):
    assert agent.terminal("main").run("colour=red; false").exit_code == 1
    assert agent.terminal("main").run("echo $colour").output == "red"
    assert [one.name for one in agent.terminals()] == ["main"]


def test_a_command_goes_on_past_its_timeout_until_cancelled(agent):
    terminal = agent.terminal("main")
    running = terminal.run("echo up; sleep 300", 0)
    assert terminal.wait(running, pattern="^up").state == "running"
    with pytest.raises(okami.Busy):
        terminal.run("true")
    assert terminal.cancel(running.command).state == "cancelled"
    event = next(agent.events(timeout=PATIENCE))
    assert (event.kind, event.command, event.state) == ("command", running.command, "cancelled")


def test_an_agent_answers_its_own_command(agent):
    terminal = agent.terminal("main")
    asking = terminal.run('read; echo "got $REPLY"')
    assert asking.reason == "input"
    terminal.write("it")
    assert terminal.wait(asking, ends_on_input=False).output.endswith("got it")


def test_a_write_waits_and_a_command_needs_no_id(agent):
    terminal = agent.terminal("main")
    terminal.run('read; read; echo "got $REPLY in $PWD"; sleep 300', cwd="/usr")
    assert isinstance(terminal.write("skipped"), okami.TerminalInfo)
    answer = terminal.write("i", keys=["text:t", "Enter"], pattern="^got")
    assert isinstance(answer, okami.CommandWaited)
    assert answer.line == "got it in /usr"
    assert terminal.wait(pattern="got", since="now", quiet=0.05).reason == "quiet"
    assert terminal.wait(pattern="got", since=answer.offset).reason == "matched"
    assert terminal.cancel().cwd == str(agent.root)


def test_each_view_shows_the_output(agent):
    terminal = agent.terminal("main", cols=60, rows=5, env={"LAST": "30"})
    first = terminal.run("seq $LAST").first_line
    screen = terminal.read()
    assert (screen.cols, screen.cursor.row) == (60, 4)
    assert "30" in screen.text
    assert "21\n22" in terminal.read("tail", lines=15).text
    assert terminal.read("buffer", offset=first, limit=2).text == "1\n2"


def test_a_half_typed_line_keeps_an_agent_out(person, agent):
    terminal = agent.terminal("main")
    with person.terminal("main").attach() as viewer:
        viewer.send_keys(b"echo min")
        draw_until(viewer, "echo min")
        with pytest.raises(okami.HumanTyping):
            terminal.run("echo theirs")
        viewer.send_keys(b"e\r")
        assert terminal.run("echo theirs", wait_for_prompt=PATIENCE).output == "theirs"
        assert viewer.restore().endswith(b"\r\n")


def test_a_viewer_resizes_times_out_and_ends(person):
    terminal = person.terminal("main")
    viewer = terminal.attach(80, 24)
    viewer.resize(70, 20)
    eventually(lambda: terminal.info().cols == 70)
    eventually(lambda: viewer.read(0.01) == b"")
    assert not viewer.modes().alternate_screen
    terminal.close()
    assert all(viewer)
    assert viewer.read() is None


def test_a_dropped_viewer_detaches_even_after_an_error(person, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    terminal = person.terminal("main")
    viewer = terminal.attach(read_only=True)
    assert terminal.info().attached == 1
    with contextlib.suppress(okami.InvalidArgument):
        viewer.send_keys(b"x")
    del viewer
    eventually(lambda: terminal.info().attached == 0)


def test_restart_gives_a_new_shell_and_a_block_closes_it(agent):
    with agent.terminal("main") as terminal:
        terminal.run("colour=red; echo before")
        terminal.restart()
        assert terminal.run("echo ${colour-none}").output == "none"
    closed = agent.find_terminal("main").read("tail")
    assert closed.state == "exited"
    assert "before" in closed.text


def test_only_the_person_shares_an_inner_shell(person, agent):
    terminal = agent.terminal("main")
    with person.terminal("main").attach() as viewer:
        viewer.send_keys(b"PS1=in$((1+1))side bash --norc\r")
        draw_until(viewer, "in2side")
        with pytest.raises(okami.NotOwner):
            terminal.share()
        assert person.terminal("main").share().shared
        assert terminal.run("true", wait_for_prompt=PATIENCE).remote
