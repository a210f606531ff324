"""One file of rows, in whatever format."""

import importlib
import io
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, Any

lazy from xopen import xopen

from task_render._limits import LARGE_ROW_FIX, MAX_ROW_BYTES
from task_render._problems import Problems, refusal
from task_render._rows.formats import CSV, JSON, JSON_LINES, TSV, Format, starting_with
from task_render._rows.row_format import RowFormat
from task_render._rows.suffixes import format_of
from task_render._rows.text import decoded_chunks

STANDARD_INPUT = "-"
type Signature = tuple[int, int, int, int]
_INPUT_NAME = "<stdin>"


class OpenFile:
    """A file of rows, which a reader takes either as `binary` or as `text()`."""

    def __init__(
        self, binary: io.BufferedReader, name: str, form: RowFormat, is_only: bool, stack: ExitStack
    ) -> None:
        self.binary, self.name, self.form, self.is_only = binary, name, form, is_only
        self.start, self.is_compressed = binary.peek(8), False
        self._stack = stack
        self._text: Iterator[str] | None = None

    def text(self) -> Iterator[str]:
        """What is left of it, decompressed and decoded, in chunks that may end anywhere."""
        if self._text is None:
            stream: IO[bytes] = self.binary
            if not self.start.startswith((b"{", b"[")):  # Plain JSON is spared the slow import.
                stream = self._stack.enter_context(xopen(self.binary, "rb", threads=0))
            self.is_compressed = stream is not self.binary
            self._text = decoded_chunks(stream, self.name, self.form.encoding)
        return self._text

    def first_character(self) -> str:
        """The first in the text's first chunk that is no white space. It stays in `text()`."""
        first = next(self.text())
        self._text = chain([first], self.text())
        return first.lstrip()[:1]


class RowFile(ABC):
    """The reader of one format. Only one of `records` and `counts` is called, and only once."""

    def __init__(self, file: OpenFile) -> None:
        self.file, self.name = file, file.name

    @abstractmethod
    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        """`(line, value)` for each row. `values.plain_records` makes them from Python's objects.

        A bad row goes to `problems`. A fault past which nothing can be read raises a `refusal`.
        """

    @abstractmethod
    def counts(self) -> Iterator[int]:
        """Numbers that add up to how many rows there are, so that too many are refused early."""

    def fraction_read(self) -> float:
        """For the estimate of how many rows there are."""
        binary = self.file.binary
        return binary.tell() / max(1, os.fstat(binary.fileno()).st_size)

    @property
    def is_compressed(self) -> bool:
        return self.file.is_compressed


def signature_of(descriptor: int) -> Signature:
    status = os.fstat(descriptor)
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


@contextmanager
def open_rows(
    path: str, form: RowFormat, *, is_only: bool = False
) -> Iterator[tuple[RowFile, Signature]]:
    """`is_only` says that no other file has rows."""
    is_input = path == STANDARD_INPUT
    name = _INPUT_NAME if is_input else path
    with _failing_as_refusal(name), ExitStack() as stack:
        binary = stack.enter_context(_unchanging(None if is_input else path, name))
        signature, file = (
            signature_of(binary.fileno()),
            OpenFile(binary, name, form, is_only, stack),
        )
        kind = _format(file)
        _refuse_unfit_options(kind, form, name)
        module, reader = kind.reader.split(".")
        yield getattr(importlib.import_module(f"{__package__}.{module}"), reader)(file), signature


def _format(file: OpenFile) -> Format:
    """By its first bytes, or else its suffix, or else the options and its first character."""
    by_name, by_start = format_of(file.name, or_not_read=True), starting_with(file.start)
    for kind in (by_name, by_start):
        if kind and not kind.reader:
            raise refusal(f"{kind.name} can't be read.", file.name, fix=kind.fix)
    if (told := by_start or by_name) and told is not JSON_LINES:  # A `.jsonl` may hold an array.
        return told
    if not told and (file.form.columns is not None or file.form.quotes is not None):
        return CSV
    if (first := file.first_character()) == "[" or file.form.within is not None:
        return JSON
    return JSON_LINES if told or file.name == _INPUT_NAME or first in ("{", "") else CSV


def _refuse_unfit_options(kind: Format, form: RowFormat, name: str) -> None:
    fix = "Leave it out."
    if form.within is not None and kind is not JSON:
        raise refusal(f"--within is for JSON, and this is {kind.name}.", name, fix=fix)
    if form.columns is not None and kind not in (CSV, TSV):
        raise refusal(f"--columns is for tables, and this is {kind.name}.", name, fix=fix)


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
