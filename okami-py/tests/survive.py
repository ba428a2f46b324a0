"""Kills a host with SIGKILL, and finishes its job from another. Run it in an empty folder."""

import shutil
import signal
import subprocess
import sys

import okami

HOST = """
import okami, sys
agent = okami.Workspace(".").agent("builder")
agent.start('read; echo "$REPLY here"; exit 7', name="survivor", interactive=True, max_runtime=120)
print("started", flush=True)
sys.stdin.read()
"""

assert shutil.which("okami") is None

pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
with subprocess.Popen([sys.executable, "-c", HOST], **pipes) as host:
    assert host.stdout.readline() == b"started\n"
    host.kill()
    assert host.wait() == -signal.SIGKILL

job = okami.Workspace(".").agent("builder").process("survivor")
assert job.wait().reason == "input"
job.write("still")
ended = job.wait(ends_on_input=False)
assert (ended.exit_code, ended.output.splitlines()[-1]) == (7, "still here"), ended
