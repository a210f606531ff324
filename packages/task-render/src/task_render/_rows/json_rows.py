"""Rows from JSON Lines or a JSON array."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from task_render._limits import LARGE_ROW_FIX, MAX_JSON_DEPTH, ROW_TOO_LARGE, is_too_large
from task_render._problems import ParameterizedError, Problems, refusal
from task_render._rows.text import line_batches
from task_render._rows.values import NotJsonError, infinity_error, nesting_error, plain

_SPACE = re.compile(r"[ \t\r\n]*")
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


def _float(text: str) -> float | None:
    number = float(text)
    if math.isinf(number):
        raise infinity_error()
    return None if math.isnan(number) else number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_float, parse_constant=_float)


def _decode(text: str, start: int) -> tuple[Any, int]:
    """The value at `start`, and where it ends."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise nesting_error() from None
    # Walking a value is slow, and only text like this can be too deep or hold a surrogate.
    source = text[start:end]
    nested = "[" in source or source.rfind("{") > 0
    if (nested and source.count("[") + source.count("{") > MAX_JSON_DEPTH) or (
        "\\" in source and _SURROGATE_ESCAPE.search(source)
    ):
        value = plain(value)
    return value, end


def _refusal(error: ValueError, name: str, line: int, fix: str) -> ParameterizedError:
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


def json_lines(chunks: Iterable[str], name: str, problems: Problems) -> Iterator[tuple[int, Any]]:
    """`(line, value)` for each line that is not blank. Bad lines go to `problems`."""
    number = 0
    for lines in line_batches(chunks, name):
        for line in lines:
            number += 1
            # A byte-order mark lands on a later line when files are joined with `cat`.
            start = 0 if line[:1] == "{" else len(line) - len(line.lstrip(" \t\r\ufeff"))
            if start == len(line) or line.isspace():
                continue
            try:
                value, end = _decode(line, start)
                if end != len(line) and not line[end:].isspace():
                    raise json.JSONDecodeError("more follows the row", line, end)
            except ValueError as error:
                fix = "Write one whole JSON object on each line, with strings in double quotes."
                problems.add(_refusal(error, name, number, fix))
            else:
                yield number, value


def count_json_lines(chunks: Iterable[str], name: str) -> Iterator[int]:
    """Counts that add up to the number of rows, without parsing any."""
    return (sum(map(bool, map(str.strip, lines))) for lines in line_batches(chunks, name))


class _Stream:
    """A window on JSON text that grows until it holds the next whole value."""

    def __init__(self, chunks: Iterable[str], name: str) -> None:
        self._chunks, self._name = iter(chunks), name
        self._text, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> tuple[int, Any]:
        self.peek()
        line = self.line
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except ValueError as error:
                if isinstance(error, json.JSONDecodeError):
                    # An error near the window's end, or an open string, may just need more text.
                    cut_short = len(self._text) - error.pos < 12 or "Unterminated" in error.msg
                    if cut_short and self._grow():
                        continue
                    line += error.doc.count("\n", self._at, error.pos)
                fix = "Correct it. The file must be a JSON array of objects, or JSON Lines."
                raise _refusal(error, self._name, line, fix) from None
            self._refuse_if_large(self._text[self._at : end])
            self._advance(end)
            return line, value

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _grow(self) -> bool:
        kept = self._text[self._at :]
        self._refuse_if_large(kept)
        # Doubling the window keeps the parsing of a long value linear.
        added, size = [], 0
        for chunk in self._chunks:
            added.append(chunk)
            size += len(chunk)
            if size > len(kept):
                break
        if size:
            self._text, self._at = "".join([kept, *added]), 0
        return bool(size)

    def _refuse_if_large(self, text: str) -> None:
        if is_too_large(text):
            raise refusal(ROW_TOO_LARGE, self._name, self.line, LARGE_ROW_FIX)


def json_values(chunks: Iterable[str], name: str) -> Iterator[tuple[int, Any]]:
    """`(line, value)` for each item of an array, or each value that follows another."""
    stream = _Stream(chunks, name)
    while stream.peek():
        if not stream.take("["):
            yield stream.value()
        elif not stream.take("]"):
            yield stream.value()
            while stream.take(","):
                yield stream.value()
            if not stream.take("]"):
                fix = "Put a comma between rows, and ']' after the last."
                raise refusal("the array of rows breaks off here.", name, stream.line, fix)
