"""Finding the delimiter and the header of a table that a person or a spreadsheet saved. No I/O."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import attrs

from task_render._problems import refusal

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/+-]+")


@attrs.frozen
class TableLayout:
    delimiter: str
    quoted: bool = True
    header_line: int = 1
    spaced: bool = False
    """Whether a space follows each delimiter, as people type it."""

    def records(self, lines: Iterable[str], *, strict: bool = True) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=quoting,
            skipinitialspace=self.spaced,
            strict=strict,
        )


@attrs.frozen
class _Record:
    line: int
    cells: Sequence[str]
    after_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


def find_layout(sample: Sequence[str], name: str, usual: str) -> TableLayout:
    """The layout that fits the first lines best. `usual` is the delimiter of the file's suffix."""
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', sample[0], re.IGNORECASE):
        rest = ["\n", *sample[1:]]  # Excel's way to name the delimiter.
        return _fit(rest, declared[1])[1]
    fits = sorted(
        (_fit(sample, delimiter) for delimiter in _DELIMITERS),
        key=lambda fit: (fit[0], fit[1].delimiter == usual),
        reverse=True,
    )
    (best_score, best), (next_score, runner_up) = fits[:2]
    if best_score == next_score and best_score[0] and best.delimiter != "\t":
        either = f"{_DELIMITERS[best.delimiter]} or by {_DELIMITERS[runner_up.delimiter]}"
        fix = f"Put the line sep={best.delimiter} or sep={runner_up.delimiter} at the top."
        raise refusal(f"the cells could be separated by {either}.", name, best.header_line, fix)
    return best


def _fit(sample: Sequence[str], delimiter: str) -> tuple[tuple[int, bool], TableLayout]:
    """How many records agree with the header, whether the quoting is sound, and the layout."""
    layout = TableLayout(delimiter)
    sound = _has_sound_quotes(sample, layout)
    if delimiter == "\t" and not sound:
        layout = TableLayout(delimiter, quoted=False)  # Many programs write TSV with no quoting.
    records = list(_records(sample, layout))
    if not records:
        return (0, sound), layout
    at = _header_index(records)
    header_line, width = records[at].line, len(records[at].cells)
    if width > 1 and all(cell.startswith(" ") for cell in records[at].cells[1:]):
        layout = attrs.evolve(layout, spaced=True)
        records = list(_records(sample, layout))
    agreeing = sum(len(record.cells) == width for record in records[at:]) if width > 1 else 0
    return (agreeing, sound), attrs.evolve(layout, header_line=header_line)


def _has_sound_quotes(sample: Sequence[str], layout: TableLayout) -> bool:
    try:
        for _ in layout.records(sample):
            pass
    except csv.Error as error:
        return "unexpected end" in str(error)  # The sample may stop inside a cell.
    return True


def _records(sample: Sequence[str], layout: TableLayout) -> Iterator[_Record]:
    reader, line, after_gap = layout.records(sample, strict=False), 1, False
    try:
        for cells in reader:
            record = _Record(line, cells, after_gap)
            line, after_gap = reader.line_num + 1, not record.filled
            if not after_gap:
                yield record
    except csv.Error:
        return  # Reading the rows reports it.


def _header_index(records: Sequence[_Record]) -> int:
    # A line with one cell is a title, if a table follows and is most of the file.
    titles = len(list(takewhile(lambda record: len(record.filled) == 1, records)))
    rest = records[titles:]
    if titles and 2 * sum(len(record.cells) > 1 for record in rest) <= max(len(rest), titles // 4):
        titles, rest = 0, records
    if titles and len(records[titles - 1].cells) == 2 and not records[titles - 1].cells[0]:
        return titles - 1  # `,name` is how pandas heads one column and its index.
    # Longer lines are titles only if an empty row sets them off from a wider, plausible header.
    width = Counter(len(record.filled) for record in rest).most_common(1)[0][0]
    for index, record in enumerate(records[:-1]):
        following = records[index + 1]
        if len(record.filled) >= width and (width > 1 or " " not in record.filled[0].strip()):
            break
        if index + 2 < len(records) and _is_set_off_header(following, records[index + 2], width):
            return max(titles, index + 1)
        if index >= 10:
            break
    return titles


def _is_set_off_header(record: _Record, following: _Record, width: int) -> bool:
    names = record.filled
    return (
        record.after_gap
        and not following.after_gap
        and len(set(names)) == len(names) >= width
        and not any(map(_NUMBER_OR_DATE.fullmatch, names))
    )
