"""Where rows come from: files of any format, standard input or Python."""

import io
import os
import stat
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any

from task_render._limits import LARGE_ROW_FIX, MAX_ROW_BYTES, MAX_ROWS, ROW_TOO_LARGE
from task_render._problems import Problem, Problems, refusal
from task_render._rows.json_rows import count_json_lines, json_lines, json_values
from task_render._rows.text import decoded_chunks
from task_render._rows.values import NotJsonError, plain

StrPath = str | os.PathLike[str]
RowsInput = StrPath | Iterable[StrPath] | Iterable[Mapping[str, Any]]
STANDARD_INPUT = "-"
_FROM_PYTHON = "<rows>"
_GZIP_MAGIC = b"\x1f\x8b"
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


class RowSource:
    """Yields `(source, line, value)` once. For Parquet and Python, the line is the position."""

    def __init__(self, rows: RowsInput, encoding: str | None) -> None:
        self._encoding = encoding
        self._size = 0
        self._position: Callable[[], float] = lambda: 0
        self._rows: Iterable[Any] = [rows] if isinstance(rows, (str, os.PathLike)) else rows
        if isinstance(rows, Mapping) or hasattr(rows, "iloc") or not _is_iterable(self._rows):
            fix = 'Pass paths or mappings: one split of a DatasetDict, or frame.to_dict("records").'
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
            return list(map(os.fspath, paths))
        self._size = len(self._rows) if isinstance(self._rows, Sized) else 0
        self._rows = chain(first, items)
        return []

    @property
    def name(self) -> str:
        return ", ".join(self.paths) or _FROM_PYTHON

    def estimate(self, rows_read: int) -> int | None:
        """About how many rows there are in all, if that can be told."""
        if not self.paths:
            return self._size or None
        position = self._position()
        return max(rows_read, round(rows_read * self._size / position)) if position else None

    def has_too_many_rows(self) -> bool:
        """Count them without rendering any. Only for a source that has an `estimate`."""
        if not self.paths:
            return self._size > MAX_ROWS
        counts = chain.from_iterable(map(self._counts, self.paths))
        return any(total > MAX_ROWS for total in accumulate(counts))

    def records(self, problems: Problems) -> Generator[tuple[str, int, Any], None, None]:
        if not self.paths:
            yield from _plain_records(self._rows, _FROM_PYTHON, problems)
        sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in self.paths]
        self._size += sum(sizes)
        for path, before, size in zip(self.paths, accumulate([0, *sizes]), sizes, strict=False):
            with _failing_as_refusal(path), ExitStack() as stack:
                fraction, records = self._open(path, stack, problems)
                if all(sizes):
                    self._position = lambda b=before, s=size, f=fraction: b + s * f()  # type: ignore[misc]
                yield from records
                self._position = lambda: 0

    def _open(
        self, path: str, stack: ExitStack, problems: Problems
    ) -> tuple[Callable[[], float], Iterator[tuple[str, int, Any]]]:
        """How much of the file has been read, and its records."""
        if _suffix(path) == ".parquet":
            from task_render._rows.parquet_rows import open_parquet, parquet_rows

            stack.enter_context(_unchanging(path, path))
            table = stack.enter_context(open_parquet(path))
            read = [0]

            def counted() -> Iterator[tuple[str, int, Any]]:
                for record in _plain_records(parquet_rows(table, path), path, problems):
                    read[0] = record[1]
                    yield record

            return lambda: read[0] / max(1, table.metadata.num_rows), counted()
        file, name, kind, chunks = self._text(path, stack)
        if kind == ".jsonl":
            values = json_lines(chunks, name, problems)
        elif kind == ".json":
            values = json_values(chunks, name)
        else:
            from task_render._rows.csv_rows import csv_rows

            values = csv_rows(chunks, name, "\t" if kind == ".tsv" else ",", problems)
        records = ((name, line, value) for line, value in values)
        return lambda: file.tell() / max(1, os.fstat(file.fileno()).st_size), records

    def _counts(self, path: str) -> Iterator[int]:
        with _failing_as_refusal(path), ExitStack() as stack:
            if _suffix(path) == ".parquet":
                from task_render._rows.parquet_rows import open_parquet

                yield stack.enter_context(open_parquet(path)).metadata.num_rows
                return
            _, name, kind, chunks = self._text(path, stack)
            if kind == ".jsonl":
                yield from count_json_lines(chunks, name)
            else:
                yield from (1 for _ in self._open(path, stack, Problems())[1])

    def _text(
        self, path: str, stack: ExitStack
    ) -> tuple[io.BufferedReader, str, str, Iterator[str]]:
        """The open file, its name in messages, its format as a suffix, and its text."""
        if path.lower().endswith(_SPREADSHEETS):
            raise refusal("a workbook can't be read.", path, fix="Save the sheet as CSV.")
        is_input = path == STANDARD_INPUT
        name = "<stdin>" if is_input else path
        file = stack.enter_context(_unchanging(0 if is_input else path, name))
        stream: io.BufferedIOBase = file
        if file.peek(2).startswith(_GZIP_MAGIC):
            import gzip

            stream = stack.enter_context(gzip.GzipFile(fileobj=file))
        chunks = decoded_chunks(stream, name, self._encoding)
        first = next(chunks)
        kind = _format(".jsonl" if is_input else _suffix(path), first.lstrip()[:1])
        return file, name, kind, chain([first], chunks)


def _is_iterable(rows: object) -> bool:
    return hasattr(rows, "__iter__") or hasattr(rows, "__getitem__")


def _suffix(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def _format(suffix: str, first_character: str) -> str:
    if suffix in (".csv", ".tsv", ".json"):
        return suffix
    if first_character == "[":
        return ".json"
    return ".jsonl" if suffix in (".jsonl", ".ndjson") or first_character in "{" else ".csv"


@contextmanager
def _unchanging(target: str | int, name: str) -> Iterator[io.BufferedReader]:
    """Open a file, and refuse what was read from it if it was written to meanwhile."""
    with open(target, "rb", closefd=isinstance(target, str)) as file:
        before = os.fstat(file.fileno())
        try:
            yield file
        finally:  # Also when the reader stops early.
            after = os.fstat(file.fileno())
            written = (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
            if written and stat.S_ISREG(before.st_mode):
                raise refusal("this changed while it was being read.", name, fix="Run again.")


@contextmanager
def _failing_as_refusal(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:
            message, fix = os.strerror(error.errno), "Check the path and its permissions."
        else:
            message, fix = str(error), "The file is damaged or cut short; fetch it again."
        raise refusal(f"the rows can't be read: {message}.", path, fix=fix) from None


def _plain_records(
    objects: Iterable[object], name: str, problems: Problems
) -> Iterator[tuple[str, int, Any]]:
    for position, item in enumerate(objects, 1):
        try:
            value = plain(item)
        except NotJsonError as error:
            problems.add(Problem(str(error), name, position, error.fix), ("value", error.field))
            continue
        if _text_bytes(value) > MAX_ROW_BYTES:
            raise refusal(ROW_TOO_LARGE, name, position, LARGE_ROW_FIX)
        yield name, position, value


def _text_bytes(value: object) -> int:
    if isinstance(value, str):
        return len(value) if value.isascii() else len(value.encode())
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(map(_text_bytes, items), len(items))
