"""Calling the native module."""

import json
import math
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ._decode import decode
from ._errors import InvalidArgument
from ._native import Flag, Handle

T = TypeVar("T")
W = TypeVar("W", bound="Wrapper")

StrPath = str | os.PathLike[str]
Command = str | Sequence[StrPath]
"""A shell line, or a list of arguments that are kept word for word."""


class _Thread(threading.local):
    cancel: Flag | None = None


this_thread = _Thread()


class Wrapper:
    """A typed face on one of the library's objects."""

    _handle: Handle

    def _call(self, operation: str, /, **arguments: object) -> Any:
        # JSON has no such numbers. As text they reach the check that names the argument.
        for name, value in arguments.items():
            if isinstance(value, float) and not math.isfinite(value):
                arguments[name] = str(value)
        try:
            text = json.dumps(arguments, default=_plain, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InvalidArgument(f"{operation} cannot take these arguments: {error}") from None
        is_main = threading.get_ident() == threading.main_thread().ident
        reply = self._handle.call(operation, text, this_thread.cancel, is_main)
        return json.loads(reply) if isinstance(reply, str) else reply

    def _get(self, kind: type[T], operation: str, /, **arguments: object) -> T:
        return decode(kind, self._call(operation, **arguments))

    def _open(self, kind: type[W], operation: str, /, **arguments: object) -> W:
        return wrap(kind, self._call(operation, **arguments))


def wrap(kind: type[W], handle: Handle) -> W:
    """Puts a face on a handle that exists already."""
    wrapper = kind.__new__(kind)
    wrapper._handle = handle
    return wrapper


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    raise TypeError(f"one is of type {type(value).__name__}, and not text, a number or a path")


library = wrap(Wrapper, Handle())
