"""Finding the delimiter and the header of a table that a person or a spreadsheet saved. No I/O."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import attrs

from task_render._problems import refusal
from task_render._rows.row_format import RowFormat

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs"}
# A number or a date, the end of a sentence, or many words.
_NOT_A_NAME = re.compile(r"\A[\d\s.,:/+-]+\Z|\w{3}[.?!](?:\s|\Z)|\?\Z|\A(?:\S+\s+){7}")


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

    @property
    def is_spaced(self) -> bool:
        return len(self.cells) > 1 and all(cell.startswith(" ") for cell in self.cells[1:])

    @property
    def has_names(self) -> bool:
        """Whether it reads like a header, and not like data or a sentence."""
        names = self.filled
        distinct = len(set(names)) == len(names)
        return distinct and not self.is_spaced and not any(map(_NOT_A_NAME.search, names))

    @property
    def has_field_names(self) -> bool:
        return all(cell.isidentifier() and cell.islower() for cell in self.filled)


@attrs.frozen
class _Fit:
    layout: TableLayout
    score: tuple[int, bool]
    """Records that fit the header less those that don't, and whether the quoting is sound."""
    is_flawless: bool = False
    """Whether a header of names has rows under it, and every one of them fits."""
    doubtful_header: int | None = None
    """A line that may be the header, if the lines above it are titles."""


def find_layout(sample: Sequence[str], name: str, usual: str, form: RowFormat) -> TableLayout:
    """The layout that fits the first lines best. `usual` is the delimiter of the file's suffix."""
    quoted = form.quotes is not False
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', sample[0], re.IGNORECASE):
        layout = TableLayout(declared[1], quoted, 2)  # Excel's way to name the delimiter.
        return layout if form.columns else _fit(["\n", *sample[1:]], layout).layout
    layouts = [TableLayout(delimiter, quoted) for delimiter in _DELIMITERS]
    if form.columns:
        return max(layouts, key=partial(_fit_without_header, sample, len(form.columns), usual))
    fits = [_fit(sample, layout) for layout in layouts]
    # What another delimiter reads as a whole table is no title.
    first_table = min((f.layout.header_line for f in fits if f.is_flawless), default=len(sample))
    fits = [f if f.layout.header_line <= first_table else _Fit(f.layout, (0, False)) for f in fits]
    # Prose has commas and semicolons but hardly tabs, so a tab wins a tie.
    fits.sort(key=lambda fit: (fit.score, fit.layout.delimiter == "\t"), reverse=True)
    best, runner_up = fits[0].layout, fits[1].layout
    if not fits[0].score[0]:
        for fit in fits:
            if fit.doubtful_header:
                message = (
                    f"this is either one column, or a title above a table of "
                    f"{_DELIMITERS[fit.layout.delimiter]} from line {fit.doubtful_header} on."
                )
                fix = "Delete the title. For one column, put the line sep=| at the top."
                raise refusal(message, name, fit.layout.header_line, fix)
        return next(fit.layout for fit in fits if fit.layout.delimiter == usual)
    if fits[0].score == fits[1].score and best.delimiter != "\t":
        either = f"{_DELIMITERS[best.delimiter]} or by {_DELIMITERS[runner_up.delimiter]}"
        fix = f"Put the line sep={best.delimiter} or sep={runner_up.delimiter} at the top."
        raise refusal(f"the cells could be separated by {either}.", name, best.header_line, fix)
    return best


def _fit_without_header(
    sample: Sequence[str], width: int, usual: str, layout: TableLayout
) -> tuple[int, ...]:
    fitting = sum(len(record.cells) == width for record in _records(sample, layout))
    fitting *= width > 1
    return fitting, fitting > 0 and layout.delimiter == "\t", layout.delimiter == usual


def _fit(sample: Sequence[str], layout: TableLayout) -> _Fit:
    sound = _has_sound_quotes(sample, layout)
    # A stray quote in a TSV must not hide the lines that speak for tabs.
    is_trusted = sound or layout.delimiter != "\t"
    records = list(_records(sample, layout if is_trusted else attrs.evolve(layout, quoted=False)))
    if not records:
        return _Fit(layout, (0, sound))
    at, doubtful = _header_index(records)
    header = records[at]
    if header.is_spaced:
        layout = attrs.evolve(layout, spaced=True)
        records = list(_records(sample, layout))
    width = len(header.cells)
    votes = [1 if len(r.cells) > 1 and len(r.filled) <= width else -1 for r in records[at:]]
    score = max(1, sum(votes)) if width > 1 else 0
    is_flawless = sound and header.has_names and score == len(votes) > 1
    return _Fit(
        attrs.evolve(layout, header_line=header.line), (score, sound), is_flawless, doubtful
    )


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


def _header_index(records: Sequence[_Record]) -> tuple[int, int | None]:
    """Which record is the header, and the line of a later one that could be it instead."""
    first = _after_set_off_titles(records)
    # A line with one cell is a title if it is padded to the table's width, or if names follow.
    at = first + len(list(takewhile(lambda record: len(record.filled) == 1, records[first:])))
    if at == first or at == len(records):
        return first, None
    title, header = records[at - 1], records[at]
    if len(title.cells) == len(header.cells) == 2 and not title.cells[0]:
        return at - 1, None  # `,name` is how pandas heads one column and its index.
    is_table = all(len(record.cells) == len(header.cells) for record in records[at:])
    is_mostly_table = 2 * sum(len(record.cells) > 1 for record in records) > len(records)
    if len(title.cells) == len(header.cells) or (
        header.has_names and (is_table or is_mostly_table)
    ):
        return at, None
    return first, header.line if is_table and len(records) - at > 1 else None


def _after_set_off_titles(records: Sequence[_Record]) -> int:
    """Any line is a title if an empty row sets it off from a better header than itself."""
    width = max(len(record.filled) for record in records)
    for index, (title, header, row) in enumerate(
        zip(records[:10], records[1:], records[2:], strict=False)
    ):
        if title.has_field_names and (len(title.filled) > 1 or width == 1):
            break
        is_weaker = len(title.filled) < width or not title.has_names
        if width == 1:
            is_weaker |= " " in title.filled[0] or (header.has_field_names and not row.has_names)
        if not is_weaker:
            break
        if header.after_gap and header.has_names and len(header.filled) >= width:
            return index + 1
    return 0
