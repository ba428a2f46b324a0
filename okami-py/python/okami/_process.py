"""One command in the background."""

from collections.abc import Sequence
from signal import Signals

from ._bridge import Wrapper
from ._results import Followed, LogPage, Output, ProcessInfo, Waited, Written
from ._stream import Stream
from ._viewer import Attachable


def signal_name(signal: str | Signals) -> str:
    """The library takes signals by name."""
    return signal.name if isinstance(signal, Signals) else signal


class Process(Attachable):
    """A process, from `Workspace.start` or `Workspace.process`.

    Dropping it leaves the process be. The end of a `with` block kills it. Every `max_chars` is a
    cap on text, 16,000 by default.
    """

    @property
    def id(self) -> str:
        """Its eight hex digits."""
        return self._get(str, "id")

    def info(self) -> ProcessInfo:
        """The process as it is now."""
        return self._get(ProcessInfo, "info")

    def poll(self, *, since: int | None = None, max_chars: int | None = None) -> Output:
        """Its state and its last 20 lines, or those from line `since` on, without waiting."""
        return self._get(Output, "poll", since=since, max_chars=max_chars)

    def wait(
        self,
        timeout: float | None = 30,
        *,
        pattern: str | None = None,
        since: int | None = None,
        ends_on_input: bool = True,
        max_chars: int | None = None,
    ) -> Waited:
        """Blocks until it ends, a line matches, it waits for input, or the time runs out.

        `pattern` is sought from line `since` on, or else in what came after the last write. A
        timeout is no error: see `reason`.
        """
        return self._get(
            Waited,
            "wait",
            timeout=timeout,
            pattern=pattern,
            since=since,
            ends_on_input=ends_on_input,
            max_chars=max_chars,
        )

    def log(
        self,
        offset: int = 0,
        limit: int = 200,
        *,
        grep: str | None = None,
        column: int = 0,
        max_chars: int | None = None,
    ) -> LogPage:
        """A page of output. A negative `offset` counts from the end; `column` pages a long line."""
        page = {"offset": offset, "limit": limit, "grep": grep, "column": column}
        return self._get(LogPage, "log", max_chars=max_chars, **page)

    def follow(self, lines: int = 20, *, so_far: bool = False) -> Stream[Followed]:
        """Its last lines, whole, and then new ones until it ends. `so_far` waits for none."""
        follow = self._open(Wrapper, "follow", lines=lines, so_far=so_far)
        return Stream(lambda _: [step] if (step := follow._get(Followed, "next")) else None)

    def write(
        self,
        data: str | None = None,
        *,
        submit: bool = True,
        keys: Sequence[str] = (),
        eof: bool = False,
    ) -> Written:
        """Types `data`, Enter if `submit`, then keys such as `C-c` or `Up`, then end of file."""
        return self._get(Written, "write", data=data, submit=submit, keys=keys, eof=eof)

    def signal(self, signal: str | Signals = "TERM") -> ProcessInfo:
        """Signals its process group or, on a terminal, the foreground group."""
        return self._get(ProcessInfo, "signal", signal=signal_name(signal))

    def kill(self, grace: float = 5) -> ProcessInfo:
        """Sends its whole tree TERM, then KILL after `grace`, and returns once all have gone."""
        return self._get(ProcessInfo, "kill", grace=grace)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def __repr__(self) -> str:
        return f"<okami.Process {self.id}>"
