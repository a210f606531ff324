"""One file of rows, in whatever format."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, Protocol

from task_render._limits import LARGE_ROW_FIX, MAX_ROW_BYTES
from task_render._problems import Problems, refusal
from task_render._rows.json_lines import count_json_lines, json_lines
from task_render._rows.row_format import RowFormat
from task_render._rows.suffixes import CSV, JSON, JSON_LINES, PARQUET, TSV, format_of, not_read
from task_render._rows.text import decoded_chunks

if TYPE_CHECKING:
    from task_render._rows.csv_rows import Table

STANDARD_INPUT = "-"
Signature = tuple[int, int, int, int]
# How a file of each of these formats starts, whatever it is called.
_SUFFIX_BY_START = {
    b"PAR1\x15": ".parquet",
    b"PK\3\4": ".zip",
    b"ARROW1": ".arrow",
    b"\xd0\xcf\x11\xe0": ".xls",
}


class RowFile(Protocol):
    name: str
    is_compressed: bool

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        """`(line, value)` for each row."""

    def counts(self) -> Iterator[int]:
        """In place of `records`: numbers that add up to how many rows there are."""

    def fraction_read(self) -> float: ...


def signature_of(descriptor: int) -> Signature:
    status = os.fstat(descriptor)
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


@contextmanager
def open_rows(
    path: str, form: RowFormat, *, is_only: bool = False
) -> Iterator[tuple[RowFile, Signature]]:
    """`is_only` says that no other file has rows."""
    is_input = path == STANDARD_INPUT
    name = "<stdin>" if is_input else path
    with _failing_as_refusal(name), ExitStack() as stack:
        file = stack.enter_context(_unchanging(None if is_input else path, name))
        signature, start = signature_of(file.fileno()), file.peek(8)
        by_start = next((s for magic, s in _SUFFIX_BY_START.items() if start.startswith(magic)), "")
        if other := not_read(path) or not_read(f"x{by_start}"):
            raise refusal(f"{other[0]} can't be read.", name, fix=other[1])
        if PARQUET in (format_of(path), format_of(f"x{by_start}")):
            from task_render._rows.parquet_rows import ParquetRows

            _refuse_unfit_options(PARQUET, form, name)
            yield ParquetRows(file, name), signature
            return
        stream: IO[bytes] = file
        if not start.startswith((b"{", b"[")):  # Plain JSON is spared the slow import.
            from xopen import xopen

            stream = stack.enter_context(xopen(file, "rb", threads=0))
        chunks = decoded_chunks(stream, name, form.encoding)
        rows = _TextRows(file, name, format_of(path), chunks, form, is_only)
        rows.is_compressed = stream is not file
        yield rows, signature


class _TextRows:
    is_compressed = False

    def __init__(
        self,
        file: io.BufferedReader,
        name: str,
        by_name: str | None,
        chunks: Iterator[str],
        form: RowFormat,
        is_only: bool,
    ) -> None:
        first = next(chunks)
        self.name, self._file, self._chunks, self._form = name, file, chain([first], chunks), form
        self._format = _format(by_name, first.lstrip()[:1], form, name == "<stdin>")
        self._may_wrap_rows = is_only and by_name == JSON
        _refuse_unfit_options(self._format, form, name)

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        if self._format == JSON_LINES:
            return json_lines(self._chunks, self.name)
        if self._format == JSON:
            from task_render._rows.json_values import json_values

            return json_values(self._chunks, self.name, self._form.within, self._may_wrap_rows)
        return self._table().rows(problems)

    def counts(self) -> Iterator[int]:
        if self._format == JSON_LINES:
            return count_json_lines(self._chunks, self.name)
        if self._format == JSON:
            from task_render._rows.json_values import count_json_values

            return count_json_values(self._chunks, self.name, self._form.within)
        return self._table().counts()

    def fraction_read(self) -> float:
        return self._file.tell() / max(1, os.fstat(self._file.fileno()).st_size)

    def _table(self) -> "Table":
        from task_render._rows.csv_rows import Table

        return Table(self._chunks, self.name, "\t" if self._format == TSV else ",", self._form)


def _format(by_name: str | None, first_character: str, form: RowFormat, is_input: bool) -> str:
    if by_name in (CSV, TSV, JSON):
        return by_name
    if by_name is None and (form.columns is not None or form.quotes is not None):
        return CSV
    if first_character == "[" or form.within is not None:
        return JSON
    return JSON_LINES if by_name or is_input or first_character in "{" else CSV


def _refuse_unfit_options(kind: str, form: RowFormat, name: str) -> None:
    if form.within is not None and kind != JSON:
        raise refusal(f"--within is for JSON, and this is {kind}.", name, fix="Leave it out.")
    if form.columns is not None and kind not in (CSV, TSV):
        raise refusal(f"--columns is for tables, and this is {kind}.", name, fix="Leave it out.")


@contextmanager
def _unchanging(path: str | None, name: str) -> Iterator[io.BufferedReader]:
    """Open a file, and refuse what was read from it if it was written to meanwhile."""
    # By its descriptor, so that `xopen` goes by the content and not by the name.
    with open(os.dup(0) if path is None else os.open(path, os.O_RDONLY), "rb") as file:
        descriptor = os.dup(file.fileno())
        before = os.fstat(descriptor)
        try:
            yield file
        finally:  # Also when the reader stops early.
            after = os.fstat(descriptor)
            os.close(descriptor)
            written = (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
            if written and stat.S_ISREG(before.st_mode):
                raise refusal("this changed while it was being read.", name, fix="Run again.")


@contextmanager
def _failing_as_refusal(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"the rows can't be read: {os.strerror(error.errno) if error.errno else error}."
        raise refusal(message, path, fix="Check the path and its permissions.") from None
    except MemoryError:
        message = f"a row takes more memory than there is. The limit is {MAX_ROW_BYTES >> 20} MiB."
        raise refusal(message, path, fix=LARGE_ROW_FIX) from None
