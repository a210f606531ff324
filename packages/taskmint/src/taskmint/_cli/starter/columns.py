"""The columns of some rows, and which of them could give ids. No I/O."""

import json
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import Any

import attrs

from harbor_names import NamingError, checked_task_id, collision_key, is_harbor_name
from templating import FILTERS

_ROWS_KEPT = 10_000
_ID = re.compile(r"(?i:(?:.*[_ -])?id|idx|uu?id|qid|row_key)|.*[a-z]I[dD]")
_JINJA_WORDS = ("true", "false", "none", "self", "loop")


class UnclearError(Exception):
    """The rows don't settle what the tasks are. Without a `fix`, the user must name columns."""

    def __init__(self, message: str, fix: str = "") -> None:
        self.message, self.fix = message, fix


@attrs.frozen(eq=False)
class Column:
    name: str
    jinja: str
    """The expression that gives its value."""
    values: Sequence[Any]
    """One for each row, and None where a row lacks it."""
    field: str = attrs.field(default=attrs.Factory(lambda self: self.name, takes_self=True))
    """The row's field that it is, or is a part of."""

    @property
    def word(self) -> str:
        return word(self.name.removeprefix("question."))

    @property
    def filled(self) -> list[Any]:
        return [value for value in self.values if is_filled(value)]

    @property
    def usual_words(self) -> float:
        return median(len(str(value).split()) for value in self.filled)


@attrs.frozen
class Survey:
    columns: Sequence[Column]
    """With the values of the first rows."""
    ids: Sequence[tuple[str, str]]
    """Each column and filter that give all the rows different ids, best first."""


def survey(rows: Iterable[Mapping[str, Any]]) -> Survey:
    kept: list[dict[str, Any]] = []
    ways: dict[tuple[str, str], set[str]] = {}
    for row in rows:
        if not kept:
            names = sorted(filter(_ID.fullmatch, row), key=lambda n: (n != "task_id", n != "id"))
            ways = {(name, filters): set() for name in names for filters in ("", " | slug")}
        ways = {way: ids for way, ids in ways.items() if _is_new_id(row.get(way[0]), way[1], ids)}
        if len(kept) < _ROWS_KEPT:
            kept.append({name: b"" if holds_file(v) else v for name, v in row.items()})
    names = list(dict.fromkeys(name for row in kept for name in row))
    whole = [Column(name, reference(name), [row.get(name) for row in kept]) for name in names]
    return Survey([part for column in whole for part in _parts(column)], list(ways))


def _parts(column: Column) -> Iterator[Column]:
    """ARC and CommonsenseQA keep a question's `stem` and `choices` in one object."""
    if column.name == "question" and all(isinstance(v, dict) for v in column.values):
        for key in column.values[0]:
            values = [value.get(key) for value in column.values]
            yield Column(f"question.{key}", f"question[{json.dumps(key)}]", values, "question")
    elif column.name == "context" and all(
        isinstance(v, dict) and "contexts" in v for v in column.values
    ):  # PubMedQA keeps its annotators' answers beside the text.
        yield Column("context", "context.contexts", [v["contexts"] for v in column.values])
    else:
        yield column


def _is_new_id(value: object, filters: str, seen: set[str]) -> bool:
    try:
        task_id = checked_task_id(slug(value) if filters and isinstance(value, str) else value)
    except NamingError:
        return False
    count = len(seen)
    seen.add(collision_key(task_id))
    return len(seen) > count and is_harbor_name(f"org/{task_id}")


def reference(name: str) -> str:
    """How Jinja and placeholders both spell a column."""
    is_plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    quoted = json.dumps(name, ensure_ascii=False)
    return name if is_plain and name not in _JINJA_WORDS else f"task_data[{quoted}]"


def word(name: str) -> str:
    """`Best Answer`, `best_answer` and `bestAnswer` as `bestanswer`."""
    return re.sub(r"[\W_]", "", name.lower())


def slug(value: object) -> str:
    return str(FILTERS["slug"](str(value)))


def is_filled(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


def inside(value: object) -> Iterator[Any]:
    """`value`, and everything in it."""
    yield value
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from inside(item)


def holds_file(value: object) -> bool:
    return any(isinstance(item, bytes) for item in inside(value))
