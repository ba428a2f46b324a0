"""One child inside the host, with no files and no keeper."""

from collections.abc import Mapping, Sequence
from signal import Signals

from ._bridge import Command, StrPath, library, wrap
from ._process import signal_name
from ._results import State
from ._screen import Screen
from ._viewer import Attachable


class Session(Attachable):
    """A child on a terminal or pipes. No policy judges it, and nothing in it is redacted.

    It is killed, with its descendants, at the end of a `with` block or when it is collected.
    """

    def __init__(
        self,
        cmd: Command,
        *,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        cols: int = 120,
        rows: int = 40,
        pipes: bool = False,
    ) -> None:
        """Starts a command. With `pipes` it has no terminal, and its input is empty."""
        self._handle = library._call(
            "session", cmd=cmd, cwd=cwd, env=env, cols=cols, rows=rows, pipes=pipes
        )

    @property
    def pid(self) -> int:
        """The child's pid, which is also that of its process group."""
        return self._get(int, "pid")

    def state(self) -> State:
        """Its state now."""
        return self._get(State, "state")

    def waiting_for_input(self) -> bool | None:
        """Whether it is blocked on its terminal, if the kernel gives evidence either way."""
        return self._get(bool, "waiting_for_input")

    def wait(self, timeout: float | None = 30) -> State:
        """Waits for it to end, and returns its state then or at the timeout."""
        return self._get(State, "wait", timeout=timeout)

    def wait_for(self, pattern: str, timeout: float | None = 30) -> str | None:
        """The first line since the last write that matches; `None` if it ends or time runs out."""
        return self._get(str, "wait_for", pattern=pattern, timeout=timeout)

    def tail(self, lines: int = 50) -> str:
        """The last lines of output, as plain text."""
        return self._get(str, "tail", lines=lines)

    def screen(self) -> Screen | None:
        """A copy of its screen, less history; `None` on pipes."""
        handle = self._call("screen")
        return None if handle is None else wrap(Screen, handle)

    def write(
        self,
        data: str | None = None,
        *,
        submit: bool = True,
        keys: Sequence[str] = (),
        eof: bool = False,
    ) -> None:
        """Types at it, as `Process.write` does."""
        self._call("write", data=data, submit=submit, keys=keys, eof=eof)

    def resize(self, cols: int, rows: int) -> None:
        """Changes the size of its terminal."""
        self._call("resize", cols=cols, rows=rows)

    def signal(self, signal: str | Signals = "TERM") -> None:
        """Signals its process group or, on a terminal, the foreground group."""
        self._call("signal", signal=signal_name(signal))

    def kill(self, grace: float = 5) -> State:
        """Sends its whole tree TERM, then KILL after `grace`, and returns once all have gone."""
        return self._get(State, "kill", grace=grace)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
