"""Text as a language hands it on, without its quotes and escapes, and the way back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Self

import attrs

from task_render._escaping.core import rules
from task_render._escaping.core.place import AS_IT_IS, Place, Rule, UnwritableError, Writer
from task_render._escaping.core.skeleton import HOLE, SLOT, Change

_SCATTERED = Rule("in a string with a raw value or a variable", "it would need other quotes")


@attrs.frozen
class Excerpt:
    text: str
    origins: Sequence[tuple[int, int, Place | None]]
    """For each character: the span that spells it, and how text is written there, if it can be."""

    @classmethod
    def of(cls, text: str, start: int, end: int, place: Place = AS_IT_IS) -> Self:
        """`text[start:end]`, in which each character stands for itself."""
        origins = zip(range(start, end), range(start + 1, end + 1), repeat(place))
        return cls(text[start:end], list(origins))

    @classmethod
    def fixed(cls, text: str, slots: Iterable[int] = ()) -> Self:
        """Text that can't be changed in place. `slots` are where its slots come from."""
        positions = iter(slots)
        return cls(text, [(next(positions, -1) if c == SLOT else -1, -1, None) for c in text])

    @classmethod
    def joined(cls, excerpts: Iterable[Excerpt], separator: str = "") -> Self:
        parts = [part for excerpt in excerpts for part in (cls.fixed(separator), excerpt)][1:]
        return cls("".join(p.text for p in parts), [*chain(*(p.origins for p in parts))])

    def __getitem__(self, part: slice) -> Excerpt:
        return Excerpt(self.text[part], self.origins[part])

    def slots(self) -> list[int]:
        return [found.start() for found in re.finditer(SLOT, self.text)]

    def after(self, first: Writer) -> Excerpt:
        """The same text, for a reader that makes `first` necessary."""
        places = {p: p and p.after(first) for p in {origin[2] for origin in self.origins}}
        return Excerpt(self.text, [(start, end, places[p]) for start, end, p in self.origins])

    def at_slots(self, first_at: Callable[[int], Writer]) -> Excerpt:
        """As `after`, with the writer that `first_at` gives for each slot's index."""
        origins = list(self.origins)
        for index in self.slots():
            (origins[index],) = self[index : index + 1].after(first_at(index)).origins
        return Excerpt(self.text, origins)

    def decoded(self, escapes: str, meaning: Callable[[str], str], write: Writer) -> Excerpt:
        """The text with the `meaning` of each match of `escapes`. `write` is the reverse."""
        whole, parts, done = self.after(write), [], 0
        for found in re.finditer(escapes, self.text, re.DOTALL):
            start, end = found.span()
            if SLOT in found[0]:  # The value would be part of the syntax.
                part = self[start:end].after(rules.JOINED if found[0][0] == "\\" else rules.UNSURE)
            else:
                text, (first, _, place) = meaning(found[0]), whole.origins[start]
                origin = (first, self.origins[end - 1][1], None if text == HOLE else place)
                part = Excerpt(text, [origin] * len(text))
            parts += [whole[done:start], part]
            done = end
        return Excerpt.joined([*parts, whole[done:]]) if parts else whole

    def outward(self, change: Change) -> Iterator[Change]:
        """`change` to this text, as changes to the source, which may spell it in many pieces."""
        chosen = max(self.text.find(SLOT, change.start, change.end), change.start)
        for index in range(change.start, change.end):
            start, end, place = self.origins[index]
            if not place:
                raise UnwritableError(_SCATTERED)
            is_written = index == chosen and (change.text or self.text[index] == SLOT)
            yield Change(start, end, place.write(change.text) if is_written else "", change.number)
