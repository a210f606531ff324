"""Each task's `task.toml`: rendered if it is marked, and then named."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

from harbor_names import CONFIG_FILE, NamingError, TaskToml
from task_render._problems import ParameterizedError, Problem, refusal
from task_render._rows.reader import DERIVE_IDS
from task_render._scope import Scope
from task_render._template.decoding import text_of
from task_render._template.file import File, Part
from task_render._template.names import stray_placeholders
from task_render._template.origin import Origin, line_at
from task_render._template.prose import parse_pattern
from templating import Pattern, Placeholder
lazy from task_render._template.text import TextFile

# A number is valid TOML in a string, in a key and on its own. The 8 ends it, even after a 7.
_MARK = "7" * 11 + "8"
_RENAME = "Rename the file to task.template.toml, so that it is rendered."


class Config(Part):
    def __init__(self, source: File, origin: str, *, is_marked: bool) -> None:
        self.origin, self.path, self._mode = origin, CONFIG_FILE, source.mode
        self._text = text = text_of(source.read(), origin, is_toml=True)
        self._pattern = parse_pattern(text, origin) if is_marked else Pattern((text,))
        self.strays = [] if is_marked else stray_placeholders(text)
        self.patterns = (self._pattern,)
        # A row's name is asked for right after its file was made.
        self._last: tuple[Scope, tuple[str, str | None]] | None = None
        self.keeps_name = (
            is_marked and _MARK in str(self._marked_value("task", "name")).rpartition("/")[2]
        )
        """Whether the name has a placeholder after its `/`, and so stays as it is rendered."""
        try:
            self.unmarked = None if is_marked else TaskToml.parse(text)
        except NamingError as error:
            fix = _RENAME if self.strays else "Correct that line."
            raise refusal(str(error), origin, error.line, fix) from None

    def files(self, scope: Scope) -> Sequence[File]:
        for name, span in self.strays:
            if name in scope:
                message = "this placeholder would be shipped as it is."
                problem = Problem.in_text(message, self.origin, self._text, span, _RENAME)
                raise ParameterizedError(problem)
        return (File(CONFIG_FILE, self._mode, self.named(scope)[0].encode()),)

    def named(self, scope: Scope) -> tuple[str, str | None]:
        """The text, and the task's Harbor name if tasks are named."""
        if self._last is None or self._last[0] is not scope:
            self._last = scope, self._named(scope)
        return self._last[1]

    def _named(self, scope: Scope) -> tuple[str, str | None]:
        try:
            text = self._text if self.unmarked else self._compiled.render(scope)
            toml = self.unmarked or TaskToml.parse(text)
        except NamingError as error:
            fix = "Correct the template's line, or the row."
            raise refusal(f"once rendered, {error}", self.origin, error.line, fix) from None
        if self.keeps_name:
            return text, toml.name
        try:
            return toml.named(scope.built_in["task_id"])
        except NamingError as error:
            raise refusal(f"the task's name {error}", self.origin, fix=DERIVE_IDS) from None

    def origin_of(self, scope: Scope, offset: int) -> Origin:
        # The task's name changes the offsets of what follows it, but not the lines.
        line = line_at(self.named(scope)[0], offset)
        if self.unmarked:
            return Origin(self.origin, self._text, line)
        above = self._compiled.render(scope).split("\n")[: line - 1]
        return self._compiled.origin_of(scope, sum(len(text) + 1 for text in above))

    @cached_property
    def _compiled(self) -> TextFile:
        return TextFile(self._text, self._pattern, self.origin, CONFIG_FILE)

    def placeholders_in(self, *keys: str) -> list[Placeholder]:
        """Those in the value, or the table, that `keys` lead to. All, if that can't be told."""
        if self._marked is None and all(re.search(rf"\b{key}\b", self._text) for key in keys):
            return list(self._pattern.placeholders)
        marks = re.findall(rf"{_MARK}(\d{{6}})", str(self._marked_value(*keys)))
        return [self._pattern.placeholders[int(number)] for number in marks]

    def _marked_value(self, *keys: str) -> object:
        """What `keys` lead to, or the placeholder that stands for a table on the way there."""
        value: object = self._marked
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else value
        return value

    @cached_property
    def _marked(self) -> dict[str, Any] | None:
        """With a mark and a number for each placeholder. None if that is no TOML."""
        numbers = count()
        parts = (
            p if isinstance(p, str) else f"{_MARK}{next(numbers):06}" for p in self._pattern.parts
        )
        text = "".join(parts)
        # A line that is only a placeholder may be part of a value, or whole keys, or anything.
        for line in (r"\g<0>", r"\1 = 0", ""):
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads(
                    re.sub(rf"(?m)^[ \t]*({_MARK}\d+)[ \t]*(?:#.*|\r)?$", line, text)
                )
        return None
