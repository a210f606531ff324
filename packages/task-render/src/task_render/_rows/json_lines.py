"""Rows from JSON Lines, and how any JSON value is read."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from task_render._limits import MAX_JSON_DEPTH
from task_render._problems import ParameterizedError, Problems, refusal
from task_render._rows.text import BlankLines, line_batches
from task_render._rows.values import NotJsonError, infinity_error, nesting_error, plain
from templating import TypedNumber

BAD_LINE = sentinel("BAD_LINE")
# A byte-order mark lands on a later line when files are joined with `cat`.
_BEFORE_A_ROW = " \t\r\n\ufeff"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) != len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise NotJsonError(f"repeats the key {key!r}.", "Keep one of the two.")
            seen.add(key)
    return result


def _float(text: str) -> float:
    # A float spells such a number as it was typed. Asking `repr` would take longer than parsing.
    is_short = len(text) < 16 and (text[-1] != "0" or text[-2] == ".")
    if is_short and "e" not in text and "E" not in text and "0.0000" not in text:
        return float(text)
    if math.isinf(number := TypedNumber(text)):
        raise infinity_error()
    return number


def _constant(name: str) -> None:
    if name != "NaN":
        raise infinity_error()


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_float, parse_constant=_constant)


def decode(text: str, start: int) -> tuple[Any, int]:
    """The value at `start`, and where it ends."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise nesting_error() from None
    # Walking a value is slow, and only text like this can be too deep or hold a surrogate.
    source = text[start:end]
    may_nest = end - start > 2 * MAX_JSON_DEPTH and ("[" in source or source.rfind("{") > 0)
    if (may_nest and source.count("[") + source.count("{") > MAX_JSON_DEPTH) or (
        "\\" in source and _SURROGATE_ESCAPE.search(source)
    ):
        value = plain(value)
    return value, end


def decode_whole(text: str, what: str = "value") -> Any:
    value, end = decode(text, len(text) - len(text.lstrip(_BEFORE_A_ROW)))
    if end != len(text) and not text[end:].isspace():
        raise json.JSONDecodeError(f"more follows the {what}", text, end)
    return value


def json_refusal(error: ValueError, name: str, line: int, fix: str) -> ParameterizedError:
    if isinstance(error, NotJsonError):
        message, fix = str(error), error.fix
    elif isinstance(error, json.JSONDecodeError):
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        message = f"this is not valid JSON: {reason} at column {error.colno}."
        if "\0" in error.doc[:8]:
            fix = "For UTF-16 without a byte-order mark, add --encoding utf-16-le or utf-16-be."
    else:
        message, fix = "this row has a number with too many digits.", "Quote it."
    return refusal(message, name, line, fix, ("json", fix))


class JsonLine(NamedTuple):
    """It is parsed late, since a re-render needs only its text to know that it is the same."""

    text: str
    file: str
    number: int


def parsed(record: Any, problems: Problems) -> Any:
    """A `JsonLine`'s value, or `BAD_LINE` once `problems` says why. Any other is its own."""
    if type(record) is not JsonLine:
        return record
    try:
        return decode_whole(record.text, "row")
    except ValueError as error:
        fix = "Write one whole JSON object on each line, with strings in double quotes."
        problems.add_bad_row(json_refusal(error, record.file, record.number, fix))
        return BAD_LINE


def json_lines(chunks: Iterable[str], name: str) -> Iterator[tuple[int, JsonLine]]:
    """Each line that is not blank, with its number."""
    number, blanks = 0, BlankLines(name)
    for lines in line_batches(chunks, name):
        for line in lines:
            number += 1
            if line.lstrip(_BEFORE_A_ROW) and not line.isspace():
                yield number, JsonLine(line, name, number)
            else:
                blanks.add(number, len(line))


def count_json_lines(chunks: Iterable[str], name: str) -> Iterator[int]:
    """Counts that add up to the number of rows, without parsing any."""
    number, blanks = 0, BlankLines(name)
    for lines in line_batches(chunks, name):
        number, empty = number + len(lines), [line for line in lines if not line or line.isspace()]
        blanks.add(number, sum(map(len, empty)), len(empty))
        yield len(lines) - len(empty)
