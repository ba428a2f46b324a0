"""Containers on the private engine that `benches/remote/run` starts."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@contextmanager
def containers(count: int, *options: str) -> Iterator[list[str]]:
    """Idle containers of busybox and bash, with the folder `/work`, by their ids."""
    image = f"{os.environ['OKAMI_TEST_IMAGE']}:bash"
    run = ("docker", "run", "--detach", "--init", "--workdir=/work", *options)
    started: list[str] = []
    try:
        for _ in range(count):
            started.append(output(*run, image, "sleep", "86400")[:12])
        yield started
    finally:
        if started:
            output("docker", "rm", "--force", *started)


def address(container: str) -> str:
    return f"docker://{container}/work"
