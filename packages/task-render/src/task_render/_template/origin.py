"""The place in a template that something in a task comes from."""

import attrs

from task_render._problems import Problem


@attrs.frozen
class Origin:
    file: str
    text: str = ""
    """That of the template's file."""
    line: int | None = None
    is_marked: bool = False
    is_attached: bool = False
    """Whether the row gave the whole file, so that `line` is only the one that asks for it."""

    @property
    def source(self) -> str:
        """The line as the template has it."""
        return self.text.split("\n")[self.line - 1] if self.line else ""

    def problem(self, message: str, fix: str) -> Problem:
        if not self.line:
            return Problem(message, self.file, fix=fix)
        start = sum(len(above) + 1 for above in self.text.split("\n")[: self.line - 1])
        span = start + len(self.source) - len(self.source.lstrip()), start + len(self.source)
        return Problem.in_text(message, self.file, self.text, span, fix)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
