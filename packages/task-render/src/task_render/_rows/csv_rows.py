"""Rows from CSV or TSV. Every cell stays the text that was typed."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from task_render._limits import (
    LARGE_ROW_FIX,
    MAX_LINES_IN_ROW,
    MAX_ROW_BYTES,
    ROW_TOO_LARGE,
    utf8_size,
)
from task_render._problems import Problems, refusal
from task_render._rows.csv_layout import find_layout
from task_render._rows.csv_quotes import may_be_rows
from task_render._rows.row_format import RowFormat
from task_render._rows.text import BlankLines, line_batches

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1 << 20
_NO_QUOTES = "If quotes are ordinary letters in this file, add --no-quotes (quotes = false)."
_TITLE_FIX = " If line {} is a title and not the header, delete it."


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
    """Lines with their ends, for `csv`. It keeps those of the record that is being read."""

    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks, self._name = chunks, name
        self.start_record(1)

    def start_record(self, line: int) -> None:
        self.record_line, self.record_bytes, self.record = line, 0, list[str]()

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
                fix = f"{LARGE_ROW_FIX} {_NO_QUOTES}"
                raise refusal(ROW_TOO_LARGE, self._name, self.record_line, fix)
            self.record.append(line)
            if len(self.record) > MAX_LINES_IN_ROW:
                message = f"this row is over the limit of {MAX_LINES_IN_ROW:,} lines a row."
                raise refusal(
                    message, self._name, self.record_line, f"{LARGE_ROW_FIX} {_NO_QUOTES}"
                )
            yield line


class Table:
    """`usual` is the delimiter that the file's suffix speaks for."""

    def __init__(self, chunks: Iterator[str], name: str, usual: str, form: RowFormat) -> None:
        # The module's limit is global, so it is only ever raised. `_Lines` enforces ours.
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
        self._name, self._form, self._source = name, form, _Lines(chunks, name)
        lines, sample, size = iter(self._source), [], 0
        for line in lines:
            sample.append(line)
            size += len(line)
            if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) > 4):
                break
        self._layout = find_layout(sample or ["\n"], name, usual, form)
        self._lines = islice(chain(sample, lines), self._layout.header_line - 1, None)

    def rows(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        """`(line, row)` for each row. Bad rows go to `problems`."""
        records, columns = self._records(), self._form.columns
        header_line, header = (None, list(columns)) if columns else next(records, (1, []))
        names = _field_names(header, self._name, header_line)
        unnamed = [index for index, field in enumerate(names) if not field]
        for line, cells in records:
            stray = [
                i
                for i in (*unnamed, *range(len(names), len(cells)))
                if "".join(cells[i : i + 1]).strip()
            ]
            if fault := self._fault(cells, stray, header, header_line):
                problems.add_bad_row(refusal(fault[0], self._name, line, fault[1], fault[1]))
                continue
            row = TableRow(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            if unnamed:
                del row[""]
            if stray:  # pandas and R leave the heading of their index empty.
                row = TableRow({"column_1": cells[0], **row})
            yield line, row

    def counts(self) -> Iterator[int]:
        """Counts that add up to the number of rows."""
        return (1 for _ in islice(self._records(), self._form.columns is None, None))

    def _fault(
        self, cells: list[str], stray: list[int], header: list[str], header_line: int | None
    ) -> tuple[str, str] | None:
        """What is wrong with the row, and the fix."""
        lines = self._source.record
        is_in_doubt = len(lines) > 1 and self._form.quotes is None
        if is_in_doubt and may_be_rows(lines, len(cells), len(header), self._layout):
            message = f"a quote joins these {len(lines)} lines, and each could be a row."
            return message, f"{_NO_QUOTES} If they enclose cells, add --quotes (quotes = true)."
        if stray and stray != [0]:
            names = f"the header on line {header_line}" if header_line else "--columns"
            message = (
                f"this row has more cells than {names} names: cell {stray[-1] + 1} has no heading."
            )
            fix = "Quote cells that hold the delimiter, or head the column."
            return message, fix + _TITLE_FIX.format(header_line) * bool(header_line)
        if len(cells) == 1 < len(header):
            message = "this line has no delimiter, so it could be a note or a row with one cell."
            return message, "Delete it, or add delimiters for its empty cells."
        if len(header) > 1 and header_line and cells == header:
            return "this row repeats the header.", "Delete it."
        if len(header) > 1 and not header_line and _are_names(cells, header):
            return "this row is a header.", "Leave --columns out."
        return None

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        source, first_line = self._source, self._layout.header_line
        reader, blanks = self._layout.records(source.limited(self._lines)), BlankLines(self._name)
        source.start_record(first_line)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield source.record_line, cells
                else:
                    blanks.add(source.record_line, source.record_bytes)
                source.start_record(first_line + reader.line_num)
        except csv.Error as error:
            message = f"this row's quoting is broken: {str(error).partition(' - ')[0]}."
            fix = (
                'Quote a cell that holds a quote or a line break, and double its quotes: "a ""b""".'
            )
            raise refusal(message, self._name, source.record_line, f"{fix} {_NO_QUOTES}") from None


def _are_names(cells: Sequence[str], names: Sequence[str]) -> bool:
    pairs = zip(cells, names, strict=False)
    return len(cells) == len(names) and all(folded(a) == folded(b) for a, b in pairs)


def _field_names(header: Sequence[str], name: str, line: int | None) -> list[str]:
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
            raise refusal(message, name, line, "Rename one, or add --columns if this is a row.")
    return names
