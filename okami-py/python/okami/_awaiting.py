"""Calling the native module from asyncio, with no thread for each call."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary, ref

from . import _bridge
from ._decode import decode
from ._native import Calls, Failure, Handle

S = TypeVar("S")
T = TypeVar("T")


class _LoopCalls:
    """The calls of one event loop. Only that loop keeps it, so it ends when the loop closes."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.calls = Calls()
        self.futures: dict[int, asyncio.Future[object]] = {}
        loop.add_reader(self.calls.fileno(), self._deliver)

    def _deliver(self) -> None:
        for number, reply in self.calls.take():
            future = self.futures.pop(number, None)
            if future is not None and not future.done():
                future.set_result(reply)


_OF_LOOP: WeakKeyDictionary[asyncio.AbstractEventLoop, ref[_LoopCalls]] = WeakKeyDictionary()


def _calls_of(loop: asyncio.AbstractEventLoop) -> _LoopCalls:
    calls = _OF_LOOP[loop]() if loop in _OF_LOOP else None
    if calls is None:
        calls = _LoopCalls(loop)
        _OF_LOOP[loop] = ref(calls)
    return calls


async def call(
    handle: Handle, operation: str, arguments: dict[str, object], data: bytes = b""
) -> Any:
    """Runs one of the library's operations. Cancelling its task cancels the call."""
    loop = asyncio.get_running_loop()
    try:
        own = _calls_of(loop)
        number = own.calls.submit(handle, operation, arguments, data)
    except Failure as failure:
        return _bridge.finish(failure)
    future = own.futures[number] = loop.create_future()
    try:
        return _bridge.finish(await future)
    finally:
        if own.futures.pop(number, None) is not None:
            own.calls.cancel(number)


class Face(Generic[S]):
    """An object with methods to await."""

    sync: S
    """The same object, with methods that block."""

    def __init__(self, sync: S) -> None:
        self.sync = sync

    def __repr__(self) -> str:
        return f"<okami.aio face of {self.sync!r}>"


class Stream(Face[_bridge.Stream[T]], AsyncIterator[T]):
    """Items as they come. A cancelled step loses none."""

    async def __anext__(self) -> T:
        while True:
            item, has_ended = await self._step(None)
            if item is not None:
                return item
            if has_ended:
                raise StopAsyncIteration

    def close(self) -> None:
        """As `okami.Stream.close`, which does not wait."""
        self.sync.close()

    async def __aenter__(self) -> "Stream[T]":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def _step(self, timeout: float | None) -> tuple[T | None, bool]:
        """An item if one comes in time, and whether the stream has ended."""
        handle = self.sync._handle
        # The wait takes nothing, since its task may be cancelled as it ends.
        await call(handle, "fill", {"timeout": timeout})
        item = _bridge.call(handle, "take", {})
        if item is None:
            return None, _bridge.call(handle, "has_ended", {})
        return decode(self.sync._kind, item), False
