"""A template in the form that a language's parser can read.

A file may have any number of placeholders, so nothing here reads all the text for one of them.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

from task_render._escaping.core.text_index import Span, TextIndex
from templating import Pattern

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Skeleton:
    """In `text`, each placeholder is a harmless identifier: its *slot*."""

    def __init__(self, file_name: str, pattern: Pattern) -> None:
        literal = "".join(part for part in pattern.parts if isinstance(part, str))
        mark = "zq"
        while mark in literal:
            mark += "q"
        pieces, slots, end = [], list[Span](), 0
        for part in pattern.parts:
            pieces.append(part if isinstance(part, str) else f"{mark}{len(slots)}z")
            start, end = end, end + len(pieces[-1])
            if not isinstance(part, str):
                slots.append((start, end))
        self.file_name, self.text, self.slots = file_name, "".join(pieces), slots
        self.index = TextIndex(self.text)
        self._slot_pattern = rf"{mark}(\d+)z"
        self._known: dict[Hashable, Any] = {}

    def once(self, work_out: Callable[["Skeleton", *Arguments], T], *arguments: *Arguments) -> T:
        """What several slots need to know of a part of the text, worked out for the first."""
        key = (work_out, arguments)
        if key not in self._known:
            self._known[key] = work_out(self, *arguments)
        known: T = self._known[key]
        return known

    def ascii(self) -> str:
        """The text with `x` for every other character, so that bytes and characters line up."""
        return re.sub(r"[^\0-\x7f]", "x", self.text)

    def before(self, slot: Span, start: int) -> str:
        """The text from `start` up to `slot`, but no further back than the slot before it."""
        index = bisect_left(self.slots, slot)
        return self.text[max(start, self.slots[index - 1][0] if index else 0) : slot[0]]

    def after(self, slot: Span, end: int) -> str:
        """The text from `slot` up to `end`, but no further on than the slot after it."""
        index = bisect_left(self.slots, slot) + 1
        return self.text[
            slot[1] : min(end, self.slots[index][1] if index < len(self.slots) else end)
        ]

    def holds_slot(self, span: Span) -> bool:
        index = bisect_left(self.slots, (span[0], 0))
        return index < len(self.slots) and self.slots[index][0] < span[1]

    def touches_slot(self, position: int) -> bool:
        """Whether one placeholder ends and the next starts at `position`."""
        index = bisect_left(self.slots, (position, 0))
        return (
            0 < index < len(self.slots)
            and self.slots[index - 1][1] == self.slots[index][0] == position
        )

    def is_alone(self, slot: Span, *, indented: bool = False) -> bool:
        """Whether the slot's line holds nothing but placeholders."""
        line = self.index.line_around(slot)
        return self.once(Skeleton._has_only_slots, line) and (
            indented or self.holds_slot((line[0], line[0] + 1))
        )

    def is_continued(self, slot: Span) -> bool:
        """Whether a backslash joins the slot's line to the one above."""
        return self.text.endswith(("\\\n", "\\\r\n"), 0, self.index.line_around(slot)[0])

    def with_slots_as(self, text: str, source_of: Callable[[int], str]) -> str:
        """`text`, made of parts of the skeleton, with the source of each slot, by its number."""
        return re.sub(self._slot_pattern, lambda found: source_of(int(found[1])), text)

    def _has_only_slots(self, line: Span) -> bool:
        return not self.with_slots_as(self.text[slice(*line)], lambda _: "").strip()
