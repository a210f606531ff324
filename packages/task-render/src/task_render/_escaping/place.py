"""The interface between a language and the renderer."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import attrs

from templating import Pattern

Span = tuple[int, int]
Writer = Callable[[str], str]
SLOT = "\0"


@attrs.frozen
class Skeleton:
    """A template with a harmless identifier for each placeholder, so that a parser can read it."""

    file_name: str
    text: str
    slots: tuple[Span, ...]

    @classmethod
    def of(cls, file_name: str, pattern: Pattern) -> Self:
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
        return cls(file_name, "".join(pieces), tuple(slots))

    def ascii(self) -> str:
        """The text with `x` for every other character, so that bytes and characters line up."""
        return re.sub(r"[^\0-\x7f]", "x", self.text)

    def line_around(self, span: Span) -> Span:
        end = self.text.find("\n", span[1])
        return self.text.rfind("\n", 0, span[0]) + 1, len(self.text) if end < 0 else end

    def is_alone(self, slot: Span, *, indented: bool = False) -> bool:
        """Whether the slot's line holds nothing but placeholders."""
        start, end = self.line_around(slot)
        on_line = [span for span in self.slots if start <= span[0] < end]
        rest = len("".join(self.text[start:end].split())) - sum(b - a for a, b in on_line)
        return not rest and (indented or on_line[0][0] == start)

    def touches_slot(self, position: int) -> bool:
        """Whether one placeholder ends and the next starts at `position`."""
        return sum(position in span for span in self.slots) > 1


@attrs.frozen
class Fix:
    """Advice, and the edit that follows it: `span` of the skeleton becomes `text`.

    In `text`, `SLOT` stands for the placeholder with `filter` added. No span means the slot's own,
    and no text means that no edit of one line would do.
    """

    advice: str
    filter: str = ""
    text: str = SLOT
    span: Span | None = None


class UnwritableError(Exception):
    """The value breaks `rule`, by `culprit` if one character is to blame."""

    def __init__(self, rule: str, culprit: str, fix: Fix) -> None:
        self.rule, self.culprit, self.fix = rule, culprit, fix


@attrs.frozen
class Place:
    """How values are written at one placeholder. Each writer may raise `UnwritableError`."""

    where: str
    write: Writer
    literal: Callable[[object], str] | None = None
    """For a value that is not a string. Without it, the value's JSON text goes to `write`."""
    finished: Mapping[str, Writer] = attrs.Factory(dict)
    """By filter, for the result of `json`, `shell` or `html`. Without one, `write` takes it."""
    requote: "Fix | None" = None
    """For a place between inner quotes: the edit that takes the placeholder out of them."""


@attrs.frozen
class Fence:
    """A body between two marks, which must change if a value would close it early."""

    opening: Span
    body: Span
    closing: Span
    new_marks: Callable[[str], tuple[str, str] | None]
    """Given the rendered body: the opening and closing marks, or None to keep them."""


@attrs.frozen
class Reading:
    places: Sequence[Place]
    fences: Sequence[Fence] = ()
    raw: Writer = str
