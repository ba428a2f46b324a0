"""The person's side of a terminal."""

from collections.abc import Iterator
from functools import partial

from ._bridge import Wrapper, wrap
from ._screen import Modes, as_bytes
from ._stream import Stream


class Viewer(Wrapper):
    """Output to draw, and a way to send the person's keys.

    Iterate over it for the output. One thread can read while another sends. It detaches at the end
    of a `with` block, or when it is collected.
    """

    _output: Stream[bytes]

    def read(self, timeout: float | None = None) -> bytes | None:
        """Bytes to draw: empty at the timeout, and `None` once the process has ended or it detached.

        The first bytes repaint the whole screen, and so do the next after falling far behind.
        """
        self._output._fill(timeout)
        return self._take()

    def _take(self) -> bytes | None:
        return b"" if self._output._is_waiting() else next(self._output, None)

    def send_keys(self, keys: bytes) -> None:
        """Sends what the person's terminal sent: keys, mouse and paste."""
        self._call("send_keys", keys=list(as_bytes(keys, "send_keys")))

    def resize(self, cols: int, rows: int) -> None:
        """Says that the person's terminal has this size now. A repaint follows."""
        self._call("resize", cols=cols, rows=rows)

    def modes(self) -> Modes:
        """The modes that the output read so far has set."""
        return self._get(Modes, "modes")

    def restore(self) -> bytes:
        """Bytes that undo those modes, and put the cursor on a fresh line."""
        return self._get(bytes, "restore")

    def detach(self) -> None:
        """Detaches, which ends a `read` under way. The process goes on."""
        self._call("detach")

    def __iter__(self) -> Iterator[bytes]:
        return self._output

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()


class Attachable(Wrapper):
    """Something with a terminal that a person can look at."""

    def attach(self, cols: int = 120, rows: int = 40, *, read_only: bool = False) -> Viewer:
        """Attaches a viewer of this size. A read-only one sends no keys and changes no size."""
        viewer = self._open(Viewer, "attach", cols=cols, rows=rows, read_only=read_only)
        # A second face, since a cycle would keep a dropped viewer attached.
        viewer._output = Stream(partial(_read, wrap(Wrapper, viewer._handle)))
        return viewer


def _read(viewer: Wrapper, timeout: float | None) -> list[bytes] | None:
    data: bytes | None = viewer._call("read", timeout=timeout)
    if data is None:
        return None
    return [data] if data else []
