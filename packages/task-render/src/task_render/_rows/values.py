"""Turning what Python, NumPy, pandas or Parquet hand over into plain JSON data."""

import math
import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
lazy import datetime
lazy import decimal
lazy import enum
lazy import os
lazy import uuid

from task_render._limits import (
    LARGE_ROW_FIX,
    MAX_JSON_DEPTH,
    MAX_ROW_BYTES,
    NESTED_TOO_DEEPLY,
    ROW_TOO_LARGE,
    utf8_size,
)
from task_render._problems import Problems, refusal
from templating import TypedNumber


class Keyed(NamedTuple):
    """A row that stands under a key in an object of rows."""

    key: str
    row: object


class NotJsonError(ValueError):
    """A value has no JSON form. `field` is the top-level field that holds it, once known."""

    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(reason, fix)
        self.reason, self.fix = reason, fix
        self.field: object = None

    def __str__(self) -> str:
        return f"{'this row' if self.field is None else f'field {self.field!r}'} {self.reason}"


def infinity_error() -> NotJsonError:
    return NotJsonError("holds an infinite number, which JSON lacks.", "Use null or a string.")


def nesting_error() -> NotJsonError:
    return NotJsonError(NESTED_TOO_DEEPLY, "Flatten it, or store it as a string.")


def plain(value: Any, depth: int = 1) -> Any:
    """A copy of `value` made of JSON's types, bytes and `Path` only."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else _encodable(value)
    if value is None or kind is bool or (kind is int and value.bit_length() < 10_000):
        return value
    if kind is float:
        if math.isinf(value):
            raise infinity_error()
        return None if math.isnan(value) else value
    if kind is bytes or kind is TypedNumber or isinstance(value, Path):
        return value
    if not isinstance(value, (dict, list, tuple, Mapping)):
        return plain(_built_in_form(value), depth)
    if depth > MAX_JSON_DEPTH:
        raise nesting_error()
    if isinstance(value, (list, tuple)):
        return [plain(item, depth + 1) for item in value]
    result = {}
    for key, item in value.items():
        try:
            result[key if type(key) is str and key.isascii() else _key(key)] = plain(
                item, depth + 1
            )
        except NotJsonError as error:
            error.field = key
            raise
    if len(result) != len(value):
        raise NotJsonError("has two keys that are the same as text.", "Rename one of them.")
    return result


def _encodable(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        reason = f"holds the lone surrogate {text[error.start]!a}, which no UTF-8 file can."
        raise NotJsonError(reason, "It is half of a character: complete it or remove it.") from None
    return text


def _key(key: object) -> str:
    name = plain(key)
    if type(name) not in (str, int):
        raise NotJsonError("has a key that is not text.", "Use strings as keys.")
    return str(name)


def _built_in_form(value: Any) -> object:
    type_name = type(value).__name__
    if type_name in ("NAType", "NaTType"):  # pandas' missing values.
        return None
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return _decimal(value)
    if isinstance(value, datetime.timedelta):
        # pandas' subclass also has nanoseconds, which dividing would round.
        micro = (value.days * 86_400 + value.seconds) * 10**6 + value.microseconds
        return duration_text(micro * 1000 + getattr(value, "nanoseconds", 0))
    if isinstance(value, uuid.UUID) or type_name in ("Period", "Interval"):
        return str(value)
    if isinstance(value, os.PathLike):
        return Path(os.fsdecode(value))
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    if type(value).__module__.startswith("numpy"):
        # `tolist` would turn a time in nanoseconds into an integer.
        if value.dtype.kind == "M":
            return list(value) if value.ndim else None if str(value) == "NaT" else str(value)
        if value.dtype.kind == "f" and not value.ndim:
            return float(str(value))
        if value.dtype.kind != "m":
            return value.tolist() if value.dtype.char not in "efg" else list(value)
    elif isinstance(value, str):
        return "".join(value)
    elif isinstance(value, (int, float)) and type(value) is not int:
        return int(value) if isinstance(value, int) else float(value)
    fix = "Convert it to text, a number, a list or a mapping, or leave the field out."
    raise NotJsonError(f"holds a value of type {type_name}, which has no JSON form.", fix)


def _decimal(value: Any) -> object:
    if not value.is_finite():
        return None if value.is_nan() else float(value)
    if value.as_tuple().exponent == 0:
        return int(value)
    # Digits that a float would lose are kept, as text.
    is_exact = type(value)(repr(float(value))) == value
    return TypedNumber(format(value, "f")) if is_exact else format(value, "f")


def duration_text(nanoseconds: int) -> str:
    """In ISO 8601, as seconds."""
    seconds, fraction = divmod(abs(nanoseconds), 10**9)
    number = f"{seconds}.{fraction:09}".rstrip("0").rstrip(".")
    return f"{'-' * (nanoseconds < 0)}PT{number}S"


def shortest(number: float, bits: int) -> float:
    """The shortest decimal that is the same as `number` in a float of 16 or 32 bits."""
    code, always_kept = ("<f", 6) if bits == 32 else ("<e", 3)
    for digits in range(always_kept, 10):
        short = float(f"{number:.{digits}g}")
        with suppress(OverflowError):  # Rounding went past the largest number.
            if struct.pack(code, short) == struct.pack(code, number):
                return short
    return number


def plain_records(
    objects: Iterable[object], name: str, problems: Problems
) -> Iterator[tuple[int, Any]]:
    """`(position, row)` for each object. Those with no JSON form go to `problems`."""
    for position, item in enumerate(objects, 1):
        try:
            value = plain(item)
        except NotJsonError as error:
            problems.add_bad_row(
                refusal(str(error), name, position, error.fix, ("value", error.field))
            )
            continue
        if text_bytes(value) > MAX_ROW_BYTES:
            raise refusal(ROW_TOO_LARGE, name, position, LARGE_ROW_FIX)
        yield position, value


def text_bytes(value: object) -> int:
    if isinstance(value, str):
        return utf8_size(value)
    if isinstance(value, bytes):
        return len(value)
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(map(text_bytes, items), len(items))
