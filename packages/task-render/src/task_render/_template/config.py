"""Each task's `task.toml`: rendered if it is marked, and then named."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from harbor_names import CONFIG_FILE, NamingError, TaskToml
from task_render._problems import ParameterizedError, Problem, refusal
from task_render._rows.reader import DERIVE_IDS
from task_render._scope import Scope
from task_render._template.decoding import text_of
from task_render._template.file import File, Part
from task_render._template.names import stray_placeholders
from task_render._template.prose import parse_pattern
from task_render._template.text import TextFile
from templating import Pattern

_RENAME = "Rename the file to task.template.toml, so that it is rendered."
# The manifest asks for a row's name right after its file was made.
_parse = lru_cache(maxsize=1)(TaskToml.parse)


class Config(Part):
    def __init__(self, source: File, origin: str, *, is_marked: bool) -> None:
        self.origin, self.path, self._mode = origin, CONFIG_FILE, source.mode
        self._text = text = text_of(source.read(), origin, is_toml=True)
        self._pattern = parse_pattern(text, origin) if is_marked else Pattern((text,))
        self._strays = [] if is_marked else stray_placeholders(text)
        self.names_used = self._pattern.names
        try:
            self.unmarked = None if is_marked else _parse(text)
        except NamingError as error:
            fix = _RENAME if self._strays else "Correct that line."
            raise refusal(str(error), origin, error.line, fix) from None

    def files(self, scope: Scope) -> Sequence[File]:
        for name, span in self._strays:
            if name in scope:
                message = "this placeholder would be shipped as it is."
                problem = Problem.in_text(message, self.origin, self._text, span, _RENAME)
                raise ParameterizedError(problem)
        return (File(CONFIG_FILE, self._mode, self.named(scope)[0].encode()),)

    def named(self, scope: Scope) -> tuple[str, str | None]:
        """The text, and the task's Harbor name if tasks are named."""
        try:
            toml = self.unmarked or _parse(self._compiled.render(scope))
        except NamingError as error:
            fix = "Correct the template's line, or the row."
            raise refusal(f"once rendered, {error}", self.origin, error.line, fix) from None
        try:
            return toml.named(scope.built_in["task_id"])
        except NamingError as error:
            raise refusal(f"the task's name {error}", self.origin, fix=DERIVE_IDS) from None

    @cached_property
    def _compiled(self) -> TextFile:
        return TextFile(self._text, self._pattern, self.origin, CONFIG_FILE)
