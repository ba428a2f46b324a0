"""Okami for asyncio: the same classes, with methods to await.

Each call waits on a thread of its own. Cancelling its task frees that thread and leaves the job
alone. Results and exceptions are those of `okami`.
"""

from collections.abc import AsyncIterator, Callable, Coroutine
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from . import _process, _session, _stream, _terminal, _viewer, _workspace
from ._bridge import StrPath
from ._policy import SandboxPolicy
from ._threads import in_thread

__all__ = ["Process", "Session", "Stream", "Terminal", "Viewer", "Workspace"]

_P = ParamSpec("_P")
_R = TypeVar("_R")
_S = TypeVar("_S")
_T = TypeVar("_T")


class _Face(Generic[_S]):
    sync: _S
    """The same object, with methods that block."""

    def __init__(self, sync: _S) -> None:
        self.sync = sync

    def __repr__(self) -> str:
        return f"<okami.aio face of {self.sync!r}>"


def _awaited_as(
    face: Callable[[_R], _T], method: Callable[Concatenate[_S, _P], _R]
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _T]]:
    @wraps(method, assigned=("__name__", "__qualname__", "__doc__"))
    async def call(self: _Face[_S], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return face(await in_thread(lambda: method(self.sync, *args, **kwargs)))

    return call


def _awaited(
    method: Callable[Concatenate[_S, _P], _R],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _R]]:
    return _awaited_as(lambda result: result, method)


def _streamed(
    method: Callable[Concatenate[_S, _P], _stream.Stream[_T]],
) -> Callable[Concatenate[Any, _P], "Stream[_T]"]:
    @wraps(method, assigned=("__name__", "__qualname__", "__doc__"))
    def call(self: _Face[_S], /, *args: _P.args, **kwargs: _P.kwargs) -> "Stream[_T]":
        return Stream(method(self.sync, *args, **kwargs))

    return call


class Stream(_Face[_stream.Stream[_T]], AsyncIterator[_T]):
    """Items as they come. A cancelled step loses none."""

    async def __anext__(self) -> _T:
        while self.sync._is_waiting():
            await in_thread(lambda: self.sync._fill(None))
        for item in self.sync:
            return item
        raise StopAsyncIteration


class Viewer(_Face[_viewer.Viewer]):
    """As `okami.Viewer`."""

    async def read(self, timeout: float | None = None) -> bytes | None:
        """As `okami.Viewer.read`. A cancelled read loses no bytes."""
        await in_thread(lambda: self.sync._output._fill(timeout))
        return self.sync._take()

    send_keys = _awaited(_viewer.Viewer.send_keys)
    resize = _awaited(_viewer.Viewer.resize)
    modes = _awaited(_viewer.Viewer.modes)
    restore = _awaited(_viewer.Viewer.restore)
    detach = _awaited(_viewer.Viewer.detach)

    def __aiter__(self) -> AsyncIterator[bytes]:
        return Stream(self.sync._output)

    async def __aenter__(self) -> "Viewer":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.detach()


class Process(_Face[_process.Process]):
    """As `okami.Process`."""

    @property
    def id(self) -> str:
        """Its eight hex digits."""
        return self.sync.id

    info = _awaited(_process.Process.info)
    poll = _awaited(_process.Process.poll)
    wait = _awaited(_process.Process.wait)
    log = _awaited(_process.Process.log)
    follow = _streamed(_process.Process.follow)
    write = _awaited(_process.Process.write)
    attach = _awaited_as(Viewer, _process.Process.attach)
    signal = _awaited(_process.Process.signal)
    kill = _awaited(_process.Process.kill)

    async def __aenter__(self) -> "Process":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()


class Terminal(_Face[_terminal.Terminal]):
    """As `okami.Terminal`."""

    @property
    def name(self) -> str:
        """Its name."""
        return self.sync.name

    info = _awaited(_terminal.Terminal.info)
    run = _awaited(_terminal.Terminal.run)
    wait = _awaited(_terminal.Terminal.wait)
    cancel = _awaited(_terminal.Terminal.cancel)
    write = _awaited(_terminal.Terminal.write)
    read = _awaited(_terminal.Terminal.read)
    attach = _awaited_as(Viewer, _terminal.Terminal.attach)
    share = _awaited(_terminal.Terminal.share)
    restart = _awaited(_terminal.Terminal.restart)
    close = _awaited(_terminal.Terminal.close)

    async def __aenter__(self) -> "Terminal":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Session(_Face[_session.Session]):
    """An `okami.Session` to await: `aio.Session(okami.Session(cmd))`."""

    @property
    def pid(self) -> int:
        """The child's pid."""
        return self.sync.pid

    state = _awaited(_session.Session.state)
    waiting_for_input = _awaited(_session.Session.waiting_for_input)
    wait = _awaited(_session.Session.wait)
    wait_for = _awaited(_session.Session.wait_for)
    tail = _awaited(_session.Session.tail)
    screen = _awaited(_session.Session.screen)
    write = _awaited(_session.Session.write)
    attach = _awaited_as(Viewer, _session.Session.attach)
    resize = _awaited(_session.Session.resize)
    signal = _awaited(_session.Session.signal)
    kill = _awaited(_session.Session.kill)

    async def __aenter__(self) -> "Session":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()


_Sync = _workspace.Workspace


class Workspace(_Face[_Sync]):
    """As `okami.Workspace`. Only `discover`, `agent`, `with_policy` and `events` are not awaited."""

    def __init__(self, folder: StrPath | _Sync = ".", *, keeper: StrPath | None = None) -> None:
        """Opens a folder as the human, or wraps an `okami.Workspace` as it is."""
        super().__init__(folder if isinstance(folder, _Sync) else _Sync(folder, keeper=keeper))

    @classmethod
    def discover(
        cls, folder: StrPath | None = None, *, keeper: StrPath | None = None
    ) -> "Workspace":
        """Opens the workspace that the `okami` command would."""
        return cls(_Sync.discover(folder, keeper=keeper))

    @property
    def root(self) -> Path:
        """Its folder, with links resolved."""
        return self.sync.root

    @property
    def actor(self) -> str:
        """The agent's name, or `human`."""
        return self.sync.actor

    def agent(self, name: str) -> "Workspace":
        """The same workspace, acting as that agent."""
        return Workspace(self.sync.agent(name))

    def with_policy(self, policy: SandboxPolicy) -> "Workspace":
        """The same workspace with a pinned policy."""
        return Workspace(self.sync.with_policy(policy))

    start = _awaited_as(Process, _Sync.start)
    process = _awaited_as(Process, _Sync.process)
    terminal = _awaited_as(Terminal, _Sync.terminal)
    find_terminal = _awaited_as(Terminal, _Sync.find_terminal)
    events = _streamed(_Sync.events)
    policy = _awaited(_Sync.policy)
    check = _awaited(_Sync.check)
    settings = _awaited(_Sync.settings)
    register_secret = _awaited(_Sync.register_secret)
    redact = _awaited(_Sync.redact)
    call = _awaited(_Sync.call)
    run = _awaited(_Sync.run)
    list = _awaited(_Sync.list)
    terminals = _awaited(_Sync.terminals)
    wait_events = _awaited(_Sync.wait_events)
    clean = _awaited(_Sync.clean)
    end_ephemeral = _awaited(_Sync.end_ephemeral)
    graph = _awaited(_Sync.graph)
    add_agent = _awaited(_Sync.add_agent)
    add_terminal = _awaited(_Sync.add_terminal)
    add_file = _awaited(_Sync.add_file)
    add_spec = _awaited(_Sync.add_spec)
    remove_node = _awaited(_Sync.remove_node)
    connect = _awaited(_Sync.connect)
    disconnect = _awaited(_Sync.disconnect)
    add_schedule = _awaited(_Sync.add_schedule)
    schedules = _awaited(_Sync.schedules)
    resume_schedule = _awaited(_Sync.resume_schedule)
    pause_schedule = _awaited(_Sync.pause_schedule)
    remove_schedule = _awaited(_Sync.remove_schedule)
    run_schedule = _awaited(_Sync.run_schedule)
    schedule_history = _awaited(_Sync.schedule_history)

    async def __aenter__(self) -> "Workspace":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.sync.end_ephemeral()
