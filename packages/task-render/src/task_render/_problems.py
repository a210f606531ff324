"""What is wrong with a template or its rows, gathered so that one run reports it all."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Self

import attrs

_MOST_OTHER_ROWS = 3
_MOST_SHOWN = 30
_EXCERPT_WIDTH = 110
# Control characters, line separators, changes of writing direction and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\10\13-\37\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with everything that could steer a terminal spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@attrs.frozen
class Problem:
    """One cause of failure, told by the first row that meets it."""

    message: str
    file: str
    line: int | None = None
    fix: str = ""
    column: int | None = attrs.field(default=None, kw_only=True)
    excerpt: str = attrs.field(default="", kw_only=True)
    task_id: str | None = attrs.field(default=None, kw_only=True)
    row: str | None = attrs.field(default=None, kw_only=True)
    """Where the row is, as `file:line`, when `file` is the template's."""
    count: int = attrs.field(default=1, kw_only=True)
    other_rows: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """Where the next few rows with this cause are."""

    @classmethod
    def in_text(cls, message: str, file: str, text: str, span: tuple[int, int], fix: str) -> Self:
        """A problem with `text[span]`, shown under its line with carets."""
        start, end = span
        line_start = text.rfind("\n", 0, start) + 1
        shown_from = max(line_start, start - _EXCERPT_WIDTH // 2)
        before = printable(text[shown_from:start].replace("\t", " "))
        rest = printable(re.split("\r?\n", text[start : shown_from + _EXCERPT_WIDTH])[0])
        carets = "^" * max(1, min(end - start, len(rest)))
        excerpt = f"{before}{rest}\n{' ' * len(before)}{carets}"
        line, column = text.count("\n", 0, start) + 1, start - line_start + 1
        return cls(message, file, line, fix, column=column, excerpt=excerpt)

    @property
    def location(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.message}" if self.file else self.message]
        lines += [f"    {line}" for line in self.excerpt.split("\n") if line]
        if self.row:
            lines.append(f"  row: {self.row}, task {self.task_id}")
        if self.count > 1:
            others = ", ".join(self.other_rows) + ", ..." * (self.count - 1 > len(self.other_rows))
            lines.append(f"  also: {others} ({self.count:,} rows in all)")
        if self.fix:
            lines.append("  fix: " + self.fix.replace("\n", "\n    "))
        return printable("\n".join(lines))


class ParameterizedError(ValueError):
    """A bad template or bad rows. `problems` has one item for each cause."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(Problem(p, "") if isinstance(p, str) else p for p in problems)

    def __str__(self) -> str:
        shown = [str(problem) for problem in self.problems[:_MOST_SHOWN]]
        if len(self.problems) > _MOST_SHOWN:
            shown.append(f"... and {len(self.problems) - _MOST_SHOWN:,} more problems")
        return "\n".join(shown)


@attrs.define
class _Group:
    first: Problem
    count: int = 1
    other_rows: list[str] = attrs.Factory(list)

    def count_in(self, row: str) -> None:
        self.count += 1
        if len(self.other_rows) < _MOST_OTHER_ROWS:
            self.other_rows.append(row)


class Problems:
    """Collects problems by cause. It is true once there is one."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, _Group] = {}
        self._first_exception: BaseException | None = None

    def __bool__(self) -> bool:
        return bool(self._groups)

    def add(
        self, problem: Problem, cause: Hashable = None, exception: BaseException | None = None
    ) -> None:
        """Problems with an equal `cause` become one. Without it, only equal problems do."""
        self._first_exception = self._first_exception or exception
        group = self._groups.get(cause or problem)
        if group is None:
            self._groups[cause or problem] = _Group(problem)
        elif cause:
            group.count_in(problem.location)

    def add_for_row(
        self, cause: Hashable, describe: Callable[[], Problem], row: str, task_id: str
    ) -> None:
        """A fault that the row at `row` meets in the template. Only the first is described."""
        if group := self._groups.get(cause):
            group.count_in(row)
        else:
            self.add(attrs.evolve(describe(), row=row, task_id=task_id), cause)

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.add(problem)

    def raise_if_any(self) -> None:
        if self._groups:
            problems = (
                attrs.evolve(group.first, count=group.count, other_rows=tuple(group.other_rows))
                for group in self._groups.values()
            )
            raise ParameterizedError(*problems) from self._first_exception


def refusal(message: str, file: str, line: int | None = None, fix: str = "") -> ParameterizedError:
    return ParameterizedError(Problem(message, file, line, fix))
