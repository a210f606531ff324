"""Rows from a JSON file: an array, one object after another, or what `--within` leads to."""

import shlex
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from task_render._limits import MAX_JSON_DEPTH
from task_render._problems import refusal
from task_render._rows.json_stream import Stream
from task_render._rows.values import Keyed
from templating import did_you_mean

_MOST_SUGGESTED = 5
_MOST_KEYS_SHOWN = 20


def json_values(
    chunks: Iterable[str], name: str, within: str | None, may_wrap_rows: bool
) -> Iterator[tuple[int, Any]]:
    """`may_wrap_rows` refuses a lone object that looks as if the rows were inside it."""
    stream = Stream(chunks, name)
    if may_wrap_rows and within is None and stream.peek() == "{":
        stream.large_row_fix = "If the rows are inside this object, say where with --within."
        line, first = stream.value()
        if not stream.peek() and "task_id" not in first:
            _refuse_if_wrapping(first, name, line)
        yield line, first
    for stop in _before_each_row(stream, within):
        line, value = stream.value()
        yield line, value if stop.key is None else Keyed(stop.key, value)


def count_json_values(chunks: Iterable[str], name: str, within: str | None) -> Iterator[int]:
    """Counts that add up to the number of rows."""
    stream = Stream(chunks, name)
    for stop in _before_each_row(stream, within):
        stream.value()
        yield 1 + stream.skip_whole_values(stop.opener)


class _Stop(NamedTuple):
    key: str | None
    opener: str
    """The bracket of what holds the row, if anything does."""


_IN_ARRAY, _ALONE = _Stop(None, "["), _Stop(None, "")


def _before_each_row(stream: Stream, within: str | None) -> Iterator[_Stop]:
    while first := stream.peek():
        if within is not None:
            yield from _inside(stream, within.removeprefix("."), [])
        elif first == "[":
            yield from (_IN_ARRAY for _ in stream.members())
        else:
            yield _ALONE


def _inside(stream: Stream, path: str, above: list[str]) -> Iterator[_Stop]:
    here, line = ".".join(above) or "the top", stream.line
    if stream.peek() not in (("{",) if path else ("{", "[")):
        message = f"--within leads to {here}, which is no {'object' if path else 'list or object'}."
        raise refusal(message, stream.name, line, "Give the keys down to the rows, joined by dots.")
    keys, is_found = list[str](), not path
    for key in stream.members():
        if not path:
            yield _IN_ARRAY if key is None else _Stop(key, "{")
        elif key == path or (path.startswith(f"{key}.") and stream.peek() == "{"):
            is_found = True  # A key may hold dots itself.
            yield from _inside(stream, path[len(str(key)) + 1 :], [*above, str(key)])
        else:
            if len(keys) < _MOST_KEYS_SHOWN:
                keys.append(str(key))
            _skip(stream, 0)
    if not is_found:
        hint = did_you_mean(path.partition(".")[0], tuple(keys))
        message = f"--within: {here} has no list or object {path!r}.{hint}"
        raise refusal(message, stream.name, line, f"Its keys are: {', '.join(keys)}.")


def _skip(stream: Stream, depth: int) -> None:
    """In pieces, since another split may be larger than a row can be."""
    if stream.peek() == "[":
        for _ in stream.members():
            stream.value()
            stream.skip_whole_values("[")
    elif stream.peek() == "{" and depth < 2:
        for _ in stream.members():
            _skip(stream, depth + 1)
            stream.skip_whole_values("{")
    else:
        stream.value()


def _refuse_if_wrapping(top: dict[str, Any], name: str, line: int) -> None:
    if not (found := sorted(_holders(top, []), key=lambda holder: -holder[1])):
        return
    options = [f"--within {shlex.quote(path)} ({count:,} rows)" for path, count in found]
    message = "this file is one object, and the rows may be inside it."
    fix = (
        f"Say where they are: {' or '.join(options[:_MOST_SUGGESTED])}. For one row, put it in [ ]."
    )
    raise refusal(message, name, line, fix)


def _holders(value: object, keys: list[str]) -> Iterator[tuple[str, int]]:
    """The path and the length of each list or object of objects."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, list) and items and all(isinstance(item, dict) for item in items):
        yield ".".join(keys) or ".", len(items)
        if len(items) > _MOST_SUGGESTED:  # A few may be splits, which hold the rows in turn.
            return
    if isinstance(value, dict) and len(keys) < MAX_JSON_DEPTH:
        for key, item in value.items():
            yield from _holders(item, [*keys, key])
