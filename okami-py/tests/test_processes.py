import dataclasses
import os
import signal
from datetime import datetime, timedelta, timezone
from itertools import islice
from pathlib import Path

import pytest

import okami
from support import PATIENCE, draw_until


def test_run_gives_a_typed_frozen_result(agent):
    done = agent.run("echo one; echo two >&2; exit 3")
    assert (done.reason, done.state, done.exit_code) == ("exited", "exited", 3)
    assert (done.output, done.owner) == ("one\ntwo", "builder")
    assert done.started_at <= done.ended_at
    assert abs(datetime.now(timezone.utc) - done.ended_at) < timedelta(hours=1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        done.exit_code = 0


def test_a_list_of_arguments_is_kept_word_for_word(agent):
    assert agent.run(["printf", "%s|", "a b", "$HOME", Path("*")]).output == "a b|$HOME|*|"


def test_cwd_and_env_reach_the_job(agent):
    (agent.root / "sub").mkdir()
    done = agent.run('echo "$PWD $COLOUR"', cwd=Path("sub"), env={"COLOUR": "red"})
    assert done.output == f"{agent.root}/sub red"


def test_an_interactive_process_takes_text_keys_and_eof(agent):
    job = agent.start("stty size; cat; echo end", interactive=True, cols=50, rows=10)
    assert job.wait().reason == "input"
    written = job.write("hel", submit=False)
    job.write(keys=["p", "Enter"])
    assert job.wait(pattern="^help", since=written.next_offset).line == "help"
    job.write(eof=True)
    assert job.wait(ends_on_input=False).output == "10 50\nhelp\nhelp\nend"


def test_a_timeout_is_no_error_and_leaves_the_job(agent):
    waited = agent.start("sleep 300").wait(0.01)
    assert (waited.reason, waited.state, waited.exit_code) == ("timeout", "running", None)


@pytest.mark.parametrize("timeout", [None, float("inf"), 1e300])
def test_a_wait_can_have_no_end(agent, timeout):
    assert agent.run("true", timeout).exit_code == 0


def test_poll_and_log_page_through_output(agent):
    job = agent.start("seq 0 99")
    job.wait()
    assert job.poll().omitted_lines == 80
    assert job.poll(since=98).output == "98\n99"
    page = job.log(-3, 2)
    assert (page.text, page.next_offset, page.total_lines) == ("97\n98", 99, 100)
    assert job.log(grep="^[12]0$").line_numbers == [10, 20]
    assert job.log(10, max_chars=1).next_column == 1


def test_follow_gives_each_line_once_and_ends_with_the_process(agent):
    steps = list(agent.start("seq 3").follow())
    assert "".join(step.text for step in steps if step.kind == "lines") == "1\n2\n3\n"


def test_follow_so_far_does_not_wait(agent):
    job = agent.start("echo up; sleep 300")
    job.wait(pattern="up")
    assert [step.text for step in job.follow(so_far=True)] == ["up\n"]


@pytest.mark.parametrize("which", ["sigkill", signal.SIGKILL])
def test_a_signal_is_a_name_or_a_member_of_signals(agent, which):
    job = agent.start("sleep 300")
    job.signal(which)
    ended = job.wait()
    assert (ended.signal, ended.exit_code) == ("KILL", 137)


def test_another_handle_finds_and_lists_a_process(agent):
    job = agent.start("sleep 300", name="server")
    agent.run("true")
    other = okami.Workspace(agent.root)
    assert other.process("server").id == job.id
    assert [one.name for one in other.list("running").processes] == ["server"]
    assert other.list(limit=1).omitted == 1


def test_a_process_is_killed_when_its_block_raises(agent):
    with pytest.raises(ZeroDivisionError), agent.start("sleep 300") as job:
        raise ZeroDivisionError
    assert job.info().killed_by == "request"


def test_a_workspace_block_ends_only_ephemeral_work(person):
    with person.agent("builder") as agent:
        brief, lasting = agent.start("sleep 300", ephemeral=True), agent.start("sleep 300")
    assert brief.wait().killed_by == "host_gone"
    assert lasting.info().state == "running"


def test_max_runtime_ends_a_job(agent):
    assert agent.run("sleep 300", max_runtime=0.05).killed_by == "max_runtime"


def test_a_person_can_attach_to_an_interactive_process(person):
    job = person.start('read; echo "got $REPLY"; sleep 300', interactive=True)
    with job.attach() as viewer:
        viewer.send_keys(b"it\r")
        draw_until(viewer, "got it")


def test_events_come_in_order_and_go_on_from_a_cursor(agent):
    job = agent.start("echo ready; exit 4", watch="ready", notify=True)
    watch, end = islice(agent.events(timeout=PATIENCE), 2)
    assert (watch.kind, watch.id, watch.line) == ("watch", job.id, "ready")
    assert (end.kind, end.exit_code) == ("exit", 4)
    assert list(agent.events(watch.cursor, timeout=0)) == [end]
    assert agent.wait_events(limit=1).events == [watch]


def test_now_is_the_time_of_the_call_to_events(agent):
    agent.start("exit 1", notify=True).wait()
    events = agent.events("now", timeout=0)
    agent.start("exit 2", notify=True).wait()
    assert [event.exit_code for event in events] == [2]


def test_clean_removes_what_has_finished(person):
    done = person.run("true")
    assert person.clean().removed == []
    assert [one.id for one in person.clean(ttl=0, dry_run=True).removed] == [done.id]
    person.clean(ttl=0, leftovers=True)
    assert person.list().processes == []


def test_a_fork_of_the_host_does_not_keep_ephemeral_work_alive(person):
    reading, writing = os.pipe()
    with person.agent("builder") as agent:
        brief = agent.start("sleep 300", ephemeral=True)
        if (fork := os.fork()) == 0:
            os.close(writing)
            os.read(reading, 1)
            os._exit(0)
    try:
        assert brief.wait().killed_by == "host_gone"
    finally:
        os.close(writing)
        os.close(reading)
        os.waitpid(fork, 0)


def test_a_fork_that_drops_its_handles_leaves_the_hosts_alone(person):
    session = okami.Session("cat")
    viewer = person.start("cat", interactive=True).attach()
    if (fork := os.fork()) == 0:
        del session, viewer
        os._exit(0)
    os.waitpid(fork, 0)
    with session, viewer:
        viewer.send_keys(b"still here")
        draw_until(viewer, "still here")
        session.write("me too")
        assert session.wait_for("me too", PATIENCE)


def test_a_highlight_is_clicked_and_the_screen_is_drawn(agent):
    draw = r"printf '\e[?1049;1000;1006h\e[2;3H\e[7mpick\e[m\n'"
    job = agent.start(f"stty -icanon -echo; {draw}; cat -v", interactive=True)
    (pick,) = job.wait(pattern="pick", until="exit").highlights
    assert pick == okami.Highlight(row=1, col=2, text="pick")
    job.write(click=pick, scroll=-1, cols=60, rows=5)
    job.write(click=(0, 0))
    waited = job.wait(pattern="1;1m", until="exit")
    assert waited.line == "^[[<0;3;2M^[[<0;3;2m^[[<64;3;2M^[[<0;1;1M^[[<0;1;1m"
    screen = job.screen()
    assert (screen.cols, screen.row_cells(1)[2].inverse) == (60, True)
    assert job.screenshot().startswith(b"\x89PNG")
    assert b">pick<" in job.screenshot("svg")
