"""A marked file, compiled once so that a row costs one look-up and one escape a placeholder."""

import re
from collections.abc import Callable, Hashable
from functools import partial
from itertools import pairwise, starmap

from task_render._escaping import languages
from task_render._escaping.core.place import SLOT, Edit, Place, UnwritableError, Writer
from task_render._escaping.core.skeleton import Skeleton
from task_render._problems import Fault, ParameterizedError, Problem
from task_render._scope import Scope
from task_render._template.prose import missing_field
from templating import MissingFieldError, Pattern, Placeholder, as_text

_MOST_SHOWN = 40


class TextFile:
    """`file` names the template in messages. The language comes from `rendered_name`."""

    def __init__(self, text: str, pattern: Pattern, file: str, rendered_name: str) -> None:
        self._text, self._file, self._placeholders = text, file, pattern.placeholders
        self._skeleton = skeleton = Skeleton(rendered_name, pattern)
        reading = languages.read(skeleton)
        self._places = reading.places

        fenced = [span for f in reading.fences for span in (f.opening, f.body, f.closing)]
        edges = {
            0,
            len(skeleton.text),
            *(edge for span in (*skeleton.slots, *fenced) for edge in span),
        }
        index_at = {edge: index for index, edge in enumerate(sorted(edges))}
        self._parts = [skeleton.text[start:end] for start, end in pairwise(index_at)]
        slots = zip(skeleton.slots, self._placeholders, reading.places, strict=True)
        self._slots = [
            (number, index_at[start], placeholder.value, *_writers(place, placeholder, reading.raw))
            for number, ((start, _), placeholder, place) in enumerate(slots)
        ]
        self._fences = [
            (
                slice(*map(index_at.get, f.body)),
                f.new_marks,
                index_at[f.opening[0]],
                index_at[f.closing[0]],
            )
            for f in reading.fences
        ]

    def render(self, scope: Scope) -> str:
        """Raises `ParameterizedError`, with a fault for each value that is missing or unfit."""
        parts = self._parts.copy()
        causes: dict[Hashable, Callable[[], Problem]] = {}
        for number, index, value_of, write, write_other in self._slots:
            try:
                value = value_of(scope)
                parts[index] = write(value) if type(value) is str else write_other(value)
            except MissingFieldError as error:
                # Without its traceback, which would tie this frame into a cycle.
                describe = partial(self._missing, number, error.with_traceback(None))
                causes.setdefault((self._file, error.name), describe)
            except UnwritableError as error:
                describe = partial(self._refusal, number, error.with_traceback(None), value)
                causes[self._file, number, error.rule] = describe
        if causes:
            raise ParameterizedError(*starmap(Fault, causes.items()))
        for body, new_marks, opening, closing in self._fences:
            if marks := new_marks("".join(parts[body])):
                parts[opening], parts[closing] = marks
        return "".join(parts)

    def _missing(self, number: int, error: MissingFieldError) -> Problem:
        return missing_field(error, self._placeholders[number], self._file, self._text)

    def _refusal(self, number: int, error: UnwritableError, value: object) -> Problem:
        placeholder, text = self._placeholders[number], as_text(value)
        message = f"{placeholder.source} stands {self._places[number].where}: {error.rule}."
        if error.culprit:
            start = max(0, text.find(error.culprit) - _MOST_SHOWN // 2)
            shown = repr(text[start : start + _MOST_SHOWN])
            shown = "..." * (start > 0) + shown + "..." * (len(text) > start + _MOST_SHOWN)
            message += f" The value {shown} holds {error.culprit[-_MOST_SHOWN:]!r}."
        elif not text:
            message += " The value is empty."
        fix = error.fix.advice
        if isinstance(error.fix, Edit):
            fix += f"\n{self._rewritten(number, error.fix)}"
        return Problem.in_text(message, self._file, self._text, placeholder.span, fix)

    def _rewritten(self, number: int, fix: Edit) -> str:
        """The template's line, or lines, with `fix` applied."""
        skeleton, source = self._skeleton, self._placeholders[number].source
        if fix.filter:
            kept = re.sub(r"(?:\s*\|\s*(?:json|shell|html))?\s*\}\}\Z", "", source)
            source = f"{kept} | {fix.filter} }}}}"
        span = fix.span or skeleton.slots[number]
        start, end = skeleton.index.line_around(span)
        line = skeleton.text[start : span[0]] + fix.text + skeleton.text[span[1] : end]
        line = line.rstrip("\r").replace("{{", '{{ "{{" }}')
        line = skeleton.with_slots_as(line, lambda slot: self._placeholders[slot].source)
        return line.replace(SLOT, source)


def _writers(
    place: Place, placeholder: Placeholder, raw: Writer
) -> tuple[Writer, Callable[[object], str]]:
    """How to write a string, and how to write any other value."""
    write, literal = place.write, place.literal
    if "raw" in placeholder.filters:
        write, literal = raw, None
    elif placeholder.filters:
        write = place.by_filter.get(placeholder.filters[-1], write)
    return write, literal or (lambda value: write(as_text(value)))
