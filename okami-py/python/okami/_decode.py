"""Turning the library's JSON into typed results."""

import dataclasses
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")

_fields = cache(get_type_hints)


def decode(kind: type[T], value: object) -> T:
    """Builds a `kind` from JSON, less the fields that it does not know."""
    return cast(T, _decode(kind, value))


def _decode(kind: Any, value: Any) -> object:
    if value is None:
        return None
    origin = get_origin(kind)
    if origin in (Union, UnionType):
        return _decode(get_args(kind)[0], value)
    if origin is list:
        return [_decode(get_args(kind)[0], item) for item in value]
    if isinstance(value, list):
        return tuple(value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        known = _fields(kind)
        return kind(**{name: _decode(known[name], value[name]) for name in known.keys() & value})
    if kind is datetime:
        # Python 3.10 reads no `Z`, and only fractions of three or six digits.
        exact = re.sub(r"\.(\d+)", lambda fraction: f".{fraction[1]:0<6.6}", value)
        return datetime.fromisoformat(exact.replace("Z", "+00:00"))
    return Path(value) if kind is Path else value
