"""Searching one text again and again, at a cost that does not grow with the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

Span = tuple[int, int]


class TextIndex:
    """Each pattern is searched for once, and then looked up by position."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts: dict[str, list[int]] = {}

    def last(self, pattern: str, before: int) -> int:
        """Where the last match starts that starts before `before`, or -1."""
        starts = self._starts_of(pattern)
        index = bisect_left(starts, before)
        return starts[index - 1] if index else -1

    def line_around(self, span: Span) -> Span:
        breaks = self._starts_of("\n")
        index = bisect_left(breaks, span[1])
        return self.last("\n", span[0]) + 1, breaks[index] if index < len(breaks) else len(
            self._text
        )

    def line_number(self, position: int) -> int:
        return bisect_left(self._starts_of("\n"), position) + 1

    def _starts_of(self, pattern: str) -> list[int]:
        if pattern not in self._starts:
            self._starts[pattern] = [found.start() for found in re.finditer(pattern, self._text)]
        return self._starts[pattern]


def match_around(matches: Sequence[re.Match[str]], position: int) -> re.Match[str] | None:
    """Which of `matches`, in the order of the text, holds `position`."""
    index = bisect_right(matches, position, key=re.Match.start)
    return matches[index - 1] if index and position < matches[index - 1].end() else None


def is_between_flips(flips: Sequence[int], position: int) -> bool:
    """`flips` are where something opens and where it closes, by turns."""
    return bisect_right(flips, position) % 2 == 1
