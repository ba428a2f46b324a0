import json
import random
import re
import secrets
import subprocess
import sys

import pytest
from cluster import (
    NAMESPACE,
    REPOSITORY,
    TIMEOUT,
    address,
    attempt,
    cut,
    in_pod,
    run,
    start_pod,
    until,
)

import okami

BYTES = bytes(range(256)) + b"\r\n\n\r" + random.Random(1).randbytes(3_000_000)


def okami_in(pod, *words, stdin=b""):
    return run("okami", "-w", address(pod), *words, stdin=stdin)


def refusal(pod):
    """The error of a listing, which must fail."""
    ran = attempt("okami", "-w", address(pod), "ps")
    assert (ran.returncode, ran.stdout) == (1, b"")
    return ran.stderr.decode()


@pytest.fixture
def log_in(tmp_path, monkeypatch):
    """Makes every later kubectl present a token, in place of the administrator's certificate."""

    def with_token(token):
        config = json.loads(run("kubectl", "config", "view", "--raw", "--output=json"))
        config["users"][0]["user"] = {"token": token}
        (tmp_path / "config").write_text(json.dumps(config))
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))

    return with_token


def first_block(language):
    manual = (REPOSITORY / "docs/kubernetes.md").read_text()
    return re.search(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)[1]


def new_account(name):
    run("kubectl", "create", "serviceaccount", name)
    return run("kubectl", "create", "token", name).decode().strip()


def test_a_job_outlives_its_connection_and_is_killed_over_another(pod):
    okami_in(pod, "process", "start", "--name=server", "--", "hostname; exec sleep 600")
    assert okami_in(pod, "process", "wait", "server", f"--pattern={pod}") == f"{pod}\n".encode()
    assert re.search(rb"server +human +running", okami_in(pod, "ps"))
    assert b"sleep 600\n" in in_pod(pod, "ps")
    okami_in(pod, "process", "kill", "server")
    assert b"sleep 600\n" not in in_pod(pod, "ps")


def test_exec_passes_exact_bytes_and_the_exit_code(pod):
    line = r"cat; printf 'e\r\n\377' >&2; exit 7"
    ran = attempt("okami", "-w", address(pod), "exec", "--stdin=-", "--", line, stdin=BYTES)
    assert (ran.returncode, ran.stderr) == (7, b"e\r\n\xff")
    assert ran.stdout == BYTES


def test_files_are_written_and_read_exactly(pod):
    okami_in(pod, "file", "write", "new/data", stdin=BYTES)
    assert in_pod(pod, "cat /work/new/data") == BYTES
    assert okami_in(pod, "file", "read", "new/data") == BYTES


def test_a_terminal_keeps_its_state_between_connections(pod):
    okami_in(pod, "terminal", "open", "main", "-d")
    okami_in(pod, "terminal", "run", "main", "--", "cd /tmp; answer=42")
    with okami.Workspace.remote(address(pod)) as person, person.find_terminal("main") as terminal:
        ran = terminal.run("echo $PWD $answer; test -t 0 && (exit 3)")
        assert (ran.exit_code, ran.output) == (3, "/tmp 42")


def test_an_agent_is_confined_and_redacted_in_the_pod(pod):
    secret = secrets.token_hex(16)
    in_pod(pod, f"echo API_TOKEN={secret} >/work/.env")
    with okami.Workspace.remote(address(pod)) as person:
        agent = person.agent("builder")
        with pytest.raises(okami.PolicyDenied):
            agent.exec("cat .env")
        assert agent.exec(["cat"], stdin=f"{secret}\n".encode()).stdout == b"[redacted]\n"
        assert b"Permission denied" in agent.exec("echo >/etc/made-up").stderr


def test_a_command_runs_once_and_its_output_is_whole_when_kubectl_is_killed(pod, tmp_path):
    """Each part waits for a file, so each cut comes while the command runs."""
    parts, lines = range(4), 100_000
    line = "echo started >>starts; " + "".join(
        f"seq {part * lines} {(part + 1) * lines - 1}; until [ -e go{part} ]; do sleep 0.05; done; "
        for part in parts
    )
    printed = [b"".join(b"%d\n" % (part * lines + n) for n in range(lines)) for part in parts]
    command = ["okami", "-w", address(pod), "exec", "--", line + "exit 5"]
    output = tmp_path / "output"
    with output.open("wb") as file, subprocess.Popen(command, stdout=file) as host:
        try:
            for part in parts:
                earlier = sum(map(len, printed[:part]))
                until(lambda earlier=earlier: output.stat().st_size > earlier)
                cut(host)
                in_pod(pod, f"touch /work/go{part}")
            assert host.wait(TIMEOUT) == 5
        finally:
            host.kill()
    assert output.read_bytes() == b"".join(printed)
    assert in_pod(pod, "cat /work/starts") == b"started\n"


def test_a_named_container_with_no_privileges_and_a_read_only_root_works():
    restricted = {
        "runAsUser": 1234,
        "readOnlyRootFilesystem": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    start_pod("pair", {}, {"name": "second", "securityContext": restricted})
    okami.install(address("pair:second"))
    ran = okami.Workspace.remote(address("pair:second")).agent("builder").exec("id -u")
    assert (ran.stdout, ran.backend) == (b"1234\n", "confined")


def test_a_missing_pod_is_named():
    assert 'pods "absent" not found' in refusal("absent")


def test_a_pod_without_okami_says_how_to_install_it():
    assert "okami install" in refusal(start_pod("bare"))


def test_a_token_that_the_cluster_does_not_know_is_reported(pod, log_in):
    log_in(secrets.token_hex(16))
    assert "You must be logged in" in refusal(pod)


def test_an_account_with_no_role_is_told_what_it_lacks(pod, log_in):
    log_in(new_account("stranger"))
    assert re.search("stranger.* cannot get resource", refusal(pod))


def test_the_role_in_the_manual_is_enough(log_in):
    pod, token = start_pod("granted"), new_account("driver")
    run("kubectl", "create", "--filename=-", stdin=first_block("yaml").encode())
    account = f"--serviceaccount={NAMESPACE}:driver"
    run("kubectl", "create", "rolebinding", "driver", "--role=okami", account)
    log_in(token)
    until(lambda: attempt("kubectl", "auth", "can-i", "get", "pods").returncode == 0)
    run("okami", "install", address(pod))
    assert okami_in(pod, "exec", "--", "hostname") == b"granted\n"


def test_the_example_gathers_a_result_from_each_pod_and_completes_its_job():
    driver = REPOSITORY / "examples/kubernetes/drive_job.py"
    *results, last = run(sys.executable, driver, NAMESPACE).decode().splitlines()
    assert results == [f"task {index}: {index * index}" for index in range(12)]
    job = json.loads(run("kubectl", "get", last.split()[0], "--output=json"))
    assert job["status"]["completedIndexes"] == "0-11"


def test_the_first_example_in_the_manual_runs():
    assert run("bash", "-ec", first_block("sh")).endswith(b"\nbox\n")
