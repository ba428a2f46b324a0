"""A command's end as a model reads it: the output, and a note for whatever is not the default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import Disconnected, Error, Executed, aio

REFUSED = 126
"""The exit code of a command that was not started. A shell gives it for one that it cannot run."""

MAX_BYTES = 10 * 1024 * 1024
"""The most that is kept of each stream, unless a framework has a limit of its own."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a command ended, or why it did not start."""

    stdout: str = ""
    stderr: str = ""
    """The command's own, and then Okami's notes."""
    exit_code: int | None
    timed_out: bool = False
    is_cut: bool = False
    was_confined: bool = False
    """It failed, and confinement may be the cause."""
    error: Error | None = None
    """Why it did not start."""

    @property
    def output(self) -> str:
        """Both streams, for a framework that takes one text."""
        return join(self.stdout, self.stderr)


def join(first: str, second: str) -> str:
    """Two texts, the second on a line of its own."""
    return first + ("\n" if first and second and not first.endswith("\n") else "") + second


def note(text: object) -> str:
    """A line of Okami's own among a command's output."""
    return f"okami: {text}\n"


def refused(error: Error) -> Outcome:
    """A refusal as a failed command. An exception would end most frameworks' runs."""
    if isinstance(error, Disconnected):
        return Outcome(stderr=note(error), exit_code=None)
    return Outcome(stderr=note(f"not run: {error}"), exit_code=REFUSED, error=error)


def ended(done: Executed, timeout: float | None) -> Outcome:
    """The outcome of a command that was started."""
    omitted = {"stdout": done.stdout_omitted, "stderr": done.stderr_omitted}
    notes = [f"{n} bytes are cut from the middle of {name}" for name, n in omitted.items() if n]
    if done.timed_out:
        notes.append(f"timed out after {timeout:g} s, and was killed")
    elif done.exit_code is None:
        notes.append(f"process {done.id} was lost, so its exit code is unknown")
    if done.hint:
        notes.append(done.hint)
    return Outcome(
        stdout=done.stdout.decode(errors="replace"),
        stderr=join(done.stderr.decode(errors="replace"), "".join(map(note, notes))),
        exit_code=done.exit_code,
        timed_out=done.timed_out,
        is_cut=any(omitted.values()),
        was_confined=done.hint is not None,
    )


async def run(
    workspace: aio.Workspace,
    command: str | Sequence[str],
    *,
    stdin: bytes | None = None,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    max_bytes: int = MAX_BYTES,
) -> Outcome:
    """Runs a command to its end. A refusal is an outcome too."""
    try:
        done = await workspace.exec(
            command, stdin=stdin, cwd=cwd, env=env, timeout=timeout, max_bytes=max_bytes
        )
    except Error as error:
        return refused(error)
    return ended(done, timeout)
