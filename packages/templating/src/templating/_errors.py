"""What can go wrong with a pattern or a row. The errors pickle."""

from collections.abc import Iterable
from functools import lru_cache
lazy import difflib

_MOST_LISTED = 20


@lru_cache(maxsize=256)
def did_you_mean(name: str, known: tuple[str, ...]) -> str:
    """A sentence that suggests the nearest of `known`, or nothing if none is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


class FieldError(Exception):
    """A placeholder can't give this row's value. `name` is what it trips over."""

    name: str | int
    fix: str


class NoTextError(FieldError, TypeError):
    """The value is of a kind, `name`, that no text stands for."""

    def __init__(self, name: str, fix: str) -> None:
        super().__init__(name, fix)
        self.name, self.fix = name, fix

    def __str__(self) -> str:
        return (
            f"the value {'is' if self.name == 'null' else 'holds'} {self.name}, which is not text."
        )


class MissingFieldError(FieldError, KeyError):
    """The row has no field `name`, or the value at `within` has no such key or index."""

    fix = 'Correct the name, add the field to the row, or add | default("...").'

    def __init__(self, name: str | int, available: Iterable[object], within: str = "") -> None:
        self.name = name
        self.available = tuple(map(str, available))
        self.within = within
        super().__init__(name, self.available, within)

    def __str__(self) -> str:
        listed = ", ".join(self.available[:_MOST_LISTED])
        if len(self.available) > _MOST_LISTED:
            listed += ", ..."
        hint = did_you_mean(str(self.name), self.available)
        if not self.within:
            return f"the row has no field {self.name!r}.{hint} Its fields: {listed or 'none'}."
        kind = "index" if isinstance(self.name, int) else "key"
        keys = f" Its keys: {listed}." if listed else ""
        return f"{self.within} has no {kind} {self.name!r}.{hint}{keys}"


class PatternError(ValueError):
    """Text that is not valid in the placeholder language. `line` and `column` count from 1."""

    def __init__(self, reason: str, fix: str, offset: int, line: int, column: int) -> None:
        super().__init__(reason, fix, offset, line, column)
        self.reason = reason
        self.fix = fix
        self.offset = offset
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.reason} {self.fix}"
