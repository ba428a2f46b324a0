"""The node that scripts/kubernetes-node runs, and the commands that reach it."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
NAMESPACE = "default"
TIMEOUT = 120


def attempt(*command, stdin=b""):
    return subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT, check=False)


def run(*command, stdin=b""):
    ran = attempt(*command, stdin=stdin)
    assert ran.returncode == 0, ran.stderr.decode(errors="replace")
    return ran.stdout


def address(pod):
    return f"kubernetes://{NAMESPACE}/{pod}/work"


def start_pod(name, *containers):
    """A busybox pod with volumes at `/work` and `/tmp`, once it runs."""
    folders = ["work", "tmp"]
    mounts = [{"name": folder, "mountPath": f"/{folder}"} for folder in folders]
    usual = {"name": "main", "image": "busybox:stable", "volumeMounts": mounts}
    spec = {
        "containers": [usual | container for container in containers or [{}]],
        "volumes": [{"name": folder, "emptyDir": {}} for folder in folders],
    }
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
    run("kubectl", "create", "--filename=-", stdin=json.dumps(pod).encode())
    run("kubectl", "wait", "--for=condition=Ready", f"--timeout={TIMEOUT}s", f"pod/{name}")
    return name


def in_pod(pod, line):
    """What a shell line prints there, without Okami."""
    return run("kubectl", "exec", pod, "--", "sh", "-c", line)


def until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def cut(host):
    """Kills the kubectl of a process that this test has started."""
    lists = Path(f"/proc/{host.pid}/task").glob("*/children")
    children = (int(pid) for each in lists for pid in each.read_text().split())
    (kubectl,) = (pid for pid in children if Path(f"/proc/{pid}/comm").read_text() == "kubectl\n")
    os.kill(kubectl, signal.SIGKILL)
