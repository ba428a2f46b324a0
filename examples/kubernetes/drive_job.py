"""Runs a task in each pod of a Kubernetes Job: `python drive_job.py NAMESPACE`."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, create_subprocess_exec
from pathlib import Path

from okami import aio

MANIFEST = Path(__file__).with_name("job.yaml")
INDEX = r"{.metadata.annotations.batch\.kubernetes\.io/job-completion-index}"


async def task(agent: aio.Workspace, index: int) -> str:
    """The work of one pod. An evaluation would give `agent.toolbox()` to a model here."""
    await agent.write_file("square.sh", b"echo $(($1 * $1))\n")
    ran = await agent.exec(["sh", "square.sh", str(index)], timeout=60)
    if ran.exit_code != 0:
        raise RuntimeError(f"task {index} failed: {ran.stderr!r}")
    return ran.stdout.decode().strip()


async def run(*command: str) -> bytes:
    process = await create_subprocess_exec(*command, stdout=PIPE)
    output, _ = await process.communicate()
    if process.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} exited with {process.returncode}")
    return output


class Job:
    """A Job that has been created, with the name of each pod once it runs."""

    def __init__(self, namespace: str, name: str, size: int) -> None:
        self.namespace, self.name = namespace, name
        self.kubectl = ("kubectl", "--namespace", namespace)
        self.pods = [asyncio.Future[str]() for _ in range(size)]

    async def watch(self) -> None:
        """Names the pods as they start, until all have."""
        watcher = await create_subprocess_exec(
            *self.kubectl,
            *("get", "pods", "--watch", f"--selector=job-name={self.name}"),
            "--field-selector=status.phase=Running",
            f'--output=jsonpath={INDEX} {{.metadata.name}}{{"\\n"}}',
            stdout=PIPE,
        )
        assert watcher.stdout is not None
        try:
            async for line in watcher.stdout:
                index, name = line.decode().split()
                if not self.pods[int(index)].done():
                    self.pods[int(index)].set_result(name)
                if all(pod.done() for pod in self.pods):
                    return
            raise RuntimeError("kubectl has stopped watching the pods")
        finally:
            if watcher.returncode is None:
                watcher.terminate()
            await watcher.wait()

    async def drive(self, index: int) -> str:
        """Runs the task in a pod, and lets the pod end, which makes room for the next."""
        pod = await self.pods[index]
        address = f"kubernetes://{self.namespace}/{pod}/work"
        await aio.install(address)
        workspace = await aio.Workspace.remote(address)
        result = await task(workspace.agent("builder"), index)
        # The pod may end before this is answered, so only the Job's state tells of success.
        touch = ("exec", pod, "--", "touch", "/tmp/done")
        release = await create_subprocess_exec(*self.kubectl, *touch, stderr=DEVNULL)
        await release.wait()
        return result

    async def results(self) -> list[str]:
        results = asyncio.gather(*map(self.drive, range(len(self.pods))))
        await asyncio.gather(self.watch(), results)
        complete = ("--for=condition=Complete", "--timeout=2m")
        await run(*self.kubectl, "wait", f"job/{self.name}", *complete)
        return results.result()


async def main(namespace: str) -> None:
    create = ("create", f"--filename={MANIFEST}", "--output=json")
    created = json.loads(await run("kubectl", "--namespace", namespace, *create))
    job = Job(namespace, created["metadata"]["name"], created["spec"]["completions"])
    try:
        deadline = created["spec"]["activeDeadlineSeconds"]
        results = await asyncio.wait_for(job.results(), deadline)
    except BaseException:
        await run(*job.kubectl, "delete", f"job/{job.name}")
        raise
    for index, result in enumerate(results):
        print(f"task {index}: {result}")
    print(f"job/{job.name} is complete")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
