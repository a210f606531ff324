"""How much one expression may make for one row, so that a runaway is stopped in time."""

import re
import threading
from collections.abc import Mapping, MappingView, Sequence
from typing import Any, TypeGuard

from task_render._limits import MAX_EXPRESSION_BYTES, MAX_ROW_BYTES, RunawayError

STEP = 256
"""What a call, an operator or a turn of a loop costs. So there can be about a million."""
_ITEM = 32
_MOST_BITS = 10_000
# These make as much as a number among their arguments says: once, or for each item or line.
_PADDING = {"center", "ljust", "rjust", "zfill", "batch", "slice", "to_bytes"}
_PADDING_EACH = {"indent", "expandtabs", "tojson"}
# And these may repeat one argument for each item of another.
_REPEATING = {"join", "translate", "wordwrap", "urlize", "sum"}
# These make an item of each letter of a text.
_BY_LETTER = {"list", "sort", "unique", "map", "select", "reject", "$each"}
# Asking whether a value is of an abstract class is slow, so the usual types are ruled out first.
SCALARS = (str, int, float, type(None))
_NO_TABLES = (*SCALARS, list, tuple)
_CONTAINERS = (list, tuple, dict, range, Mapping, MappingView)
_account = threading.local()


def renew() -> None:
    _account.balance = MAX_EXPRESSION_BYTES


def size_of(value: Any, known: dict[int, int] | None = None) -> int:
    """About its bytes. A list that it holds twice counts twice, but is only walked once."""
    if isinstance(value, (str, bytes)):
        return len(value)
    if isinstance(value, SCALARS) or not isinstance(value, _CONTAINERS):
        return 0
    known = {} if known is None else known
    if id(value) not in known:
        items: Any = [*value, *value.values()] if is_table(value) else value
        sizes = [len(item) if type(item) is str else size_of(item, known) for item in items]
        known[id(value)] = _ITEM * len(sizes) + sum(sizes)
    return known[id(value)]


def is_table(value: object) -> TypeGuard[Mapping[Any, Any]]:
    return not isinstance(value, _NO_TABLES) and isinstance(value, Mapping)


def spend_on[T](value: T) -> T:
    _account.balance -= STEP + (len(value) if isinstance(value, str) else size_of(value))
    if _account.balance < 0:
        raise RunawayError
    return value


def spend_on_looking_at[T](value: T) -> T:
    """For what exists already. Searching it takes time, but far less than making it."""
    _account.balance -= len(value) // 64 if isinstance(value, (str, bytes, list)) else 0
    spend_on(None)
    return value


def check_operator(operator: str, left: Any, right: Any) -> None:
    """Before it is applied, since some results would not fit in memory."""
    if isinstance(left, int) and isinstance(right, int):
        bits = {
            "**": (abs(left) - 1).bit_length() * right,
            "*": left.bit_length() + right.bit_length(),
        }
        if bits.get(operator, 0) > _MOST_BITS:
            raise RunawayError
    elif operator == "*":
        _afford((size_of(left) + size_of(right)) * _largest_number((left, right)))
    elif operator == "%":
        check_call("format", (left, *(right if isinstance(right, tuple) else [right])))


def check_call(name: str, arguments: Sequence[Any]) -> None:
    """Before a filter or a method runs. The first of `arguments` is what it works on."""
    subject, rest = arguments[0], arguments[1:]
    if name in _PADDING:
        _afford(
            _largest_number(rest) * (_ITEM + size_of(rest) if name in ("batch", "slice") else 1)
        )
    elif name in _PADDING_EACH:
        gaps = len(re.findall(r"\s", subject)) if isinstance(subject, str) else size_of(subject)
        _afford((gaps + 1) * max(_largest_number(rest), size_of(rest)))
    elif name == "replace" and len(rest) > 1:
        is_alike = isinstance(subject, str | bytes) and type(rest[0]) is type(subject)
        _afford((subject.count(rest[0]) if is_alike else size_of(subject)) * size_of(rest[1]))
    elif name in _REPEATING:
        lengths = sorted(len(item) if hasattr(item, "__len__") else 1 for item in arguments)
        _afford(
            max(lengths) * size_of(rest) if name == "translate" else lengths[-1] * sum(lengths[:-1])
        )
    elif name in ("format", "format_map") and isinstance(subject, str):
        fields = re.findall(r"%[^a-zA-Z%(]*(?:\(.*?\)[^a-zA-Z%]*)?|\{[^}]*", subject)
        widths = sum(int(digits[:19]) for digits in re.findall(r"\d+", " ".join(fields)))
        has_width_argument = any("*" in field or "{" in field[1:] for field in fields)
        _afford(widths + len(fields) * (size_of(rest) + _largest_number(rest) * has_width_argument))
    elif name in _BY_LETTER and isinstance(subject, str):
        _afford(len(subject) * _ITEM)
    elif name == "round" and _largest_number(rest) > _MOST_BITS:
        raise RunawayError


def _largest_number(values: Sequence[object]) -> int:
    tables = [item for value in values if is_table(value) for item in value.values()]
    return max((abs(value) for value in (*values, *tables) if isinstance(value, int)), default=0)


def _afford(size: int) -> None:
    if size > min(_account.balance, MAX_ROW_BYTES):
        raise RunawayError
