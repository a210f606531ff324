"""Bytes to text and text to lines, in bounded memory."""

import codecs
import io
from collections.abc import Iterable, Iterator

import webencodings

from task_render._limits import LARGE_ROW_FIX, MAX_ROW_BYTES, ROW_TOO_LARGE, utf8_size
from task_render._problems import refusal

_CHUNK_BYTES = 1 << 16


def decoded_chunks(file: io.BufferedIOBase, name: str, encoding: str | None) -> Iterator[str]:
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
        data = file.read(_CHUNK_BYTES)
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
