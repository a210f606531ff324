"""A template as one language sees it: text in which each placeholder is one character."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from templating import Placeholder

# The marks are lone surrogates, which no template or row can hold. Readers take them for letters.
SLOT = "\udb80"  # A placeholder whose value is to be escaped.
HOLE = "\udb81"  # Text that is not known here: a raw placeholder, or an outer language's `$HOME`.
NEXT_WORD, NO_WORDS = "\udb82", "\udb83"  # For `| shell`: between a list's items; an empty list.
MARKS = "\udb80-\udb83"  # All of them, for a pattern's [...].

type Span = tuple[int, int]


class Slot(NamedTuple):
    number: int  # Which of the file's placeholders this is.
    placeholder: Placeholder
    taken: str = ""  # Its last filter, once a place has taken that over and off the placeholder.


class Change(NamedTuple):
    start: int
    end: int
    text: str
    number: int = -1  # The slot to blame if an outer language can't write it.


def changed(text: str, changes: Iterable[Change], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with `changes`, which are in order and lie apart."""
    pieces = []
    for change in changes:
        pieces.append(text[start : change.start])
        pieces.append(change.text)
        start = change.end
    pieces.append(text[start:end])
    return "".join(pieces)


class Skeleton:
    """`slots` are by position, in order."""

    def __init__(self, text: str, slots: Mapping[int, Slot]) -> None:
        self.text, self.slots, self._positions = text, slots, list(slots)
        self._lines = list(re.finditer(rf"(?m)^([ \t]*)([ \t{MARKS}]*+;?\r?$)?", text))

    def slots_in(self, start: int, end: int) -> list[int]:
        positions = self._positions
        return positions[bisect_left(positions, start) : bisect_left(positions, end)]

    def last_filter(self, at: int) -> str:
        return "".join(self.slots[at].placeholder.filters[-1:])

    def indentation(self, at: int) -> str:
        return self._line(at)[1]

    def is_alone(self, at: int) -> bool:
        """Whether the slot's line holds nothing but placeholders, and perhaps a semicolon."""
        return bool(self._line(at)[2])

    def _line(self, at: int) -> re.Match[str]:
        return self._lines[bisect_right(self._lines, at, key=re.Match.start) - 1]
