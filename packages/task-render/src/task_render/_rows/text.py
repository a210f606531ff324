"""Bytes to text and text to lines, in bounded memory."""

import codecs
from collections.abc import Iterable, Iterator
from typing import IO

import webencodings

from task_render._limits import (
    LARGE_ROW_FIX,
    MAX_BLANK_LINES,
    MAX_ROW_BYTES,
    ROW_TOO_LARGE,
    utf8_size,
)
from task_render._problems import refusal

_CHUNK_BYTES = 1 << 16


def decoded_chunks(file: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """The file's text. A byte-order mark wins over `encoding`, which defaults to UTF-8."""
    try:
        "".encode(encoding or "utf-8")  # Unlike `codecs.lookup`, this takes text encodings only.
        codec = codecs.lookup(encoding or "utf-8")
    except LookupError:
        fix = "Give --encoding a name such as utf-8, cp1252, latin-1 or shift_jis."
        raise refusal(f"{encoding!r} is not a known encoding.", name, fix=fix) from None
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), "strict")
    line, finished = 1, False
    while not finished:
        try:
            data = file.read(_CHUNK_BYTES)
        except Exception as error:  # Each kind of compression has errors of its own.
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            fix = "The file is damaged or cut short; fetch it again."
            raise refusal(f"the rows can't be read: {error}.", name, fix=fix) from None
        finished = not data
        try:
            text = decoder.decode(data, finished)
        except UnicodeError as error:
            used = decoder.encoding.codec_info
            if isinstance(error, UnicodeDecodeError):
                line += used.decode(error.object[: error.start], "replace")[0].count("\n")
            fix = "Name its encoding with --encoding (Excel on Windows saves cp1252)."
            raise refusal(f"this line is not {used.name} text.", name, line, fix) from None
        line += text.count("\n")
        yield text


def line_batches(chunks: Iterable[str], name: str, end: str = "\n") -> Iterator[list[str]]:
    """Lines without their `end`, as many at a time as a chunk holds."""
    unfinished: list[str] = []
    size = done = 0
    for chunk in chunks:
        first, *lines = chunk.split(end)
        unfinished.append(first)
        size += utf8_size(first)
        if size > MAX_ROW_BYTES:
            raise refusal(ROW_TOO_LARGE, name, done + 1, LARGE_ROW_FIX)
        if lines:
            lines.insert(0, "".join(unfinished))
            unfinished = [lines.pop()]
            size, done = utf8_size(unfinished[0]), done + len(lines)
            yield lines
    if size:
        yield ["".join(unfinished)]


class BlankLines:
    """Counts them, since a small compressed file can hold billions."""

    def __init__(self, name: str) -> None:
        self._name, self._count, self._size = name, 0, 0

    def add(self, line: int, size: int, count: int = 1) -> None:
        self._count, self._size = self._count + count, self._size + size
        others = line - self._count  # A file may have one after each row.
        if self._count - others > MAX_BLANK_LINES or self._size - 1024 * others > MAX_ROW_BYTES:
            message = f"blank lines are over {MAX_BLANK_LINES:,} or {MAX_ROW_BYTES >> 20} MiB."
            raise refusal(message, self._name, line, "Delete them.")
