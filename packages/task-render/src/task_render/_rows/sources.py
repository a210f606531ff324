"""Where rows come from: files of any format, standard input or Python."""

import os
from collections.abc import Generator, Iterable, Mapping, Sized
from contextlib import closing
from functools import cached_property
from itertools import chain, islice
from typing import Any, Protocol

from task_render._limits import MAX_ROWS
from task_render._problems import Problems, refusal
from task_render._rows.files import STANDARD_INPUT, RowFile, Signature, open_rows
from task_render._rows.fingerprint import fingerprints
from task_render._rows.formats import FORMATS
from task_render._rows.frames import frame_rows, is_frame
from task_render._rows.json_lines import BAD_LINE, parsed
from task_render._rows.row_format import RowFormat
from task_render._rows.suffixes import format_of
from task_render._rows.values import plain_records


class _Frame(Protocol):
    """A table of Arrow, pandas or Polars."""

    @property
    def shape(self) -> tuple[int, ...]: ...


type StrPath = str | os.PathLike[str]
type RowsInput = StrPath | Iterable[StrPath] | Iterable[Mapping[str, Any]] | _Frame
_FROM_PYTHON = "<rows>"
_QUICK_TO_COUNT = 64 << 20


class RowSource:
    """Yields `(source, line, value)` once. For Parquet and Python, the line is the position."""

    def __init__(self, rows: RowsInput, form: RowFormat) -> None:
        self._form = form
        self.folders: list[str] = []
        """Those among the given paths, once `paths` has been asked for."""
        self._length: int | None = None
        self._sizes: list[int] = []
        self._file: RowFile | None = None
        self._index = 0
        self._opened: list[Signature] = []
        self._rows: Any = [rows] if isinstance(rows, (str, os.PathLike)) else rows
        if isinstance(rows, Sized) and is_frame(rows):
            self._rows, self._length = frame_rows(rows, _FROM_PYTHON), len(rows)
        elif isinstance(rows, Mapping) or hasattr(rows, "collect") or not _is_iterable(self._rows):
            fix = "Pass paths, mappings or a frame: one split of a DatasetDict, or lazy.collect()."
            raise refusal(f"a {type(rows).__name__} is not a list of rows.", _FROM_PYTHON, fix=fix)

    @cached_property
    def paths(self) -> list[str]:
        """The files, if the rows are in files. Telling takes a first item, so it is done late."""
        items = iter(self._rows)
        first = list(islice(items, 1))
        if first and isinstance(first[0], (str, os.PathLike)):
            paths = [*first, *items]
            if not all(isinstance(path, (str, os.PathLike)) for path in paths):
                raise refusal("paths and rows are mixed.", _FROM_PYTHON, fix="Pass only one kind.")
            given = list(map(os.fspath, paths))
            self.folders = [
                path for path in given if path != STANDARD_INPUT and os.path.isdir(path)
            ]
            return [file for p in given for file in (_files_in(p) if p in self.folders else [p])]
        self._length = len(self._rows) if isinstance(self._rows, Sized) else self._length
        self._rows = chain(first, items)
        return []

    @property
    def name(self) -> str:
        return ", ".join(self.paths) or _FROM_PYTHON

    def fingerprint(self) -> str:
        """Equal only if the records are. Empty if that can't be told without reading them."""
        files = fingerprints(self.paths, self._opened)
        return repr((files, self._form)) if files else ""

    def estimate(self, rows_read: int) -> int | None:
        """About how many rows there are in all, if that can be told."""
        if not self.paths:
            return self._length
        if self._file is None or not all(self._sizes):  # A pipe has no size.
            return None
        done, current = self._sizes[: self._index], self._sizes[self._index]
        position = sum(done) + current * self._file.fraction_read()
        return round(rows_read * sum(self._sizes) / position) if position else None

    def may_be_long(self, rows_read: int) -> bool:
        """Whether `has_too_many_rows` is worth its time."""
        if (estimate := self.estimate(rows_read)) is None:
            return False
        # Decompressors read ahead, so the estimate for a small file can be far too low.
        is_compressed = self._file is not None and self._file.is_compressed
        return estimate > MAX_ROWS // 2 or (is_compressed and sum(self._sizes) < _QUICK_TO_COUNT)

    def has_too_many_rows(self) -> bool:
        """Count them without rendering any. Only for a source that has an `estimate`."""
        total = self._length or 0
        for path in self.paths:
            with open_rows(path, self._form) as (file, _):
                for count in file.counts():
                    if (total := total + count) > MAX_ROWS:
                        return True
        return total > MAX_ROWS

    def records(self, problems: Problems) -> Generator[tuple[str, int, Any]]:
        with closing(self.unparsed_records(problems)) as records:
            for source, line, record in records:
                if (value := parsed(record, problems)) is not BAD_LINE:
                    yield source, line, value

    def unparsed_records(self, problems: Problems) -> Generator[tuple[str, int, Any]]:
        """As `records`, but each value is still to go through `parsed`."""
        for position, value in (
            () if self.paths else plain_records(self._rows, _FROM_PYTHON, problems)
        ):
            yield _FROM_PYTHON, position, value
        self._sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in self.paths]
        for index, path in enumerate(self.paths):
            with open_rows(path, self._form, is_only=len(self.paths) == 1) as (file, signature):
                self._index, self._file = index, file
                self._opened.append(signature)
                try:
                    for line, value in file.records(problems):
                        yield file.name, line, value
                finally:
                    self._file = None


def _files_in(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder), key=os.fsencode)
    except OSError as error:
        raise refusal(
            f"this can't be read: {error.strerror}.", folder, fix="Check its permissions."
        ) from None
    paths = [os.path.join(folder, name) for name in names if name[0] != "." and format_of(name)]
    if not (files := [path for path in paths if not os.path.isdir(path)]):
        *suffixes, last = (known.suffixes[0] for known in FORMATS)
        fix = f"Name the folder that holds the {', '.join(suffixes)} or {last} files itself."
        raise refusal("this folder has no file of rows.", folder, fix=fix)
    return files


def _is_iterable(rows: object) -> bool:
    return hasattr(rows, "__iter__") or hasattr(rows, "__getitem__")
