"""Rows from CSV or TSV. Every cell stays the text that was typed."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from task_render._limits import LARGE_ROW_FIX, MAX_ROW_BYTES, ROW_TOO_LARGE, utf8_size
from task_render._problems import Problems, refusal
from task_render._rows.csv_layout import find_layout
from task_render._rows.text import line_batches

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1 << 20
_TITLE_FIX = "If line {} is a title and not the header, delete it."


@lru_cache(maxsize=1024)
def folded(header: str) -> str:
    """`Best Answer` and `bestAnswer` as `best_answer`."""
    words = re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFC", header)).lower()
    # Vowel signs are marks, which `\w` would take for gaps.
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in words)
    return "_".join("".join(kept).split())


class TableRow(dict[str, Any]):
    """A row whose fields also answer to their headers as typed."""

    __slots__ = ()

    def __missing__(self, name: str) -> Any:
        if isinstance(name, str) and folded(name) in self:
            return self[folded(name)]
        raise KeyError(name)


class _Lines:
    """Lines with their ends, for `csv`. Counts the bytes of the record that is being read."""

    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks, self._name = chunks, name
        self.record_line, self.record_bytes = 1, 0

    def __iter__(self) -> Iterator[str]:
        first = next(self._chunks, "")
        if "\0" in first[:8]:
            fix = "If it is UTF-16 without a byte-order mark, add --encoding utf-16-le."
            raise refusal("this is not a text file.", self._name, 1, fix)
        # Excel for Mac ends lines with a bare CR.
        end = "\r" if re.match(r'(?:[^\r\n"]|"[^"]*")*+\r+[^\r\n]', first) else "\n"
        for lines in line_batches(chain([first], self._chunks), self._name, end):
            for line in lines:
                yield line + end

    def limited(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self.record_bytes += utf8_size(line)
            if self.record_bytes > MAX_ROW_BYTES:
                raise refusal(ROW_TOO_LARGE, self._name, self.record_line, LARGE_ROW_FIX)
            yield line


def csv_rows(
    chunks: Iterator[str], name: str, usual_delimiter: str, problems: Problems
) -> Iterator[tuple[int, Any]]:
    """`(line, row)` for each row under the header. Bad rows go to `problems`."""
    # The module's limit is global, so it is only ever raised. `_Lines` enforces ours.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    records = _records(_Lines(chunks, name), name, usual_delimiter)
    header_line, header = next(records, (1, []))
    names = _field_names(header, name, header_line)
    unnamed = [index for index, field in enumerate(names) if not field]
    for line, cells in records:
        stray = [
            i
            for i in (*unnamed, *range(len(names), len(cells)))
            if "".join(cells[i : i + 1]).strip()
        ]
        if stray and stray != [0]:
            message = (
                f"this row has more cells than the header on line {header_line} names: "
                f"cell {stray[-1] + 1} has no heading."
            )
            fix = "Quote cells that hold the delimiter, or head the column. "
            problems.add(
                refusal(message, name, line, fix + _TITLE_FIX.format(header_line), "cells")
            )
        elif len(cells) == 1 < len(header):
            message = "this line has no delimiter, so it could be a note or a row with one cell."
            fix = "Delete it, or add delimiters for its empty cells."
            problems.add(refusal(message, name, line, fix, "note"))
        elif cells == header and len(header) > 1:
            problems.add(
                refusal("this row repeats the header.", name, line, "Delete it.", "header")
            )
        else:
            row = TableRow(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            if unnamed:
                del row[""]
            if stray:  # pandas and R leave the heading of their index empty.
                row = TableRow({"column_1": cells[0], **row})
            yield line, row


def _records(source: _Lines, name: str, usual_delimiter: str) -> Iterator[tuple[int, list[str]]]:
    lines, sample, size = iter(source), [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) > 4):
            break
    if not sample:
        return
    layout = find_layout(sample, name, usual_delimiter)
    reader = layout.records(
        source.limited(islice(chain(sample, lines), layout.header_line - 1, None))
    )
    source.record_line = layout.header_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield source.record_line, cells
            source.record_line, source.record_bytes = layout.header_line + reader.line_num, 0
    except csv.Error as error:
        reason = str(error).partition(" - ")[0]
        fix = 'Quote a cell that holds a quote or a line break, and double its quotes: "a ""b""".'
        raise refusal(
            f"this row's quoting is broken: {reason}.", name, source.record_line, fix
        ) from None


def _field_names(header: Sequence[str], name: str, line: int) -> list[str]:
    """The field for each column, or "" where the heading is empty."""
    names = [
        folded(heading) or (f"column_{number}" if heading.strip() else "")
        for number, heading in enumerate(header, 1)
    ]
    first: dict[str, int] = {}
    for index, field in enumerate(names):
        if field and first.setdefault(field, index) != index:
            message = (
                f"the headers {header[first[field]]!r} and {header[index]!r} are both {field}."
            )
            raise refusal(message, name, line, "Rename one of them.")
    return names
