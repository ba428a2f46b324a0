"""Calling the native module, and blocking until it answers."""

from collections.abc import Iterator
from json import JSONDecoder
from threading import get_ident, main_thread
from types import UnionType
from typing import Any, TypeVar, cast

from ._decode import decode
from ._errors import from_json
from ._native import Failure, Handle, take_logs

T = TypeVar("T")
W = TypeVar("W", bound="Wrapper")

LIBRARY = Handle()

_parse = JSONDecoder().raw_decode


def call(handle: Handle, operation: str, arguments: dict[str, object], data: bytes = b"") -> Any:
    """Runs one of the library's operations."""
    try:
        reply = handle.call(operation, arguments, data, get_ident() == main_thread().ident)
    except Failure as failure:
        # Its traceback holds this frame, and that cycle would keep the handle alive.
        reply = failure.with_traceback(None)
    return finish(reply)


def finish(reply: object) -> Any:
    """Reads or raises what a call gave, and passes on what the library has logged."""
    for level, message in take_logs():
        _log(level, message)
    if type(reply) is str:
        return _parse(reply)[0]
    if type(reply) is dict:
        # The fields that hold bytes, with the JSON of the others.
        return _parse(reply.pop(""))[0] | reply
    if isinstance(reply, Exception):
        raise from_json(reply.args[0]) if isinstance(reply, Failure) else reply from None
    return reply


def _log(level: int, message: str) -> None:
    # Most programs never need it, and it is slow to import.
    import logging

    logger = logging.getLogger("okami")
    # With no handler, `logging` would print a warning itself.
    if logger.hasHandlers():
        logger.log(level, message)


class Wrapper:
    """A typed face on one of the library's objects."""

    _handle: Handle


def wrap(kind: type[W], handle: Handle) -> W:
    """Puts a face on a handle that exists already."""
    wrapper = kind.__new__(kind)
    wrapper._handle = handle
    return wrapper


def wrap_optional(kind: type[W], handle: Handle | None) -> W | None:
    """The same, if there is one."""
    return None if handle is None else wrap(kind, handle)


class Stream(Iterator[T]):
    """Items as they come. After Ctrl-C or a cancelled task it goes on where it was.

    The end of a `with` block closes it.
    """

    def __init__(self, kind: type[T] | UnionType, handle: Handle) -> None:
        self._kind = cast("type[T]", kind)
        self._handle = handle

    def __next__(self) -> T:
        item = call(self._handle, "next", {})
        if item is None:
            raise StopIteration
        return decode(self._kind, item)

    def close(self) -> None:
        """Ends it. That kills the command of `exec_stream`, if it still runs."""
        call(self._handle, "close", {})

    def __enter__(self) -> "Stream[T]":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
