"""One value of `taskmint.toml` that depends on the row. Jinja is imported at its first use."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import attrs

from task_render._problems import ParameterizedError, Problem
lazy from task_render._logic import jinja


@attrs.frozen(slots=False)
class Expression:
    """Its `repr` stands for what it computes, and so goes into keys."""

    source: object
    """Jinja text, or a list or table with such text in it."""
    key: str
    file: str = attrs.field(repr=False)
    line: int | None = attrs.field(repr=False)
    is_bare: bool = False
    """Whether it is written without `{{ }}`, as a condition is."""

    @cached_property
    def evaluate(self) -> Callable[[Mapping[str, Any]], object]:
        """Raises `ParameterizedError` if it is not Jinja."""
        try:
            return jinja.compiled(f"{{{{ {self.source}\n}}}}" if self.is_bare else self.source)
        except jinja.BadSyntaxError as error:
            message = f"{self.key} can't be read as Jinja: {error.reason}"
            line = self.line and self.line + (0 if self.is_bare else error.line - 1)
            raise ParameterizedError(Problem(message, self.file, line, error.fix)) from None
