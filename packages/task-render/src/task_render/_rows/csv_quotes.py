"""Telling a cell of several lines from rows that two stray quotes have joined. No I/O."""

import re
from collections.abc import Sequence

from task_render._rows.csv_layout import TableLayout

_IN_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}"


def may_be_rows(lines: Sequence[str], cells: int, width: int, layout: TableLayout) -> bool:
    """Whether the lines of one record of so many `cells` would also do as rows of the table."""
    first, *rest = [line for line in lines if line.strip()]
    if layout.delimiter == "\t" and cells == width:
        # A tab after the opening quote is no indent, whatever the lines below are like.
        has_tab_in_quotes = "\t" in first.rpartition('\t"')[2]
        if rest and has_tab_in_quotes and _cells_in(first, layout) == width:
            return True
        # Nor is one between the last line's text and the closing quote.
        ending = rest[-1].partition('"\t')[0].strip("\t") if rest else ""
        if "\t" in ending and _cells_in(rest[-1], layout) == width:
            return True
        rest = [line for line in rest if line[0] != "\t"]  # They may be indented code.
    if not rest or not all(layout.delimiter in line for line in (first, *rest)):
        return False
    if cells != width:  # A program that quotes cells writes all of them.
        return True
    counts = [_cells_in(line, layout) for line in (first, *rest)]
    if layout.delimiter == "\t":  # Text seldom holds a tab, so one whole row is enough.
        return width in (counts[0], counts[-1])
    # The rows between may lack their last cells.
    return counts[0] == counts[-1] == max(counts) == width and min(counts) > 1


def _cells_in(line: str, layout: TableLayout) -> int:
    """Delimiters in a quoted cell don't count, nor those that look like prose or code."""
    delimiter = re.escape(layout.delimiter)
    quoted_cell = rf'(?<![^{delimiter}])"(?:[^"]++|"")*+"(?![^{delimiter}\r\n])'
    line = re.sub(quoted_cell, "", line)
    if layout.delimiter != "\t" and not layout.spaced:
        line = re.sub(f"{_IN_BRACKETS}|{delimiter} ", "_", line)
    return line.count(layout.delimiter) + 1
