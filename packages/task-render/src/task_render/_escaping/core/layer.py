"""The stack of languages: a value is written for its innermost place, then for each around it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from task_render._escaping.core import rules
from task_render._escaping.core import skeleton as marks
from task_render._escaping.core.place import AS_IT_IS, Place, UnwritableError
from task_render._escaping.core.reading import Fence, Language, Nested
from task_render._escaping.core.skeleton import HOLE, Change, Skeleton, Slot, changed
from templating import FieldError, as_text

_new_tuple = tuple.__new__  # It makes a named tuple in a third of the time.


class Refusal(NamedTuple):
    number: int  # The slot's.
    layer: Layer
    error: FieldError | UnwritableError


class Layer:
    """One language's text. `raw` are the slots, by position, that are written with no escaping."""

    def __init__(self, skeleton: Skeleton, language: Language, raw: Mapping[int, Slot]) -> None:
        reading, own = language(skeleton), dict(skeleton.slots)
        self.skeleton, self._fences = skeleton, reading.fences
        self.outer: tuple[Layer, Nested] | None = None
        self._inner, self._own = [], []
        for nested in reading.nested:
            if (taken := _take_slots(nested, own)).slots:
                self._inner.append((nested, inner := Layer(taken, nested.language, {})))
                inner.outer = self, nested
        for at, slot in {**own, **raw}.items():
            place = AS_IT_IS if at in raw else reading.places.get(at, Place(rules.UNSURE))
            number, placeholder, taken_filter = _as_taken_by(slot, place)
            # It is indented as this language sees it. The layers around add their own.
            value_in = attrs.evolve(placeholder, indentation=skeleton.indentation(at)).value
            self._own.append((at, number, value_in, place, taken_filter))

    def changes(self, row: Mapping[str, Any], refusals: list[Refusal]) -> list[Change]:
        """What turns this layer's text into the row's, in order. Void if any value is refused."""
        changes = []
        for at, number, value_in, place, taken in self._own:
            try:
                value = value_in(row)
                text = place.write(value) if type(value) is str else _other(value, place, taken)
                changes.append(_new_tuple(Change, (at, at + 1, text, number)))
            except (FieldError, UnwritableError) as error:
                # Without its traceback, which would tie this frame into a cycle.
                refusals.append(Refusal(number, self, error.with_traceback(None)))
        for nested, inner in self._inner:
            changes += self.from_inner(nested, inner.changes(row, refusals), refusals)
        changes.sort()
        more: list[Change] = []
        for fence in self._fences:
            more += self._fenced(fence, changes, refusals)
        return sorted(changes + more) if more else changes

    def from_inner(
        self, nested: Nested, inner: list[Change], refused: list[Refusal]
    ) -> list[Change]:
        """The changes to the nested text, as changes to this layer's."""
        changes: list[Change] = []
        for change in inner:
            try:
                changes += nested.excerpt.outward(change)
            except UnwritableError as error:
                if nested.respell:
                    (start, end), spell = nested.respell
                    old = self.skeleton.text[start:end]
                    new = spell(changed(nested.excerpt.text, inner))
                    # Unknown text would mean something else between other quotes.
                    if HOLE not in old or old[0] == new[0] or not {old[0], new[0]} & {*"'\"|>["}:
                        return list(_differences(old, new, start, change.number))
                refused.append(Refusal(change.number, self, error.with_traceback(None)))
        return changes

    def _fenced(self, fence: Fence, changes: list[Change], refused: list[Refusal]) -> list[Change]:
        (start, end), check = fence
        inside = changes[bisect_left(changes, (start,)) : bisect_left(changes, (end,))]
        try:
            needed = inside and check(changed(self.skeleton.text, inside, start, end))
            if isinstance(needed, list):
                return [change._replace(number=inside[0].number) for change in needed]
        except UnwritableError as error:
            culprit = error.culprit
            blamed = max(inside, key=lambda c: (culprit in c.text, c.text.strip("'\"") in culprit))
            refused.append(Refusal(blamed.number, self, error.with_traceback(None)))
        return []


def _take_slots(nested: Nested, untaken: dict[int, Slot]) -> Skeleton:
    """The nested text, with those of `untaken` that it holds. Any other slot is a hole in it."""
    slots, text = {}, list(nested.excerpt.text)
    for index in nested.excerpt.slots():
        at, _, place = nested.excerpt.origins[index]
        if at in untaken:
            slots[index] = _as_taken_by(untaken.pop(at), place or AS_IT_IS)
        else:
            text[index] = HOLE
    return Skeleton("".join(text), slots)


def _as_taken_by(slot: Slot, place: Place) -> Slot:
    without = attrs.evolve(slot.placeholder, filters=slot.placeholder.filters[:-1])
    return Slot(slot.number, without, place.takes) if place.takes else slot


def _other(value: object, place: Place, taken: str) -> str:
    """How a value that is no string is written."""
    if taken == "shell" and isinstance(value, list):
        return place.write(marks.NEXT_WORD.join(map(as_text, value)) if value else marks.NO_WORDS)
    return place.literal(value) if place.literal else place.write(as_text(value))


def _differences(old: str, new: str, start: int, number: int) -> Iterator[Change]:
    """Changes that turn `old` into `new`. They are small, so that an outer layer can write them."""
    for before, after in zip(old.split(HOLE), new.split(HOLE), strict=True):
        if before != after:
            # A change must replace at least one character, whose place then writes it.
            head = alike(before[:-1], after)
            tail = alike(before[head + 1 :][::-1], after[head:][-len(before) :][::-1])
            text = after[head : len(after) - tail]
            yield Change(start + head, start + len(before) - tail, text, number)
        start += len(before) + len(HOLE)


def alike(one: str, other: str) -> int:
    """How many characters the two have in common at their start."""
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
