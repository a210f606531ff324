"""Where rows come from: files of any format, standard input or Python."""

import os
from collections.abc import Generator, Iterable, Mapping, Sized
from itertools import chain, islice
from typing import Any

from task_render._limits import MAX_ROWS
from task_render._problems import Problems, refusal
from task_render._rows.files import RowFile, Signature, open_rows
from task_render._rows.fingerprint import fingerprints
from task_render._rows.values import plain_records

StrPath = str | os.PathLike[str]
RowsInput = StrPath | Iterable[StrPath] | Iterable[Mapping[str, Any]]
_FROM_PYTHON = "<rows>"


class RowSource:
    """Yields `(source, line, value)` once. For Parquet and Python, the line is the position."""

    def __init__(self, rows: RowsInput, encoding: str | None) -> None:
        self._encoding = encoding
        self._paths: list[str] | None = None
        self._length: int | None = None
        self._sizes: list[int] = []
        self._file: RowFile | None = None
        self._index = 0
        self._opened: list[Signature] = []
        self._rows: Iterable[Any] = [rows] if isinstance(rows, (str, os.PathLike)) else rows
        if isinstance(rows, Mapping) or hasattr(rows, "iloc") or not _is_iterable(self._rows):
            fix = 'Pass paths or mappings: one split of a DatasetDict, or frame.to_dict("records").'
            raise refusal(f"a {type(rows).__name__} is not a list of rows.", _FROM_PYTHON, fix=fix)

    @property
    def paths(self) -> list[str]:
        """The files, if the rows are in files. Telling takes a first item, so it is done late."""
        # Not a `cached_property`: on Python 3.11, rows that are slow to come would hold up all.
        if self._paths is None:
            self._paths = self._tell_paths()
        return self._paths

    def _tell_paths(self) -> list[str]:
        items = iter(self._rows)
        first = list(islice(items, 1))
        if first and isinstance(first[0], (str, os.PathLike)):
            paths = [*first, *items]
            if not all(isinstance(path, (str, os.PathLike)) for path in paths):
                raise refusal("paths and rows are mixed.", _FROM_PYTHON, fix="Pass only one kind.")
            return list(map(os.fspath, paths))
        self._length = len(self._rows) if isinstance(self._rows, Sized) else None
        self._rows = chain(first, items)
        return []

    @property
    def name(self) -> str:
        return ", ".join(self.paths) or _FROM_PYTHON

    def fingerprint(self) -> str:
        """Equal only if the records are. Empty if that can't be told without reading them."""
        files = fingerprints(self.paths, self._opened)
        return repr((files, self._encoding)) if files else ""

    def estimate(self, rows_read: int) -> int | None:
        """About how many rows there are in all, if that can be told."""
        if not self.paths:
            return self._length
        if self._file is None or not all(self._sizes):  # A pipe has no size.
            return None
        done, current = self._sizes[: self._index], self._sizes[self._index]
        position = sum(done) + current * self._file.fraction_read()
        return round(rows_read * sum(self._sizes) / position) if position else None

    def has_too_many_rows(self) -> bool:
        """Count them without rendering any. Only for a source that has an `estimate`."""
        total = self._length or 0
        for path in self.paths:
            with open_rows(path, self._encoding) as (file, _):
                for count in file.counts():
                    if (total := total + count) > MAX_ROWS:
                        return True
        return total > MAX_ROWS

    def records(self, problems: Problems) -> Generator[tuple[str, int, Any], None, None]:
        for position, value in (
            () if self.paths else plain_records(self._rows, _FROM_PYTHON, problems)
        ):
            yield _FROM_PYTHON, position, value
        self._sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in self.paths]
        for index, path in enumerate(self.paths):
            with open_rows(path, self._encoding) as (file, signature):
                self._index, self._file = index, file
                self._opened.append(signature)
                try:
                    for line, value in file.records(problems):
                        yield file.name, line, value
                finally:
                    self._file = None


def _is_iterable(rows: object) -> bool:
    return hasattr(rows, "__iter__") or hasattr(rows, "__getitem__")
