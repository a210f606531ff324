"""What is wrong with a template or its rows, gathered so that one run reports it all.

Every fault is a `ParameterizedError`. Code that can't go on raises it. A loop over files or rows
adds it to `Problems`, and goes on with the next.
"""

import re
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple, Self

import attrs

from task_render._limits import MAX_BAD_ROWS
from task_render._scope import Row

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
            lines.append(f"  row: {self.row}" + f", task {self.task_id}" * bool(self.task_id))
        if self.count > 1:
            others = ", ".join(self.other_rows) + ", ..." * (self.count - 1 > len(self.other_rows))
            lines.append(f"  also: {others} ({self.count:,} rows in all)")
        if self.fix:
            lines.append("  fix: " + self.fix.replace("\n", "\n    "))
        return printable("\n".join(lines))


class Fault(NamedTuple):
    """A problem that many rows may have. Describing is slow, so only the first is described."""

    cause: Hashable
    """Equal for the rows that fail alike."""
    describe: Callable[[], Problem]


class ParameterizedError(ValueError):
    """A bad template or bad rows. `problems` has one item for each cause."""

    def __init__(self, *faults: Problem | Fault | str) -> None:
        self.faults = [Problem(fault, "") if isinstance(fault, str) else fault for fault in faults]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(map(_described, self.faults))

    def __reduce__(self) -> tuple[type[Self], tuple[Problem, ...]]:
        return type(self), self.problems

    def __str__(self) -> str:
        shown = [str(_described(fault)) for fault in self.faults[:_MOST_SHOWN]]
        if len(self.faults) > _MOST_SHOWN:
            shown.append(f"... and {len(self.faults) - _MOST_SHOWN:,} more problems")
        return "\n".join(shown)


def refusal(
    message: str, file: str, line: int | None = None, fix: str = "", cause: Hashable = None
) -> ParameterizedError:
    """Refusals with an equal `cause` are reported as one, with a count."""
    describe = partial(Problem, message, file, line, fix)
    return ParameterizedError(describe() if cause is None else Fault(cause, describe))


def _described(fault: Problem | Fault) -> Problem:
    return fault.describe() if isinstance(fault, Fault) else fault


def _row_of(problem: Problem) -> str:
    return problem.row or problem.location


@attrs.define
class _Group:
    first: Problem
    count: int = 1
    other_rows: list[str] = attrs.Factory(list)


class Problems:
    """Collects problems by cause. It is true once there is one."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, _Group] = {}
        self._first_exception: BaseException | None = None
        self.count = 0
        """How many errors there were, alike or not."""

    def __bool__(self) -> bool:
        return bool(self._groups)

    def add(self, error: ParameterizedError, row: Row | None = None) -> None:
        """`row` is the one that met the error, if that is about a file of the template."""
        self._first_exception = self._first_exception or error.__cause__
        self.count += bool(error.faults)
        for fault in error.faults:
            if isinstance(fault, Fault):
                cause = fault.cause
            else:  # With a row, the message may quote it, and so differ from row to row.
                cause = (fault.location, fault.fix) if row else fault
            if (group := self._groups.get(cause)) is None:
                first = _described(fault)
                first = attrs.evolve(first, row=row.location, task_id=row.task_id) if row else first
                self._groups[cause] = _Group(first)
            elif row or isinstance(fault, Fault):  # Only rows are counted.
                group.count += 1
                if len(group.other_rows) < _MOST_OTHER_ROWS:
                    group.other_rows.append(row.location if row else _row_of(_described(fault)))

    def add_bad_row(self, error: ParameterizedError) -> None:
        """For a reader that goes on to the next row. Raises once it should not."""
        if self.count >= MAX_BAD_ROWS:
            self.refuse_more_rows(_described(error.faults[0]).file)
        self.add(error)

    def refuse_more_rows(self, source: str) -> None:
        if self.count >= MAX_BAD_ROWS:
            message = f"reading stopped after {MAX_BAD_ROWS:,} bad rows, so there may be more."
            raise refusal(message, source, fix="Correct these, and run again.")

    def all(self) -> list[Problem]:
        return [
            attrs.evolve(group.first, count=group.count, other_rows=tuple(group.other_rows))
            for group in self._groups.values()
        ]

    def raise_if_any(self) -> None:
        if self._groups:
            raise ParameterizedError(*self.all()) from self._first_exception
