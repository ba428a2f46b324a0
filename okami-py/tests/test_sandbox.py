import json
import sys

import pytest

import okami


def test_a_refusal_names_its_rule_and_path(agent):
    with pytest.raises(okami.PolicyDenied) as refusal:
        agent.start("cat .env")
    assert (refusal.value.code, refusal.value.rule) == ("policy_denied", "env_file")
    assert refusal.value.path.endswith(".env")
    assert refusal.value.to_dict().keys() == {"code", "message", "rule", "path"}
    assert agent.list().processes == []


def test_a_pinned_policy_holds_for_its_own_handle(person):
    policy = okami.SandboxPolicy(protect=("*.db",), allow=(".env",))
    pinned = person.with_policy(policy)
    assert pinned.policy() == policy
    for judge in (pinned.check, policy.check):
        judge("cat .env")
        with pytest.raises(okami.PolicyDenied):
            judge("cat ./users.db")
    person.check("cat ./users.db")


def test_a_read_only_policy_still_gives_an_open_terminal(person):
    person.terminal("main")
    agent = person.with_policy(okami.SandboxPolicy("read-only")).agent("reader")
    assert agent.terminal("main").read().state == "running"
    with pytest.raises(okami.PolicyDenied):
        agent.terminal("other")


def test_a_registered_secret_is_hidden(person, agent):
    person.register_secret("made-up-value")
    done = agent.run("echo made-up-$(echo value)")
    assert (done.output, done.redactions) == ("[redacted]", 1)
    assert agent.redact("a made-up-value") == "a [redacted]"


def test_settings_are_read_anew(person):
    file = person.root / "okami.yaml"
    file.write_text("sandbox: {mode: yolo}\nretention: {processes: {ttl_hours: 2}}")
    assert person.settings().untrusted == person.trust_settings() == ["mode: normal → yolo"]
    settings = person.settings()
    assert (settings.sandbox.mode, settings.ttl, settings.files) == ("yolo", 7200, [file])
    file.write_text("sandbox: {mode: wild}")
    with pytest.raises(okami.InvalidConfig):
        person.settings()


def test_the_default_names_no_backend_and_confines_only_agents(person, agent):
    policy = okami.SandboxPolicy()
    assert (policy.backend, policy.network, person.policy()) == (None, None, policy)
    assert (agent.run("true").backend, person.run("true").backend) == ("confined", "local")
    assert person.with_policy(policy).agent("a").run("true").backend == "confined"


def test_a_host_decides_on_an_escalation(person, agent):
    with pytest.raises(okami.ApprovalRequired) as asked:
        agent.run("true", escalate=True, reason="to see")
    [waiting] = person.approvals()
    assert (waiting.id, waiting.cmd, waiting.reason) == (asked.value.approval, "true", "to see")
    with pytest.raises(okami.NotOwner):
        agent.approve(waiting.id)
    person.approve(waiting.id)
    [event] = agent.wait_events().events
    assert (event.kind, event.approval, event.outcome) == ("approval", waiting.id, "approved")
    assert agent.run("true", escalate=True).backend == "local"


def test_discover_inside_a_job_is_its_agent(agent):
    code = "import json, okami; w = okami.Workspace.discover(); print(json.dumps(w.actor))"
    assert json.loads(agent.run([sys.executable, "-c", code]).output) == "builder"
    assert okami.Workspace.discover().actor == "human"
