"""One file of rows, in whatever format."""

import io
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, Protocol

from task_render._problems import Problems, refusal
from task_render._rows.json_rows import count_json_lines, json_lines, json_values
from task_render._rows.text import decoded_chunks

STANDARD_INPUT = "-"
Signature = tuple[int, int, int, int]
_GZIP_MAGIC = b"\x1f\x8b"
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


class RowFile(Protocol):
    name: str

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        """`(line, value)` for each row."""

    def counts(self) -> Iterator[int]:
        """In place of `records`: numbers that add up to how many rows there are."""

    def fraction_read(self) -> float: ...


def format_suffix(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def signature_of(descriptor: int) -> Signature:
    status = os.fstat(descriptor)
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


@contextmanager
def open_rows(path: str, encoding: str | None) -> Iterator[tuple[RowFile, Signature]]:
    suffix = format_suffix(path)
    if suffix in _SPREADSHEETS:
        raise refusal("a workbook can't be read.", path, fix="Save the sheet as CSV.")
    is_input = path == STANDARD_INPUT
    name = "<stdin>" if is_input else path
    with _failing_as_refusal(name), ExitStack() as stack:
        file = stack.enter_context(_unchanging(0 if is_input else path, name))
        signature = signature_of(file.fileno())
        if suffix == ".parquet":
            from task_render._rows.parquet_rows import ParquetRows

            yield ParquetRows(file, name), signature
            return
        stream: io.BufferedIOBase = file
        if file.peek(2).startswith(_GZIP_MAGIC):
            import gzip

            stream = stack.enter_context(gzip.GzipFile(fileobj=file))
        chunks = decoded_chunks(stream, name, encoding)
        yield _TextRows(file, name, ".jsonl" if is_input else suffix, chunks), signature


class _TextRows:
    def __init__(
        self, file: io.BufferedReader, name: str, suffix: str, chunks: Iterator[str]
    ) -> None:
        first = next(chunks)
        self.name, self._file, self._chunks = name, file, chain([first], chunks)
        self._format = _format(suffix, first.lstrip()[:1])

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        if self._format == ".jsonl":
            return json_lines(self._chunks, self.name, problems)
        if self._format == ".json":
            return json_values(self._chunks, self.name)
        from task_render._rows.csv_rows import csv_rows

        return csv_rows(self._chunks, self.name, "\t" if self._format == ".tsv" else ",", problems)

    def counts(self) -> Iterator[int]:
        if self._format == ".jsonl":
            return count_json_lines(self._chunks, self.name)
        return (1 for _ in self.records(Problems()))

    def fraction_read(self) -> float:
        return self._file.tell() / max(1, os.fstat(self._file.fileno()).st_size)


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
