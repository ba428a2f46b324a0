"""Turning the library's replies into typed results."""

import dataclasses
import re
import sys
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
U = TypeVar("U")

_new = object.__new__
_set = object.__setattr__


def decode(kind: type[T], value: Any) -> T:
    """Builds a `kind` from JSON, which it takes over."""
    convert = _converter(kind)  # type: ignore[arg-type]
    result: T = value if convert is None else convert(value)
    return result


def decode_optional(kind: type[T], value: Any) -> T | None:
    """The same, unless there is none."""
    return None if value is None else decode(kind, value)


def decode_either(written: type[T], waited: type[U], value: Any) -> T | U:
    """Builds the result of a write, which has a `reason` if it has waited."""
    return decode(waited, value) if "reason" in value else decode(written, value)


def decode_cells(kind: type[T], reply: Any) -> list[T] | None:
    """Builds a row, in which cells that look the same are one object."""
    if reply is None:
        return None
    distinct, which = reply
    cells = [_new(kind) for _ in distinct]
    for cell, fields in zip(cells, distinct, strict=True):
        _set(cell, "__dict__", fields)
    return [cells[index] for index in which]


@cache
def _converter(kind: Any) -> Callable[[Any], Any] | None:
    """`None` where JSON's own value is right. The types are looked at only once."""
    origin = get_origin(kind)
    if origin in (Union, UnionType):
        first, second, *_ = get_args(kind)
        return _either(first, second) if dataclasses.is_dataclass(second) else _converter(first)
    if origin is list:
        each = _converter(get_args(kind)[0])
        return None if each is None else lambda items: [each(item) for item in items]
    if origin is dict:
        value = _converter(get_args(kind)[1])
        return None if value is None else lambda items: {key: value(items[key]) for key in items}
    if origin is Sequence:
        return tuple
    if origin is None and isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _builder(kind)
    if kind is datetime:
        return datetime.fromisoformat if sys.version_info >= (3, 11) else _datetime
    return Path if kind is Path else None


def _either(first: Any, second: Any) -> Callable[[dict[str, Any]], object]:
    """Two classes are told apart by the first field of the first."""
    telling = dataclasses.fields(first)[0].name
    return lambda fields: decode(first if telling in fields else second, fields)


def _builder(kind: Any) -> Callable[[dict[str, Any]], object]:
    hints = get_type_hints(kind).items()
    converted = [(name, convert) for name, hint in hints if (convert := _converter(hint))]
    factories = [
        (field.name, field.default_factory)
        for field in dataclasses.fields(kind)
        if field.default_factory is not dataclasses.MISSING
    ]

    def build(fields: dict[str, Any]) -> object:
        for name, convert in converted:
            if (value := fields.get(name)) is not None:
                fields[name] = convert(value)
        for name, factory in factories:
            if name not in fields:
                fields[name] = factory()
        # A frozen class's `__init__` is several times slower. Other defaults are on the class.
        result = _new(kind)
        _set(result, "__dict__", fields)
        return result

    return build


def _datetime(text: str) -> datetime:
    """Python 3.10 reads no `Z`, and only fractions of three or six digits."""
    exact = re.sub(r"\.(\d+)", lambda fraction: f".{fraction[1]:0<6.6}", text)
    return datetime.fromisoformat(exact.replace("Z", "+00:00"))
