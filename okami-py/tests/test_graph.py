import pytest

import okami
from support import eventually


def test_a_reviewer_reads_a_terminal_that_a_stranger_cannot_reach(person):
    person.terminal("main").run("echo built")
    person.add_agent("reviewer")
    person.connect("reviewer", "main", guardrail="terminal_read_only")
    terminal = person.agent("reviewer").terminal("main")
    assert "built" in terminal.read().text
    with pytest.raises(okami.ReadOnly):
        terminal.run("true")
    with pytest.raises(okami.Unreachable):
        person.agent("stranger").terminal("main")
    person.disconnect("reviewer", "main")
    with pytest.raises(okami.Unreachable):
        terminal.read()


def test_a_connection_says_what_else_it_gives_and_a_node_keeps_its_place(person):
    person.add_agent("reviewer")
    person.add_terminal("db")
    person.add_terminal("prod")
    person.add_file("folder", ".")
    person.connect("db", "folder")
    person.connect("prod", "folder")
    (gain,) = person.connect("reviewer", "db", guardrail="terminal_read_only").gains
    assert (gain.agent, gain.terminals) == ("reviewer", ["prod"])
    assert [one.read_only for one in person.permissions("reviewer").terminals] == [True, False]
    person.place("db", x=-20, y=0, width=600, height=400)
    assert person.layout()["db"].x == -20


def test_a_connected_file_is_a_variable_and_a_typed_node(person):
    plan = person.root / "plan.md"
    plan.touch()
    person.add_terminal("main")
    person.add_spec("plan", plan)
    person.add_file("spare", ".")
    person.remove_node("spare")
    person.connect("main", "plan", env="THE_PLAN")
    assert person.terminal("main").info().variables == {"THE_PLAN": str(plan)}
    graph = person.graph()
    assert [(node.kind, node.path) for node in graph.nodes] == [("terminal", None), ("spec", plan)]
    assert graph.connections[0].env == "THE_PLAN"
    assert "plan" in graph.text
    assert graph.mermaid.startswith("flowchart")


def test_a_schedule_runs_pauses_and_goes(person):
    person.terminal("main")
    added = person.add_schedule("tests", "main", "false", every=3600)
    assert (added.paused, added.every, added.next_due) == (True, 3600, None)
    assert person.resume_schedule("tests").next_due.tzinfo
    assert person.run_schedule("tests").manual
    eventually(lambda: person.schedule_history("tests")[-1].outcome == "failed")
    paused = person.pause_schedule("tests")
    assert paused == person.graph().nodes[-1].schedule
    assert [one.last_run.exit_code for one in person.schedules()] == [1]
    (entry,) = person.history(since=3600, failed=True).entries
    assert (entry.owner, entry.where, entry.outcome) == ("schedule:tests", "main", "failed")
    assert entry.at.tzinfo and entry.duration >= 0
    person.remove_schedule("tests")
    assert person.schedules() == []


def test_a_schedule_has_exactly_one_timing(person):
    person.add_terminal("main")
    assert person.add_schedule("a", "main", "true", cron="@daily", tz="Asia/Tokyo").cron == "@daily"
    for timing in ({}, {"cron": "@daily", "every": 5}, {"every": 5, "tz": "UTC"}):
        with pytest.raises(okami.InvalidArgument, match="either cron"):
            person.add_schedule("b", "main", "true", **timing)


def test_a_schedule_prompts_an_agent_that_follows_its_events(person, agent):
    person.add_prompt("triage", "builder", "Look at the failures", every=1)
    person.resume_schedule("triage")
    event = next(agent.events())
    assert (event.kind, event.text) == ("prompt", "Look at the failures")
