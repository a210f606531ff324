"""A marked file's text for a row, or what is wrong with the row's values for it."""

from functools import partial

from task_render._escaping.core.layer import Refusal, alike
from task_render._escaping.core.place import UnwritableError
from task_render._escaping.languages import named
from task_render._problems import Fault, ParameterizedError, Problem
from task_render._scope import Scope
from task_render._template.document import Document, advice, code_reading
from task_render._template.origin import Origin
from task_render._template.prose import field_problem
from templating import FieldError, MissingFieldError, Pattern, as_json, without_files

_MOST_SHOWN = 40
# Trying an edit compiles the file again, so after this much text, faults get only advice.
_MOST_RECOMPILED = 100_000
_LONGEST_EDIT = 2_000


class TextFile:
    """`file` names the template in messages. `language` is a name from `language_of`."""

    def __init__(self, text: str, pattern: Pattern, file: str, language: str) -> None:
        self._text, self._file = text, file
        self._document = Document(pattern, named(language))
        self._recompiled = 0

    def render(self, scope: Scope) -> str:
        """Raises `ParameterizedError`, with a fault for each value that is missing or unfit."""
        refusals: list[Refusal] = []
        text = self._document.render(scope, refusals)
        if not refusals:
            return text
        faults: dict[object, Fault] = {}
        for refusal in sorted(refusals, key=lambda refusal: refusal.number):
            number, _, error = refusal
            says = error.rule.says if isinstance(error, UnwritableError) else error.name
            # A missing field is one cause, however many placeholders name it.
            what = says if isinstance(error, MissingFieldError) else (number, says)
            describe = partial(self._problem, refusal, scope)
            faults.setdefault(what, Fault((self._file, what), describe))
        raise ParameterizedError(*faults.values())

    def origin_of(self, scope: Scope, offset: int) -> Origin:
        line = self._document.source_line(scope, offset)
        return Origin(self._file, self._text, line, is_marked=True)

    def _problem(self, refusal: Refusal, scope: Scope) -> Problem:
        placeholder, error = self._document.placeholders[refusal.number], refusal.error
        if isinstance(error, FieldError):
            return field_problem(error, placeholder, self._file, self._text)
        message = f"{placeholder.source} stands {error.rule.where}: {error.rule.says}."
        message += _about(placeholder.value(scope), error.culprit)
        fix, ending = advice(refusal), "."
        if self._recompiled < _MOST_RECOMPILED and (edit := self._mended(refusal, scope)):
            lines = _changed_lines(self._text, edit[1])
            fix, ending = edit[0], f":\n{lines}" if len(lines) <= _LONGEST_EDIT else "."
        if as_code := code_reading(refusal):
            fix += f" (or {as_code}, if the value is code)"
        return Problem.in_text(message, self._file, self._text, placeholder.span, fix + ending)

    def _mended(self, refusal: Refusal, scope: Scope) -> tuple[str, str] | None:
        self._recompiled += len(self._text)
        return self._document.mended(refusal, scope)


def _about(given: object, culprit: str) -> str:
    value = given if isinstance(given, str) else as_json(without_files(given))
    if not value:
        return " The value is empty."
    start = max(0, value.find(culprit) - _MOST_SHOWN // 2)
    shown = repr(value[start : start + _MOST_SHOWN])
    shown = "..." * (start > 0) + shown + "..." * (len(value) > start + _MOST_SHOWN)
    if culprit not in value or culprit in ("", value):
        return f" The value is {shown}."
    return f" The value {shown} holds {culprit[-_MOST_SHOWN:]!r}."


def _changed_lines(old: str, new: str) -> str:
    start = new.rfind("\n", 0, alike(old, new)) + 1
    same_at_the_end = alike(old[start:][::-1], new[start:][::-1])
    end = f"{new}\n".index("\n", len(new) - same_at_the_end)
    return new[start:end].rstrip("\r")
