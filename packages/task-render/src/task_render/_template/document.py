"""A marked file, compiled once, and the edits to it that would get a refused value through."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from task_render._escaping.core.layer import Layer, Refusal
from task_render._escaping.core.place import Fix, UnwritableError
from task_render._escaping.core.reading import Language
from task_render._escaping.core.skeleton import HOLE, SLOT, Change, Skeleton, Slot, changed
from templating import Pattern, Placeholder, parse

_OWN_FILE = Fix("Put the value in a marked file of its own, and read that file here")
_MOST_STEPS = 3
_ALL_THAT_IS_ESCAPED = "$`\\\"'%{\n"


class Document:
    def __init__(self, pattern: Pattern, language: Language) -> None:
        self.placeholders, self._language = pattern.placeholders, language
        self._text = "".join(map(_as_marks, pattern.parts))
        slots, raw = dict[int, Slot](), dict[int, Slot]()
        for number, found in enumerate(re.finditer(f"[{SLOT}{HOLE}]", self._text)):
            kind = slots if found[0] == SLOT else raw
            kind[found.start()] = Slot(number, self.placeholders[number])
        self._top = Layer(Skeleton(self._text, slots), language, raw)

    def render(self, row: Mapping[str, Any], refusals: list[Refusal]) -> str:
        return changed(self._text, self._top.changes(row, refusals))

    def source_line(self, row: Mapping[str, Any], offset: int) -> int:
        """The template's line that gives the character at `offset` in the row's text."""
        for start, end, text, *_ in self._top.changes(row, []):
            if offset < start + len(text):
                offset = min(offset, start)
                break
            offset -= len(text) - (end - start)
        before = self._text[:offset]
        passed = self.placeholders[: before.count(SLOT) + before.count(HOLE)]
        return 1 + before.count("\n") + sum(p.source.count("\n") for p in passed)

    def mended(
        self, refusal: Refusal, row: Mapping[str, Any], steps: int = _MOST_STEPS
    ) -> tuple[str, str] | None:
        """A fix's advice, and the template with that fix, if the row's value then gets through."""
        for layer, fix in _fixes(refusal):
            if not _is_edit(fix) or (text := self._edited(layer, refusal.number, fix)) is None:
                continue
            document, refusals = Document(parse(text), self._language), list[Refusal]()
            document.render(row, refusals)
            again = next((other for other in refusals if other.number == refusal.number), None)
            if again is None:
                return fix.advice, text
            # In quotes, the value may only now reach a rule of the program that gets it.
            is_progress = steps > 1 and _where(again) != _where(refusal)
            if is_progress and (further := document.mended(again, row, steps - 1)):
                return f"{fix.advice}. {further[0]}", further[1]
        return None

    def _edited(self, layer: Layer, number: int, fix: Fix) -> str | None:
        changes = list(fix.changes)
        if any(fix.around):
            if (at := _position(layer, number)) is None:
                return None
            changes.append(Change(at, at + 1, SLOT.join(fix.around)))
        if (outermost := _at_the_top(layer, sorted(changes))) is None:
            return None
        sources = [placeholder.source for placeholder in self.placeholders]
        if fix.filter:
            sources[number] = f"{sources[number][:-2].rstrip()} | {fix.filter} }}}}"
        in_order, text = iter(sources), changed(self._text, outermost).replace("{{", '{{ "{{" }}')
        return re.sub(f"[{SLOT}{HOLE}]", lambda _: next(in_order), text)


def advice(refusal: Refusal) -> str:
    """What to do where no edit can be shown."""
    return next((fix for _, fix in _fixes(refusal) if not _is_edit(fix)), _OWN_FILE).advice


def code_reading(refusal: Refusal) -> str:
    """What to do instead if the value is meant as code, where it could be."""
    layer, number, error = refusal.layer, refusal.number, refusal.error
    if not (isinstance(error, UnwritableError) and error.rule.may_be_code):
        return ""
    # `raw` also turns off the layers around this one, so it is only right if they change nothing.
    at = _position(layer, number) or 0
    probe = _at_the_top(layer, [Change(at, at + 1, _ALL_THAT_IS_ESCAPED)])
    if probe and probe[0].text == _ALL_THAT_IS_ESCAPED:
        return "add | raw"
    return "let one placeholder give the whole line or string"


def _as_marks(part: str | Placeholder) -> str:
    return part if isinstance(part, str) else HOLE if "raw" in part.filters else SLOT


def _is_edit(fix: Fix) -> bool:
    return fix != Fix(fix.advice)


def _where(refusal: Refusal) -> object:
    return isinstance(refusal.error, UnwritableError) and refusal.error.rule[:2]


def _position(layer: Layer, number: int) -> int | None:
    return next((at for at, slot in layer.skeleton.slots.items() if slot.number == number), None)


def _fixes(refusal: Refusal) -> Iterator[tuple[Layer, Fix]]:
    """Each with the layer whose text it is about."""
    layer = refusal.layer
    if isinstance(refusal.error, UnwritableError):
        yield from ((layer, fix) for fix in refusal.error.rule.fixes)
    while layer.outer:
        layer, nested = layer.outer
        yield from ((layer, fix) for fix in nested.fixes)


def _at_the_top(layer: Layer, changes: list[Change]) -> list[Change] | None:
    refusals: list[Refusal] = []
    while layer.outer and changes:
        layer, nested = layer.outer
        changes = sorted(layer.from_inner(nested, changes, refusals))
    return None if refusals else changes
