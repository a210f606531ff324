"""A compiled pattern, and how its placeholders read a row."""

from collections.abc import Mapping
from typing import Any

import attrs

from templating._errors import MissingFieldError
from templating._filters import FILTERS, as_text, indented, is_empty, without_files


@attrs.frozen
class Placeholder:
    """One `{{ ... }}`: the text `source`, which starts at `offset` in its pattern."""

    source: str
    offset: int
    name: str
    keys: tuple[str | int, ...] = ()
    filters: tuple[str, ...] = ()
    defaults: tuple[str, ...] = ()
    """The argument of each `default` in `filters`, in order."""
    indentation: str = ""
    """That of its line, for the `indent` filter."""

    @property
    def span(self) -> tuple[int, int]:
        return self.offset, self.offset + len(self.source)

    def value(self, row: Mapping[str, Any]) -> Any:
        """The value in `row`, with the filters applied."""
        try:
            value = self._look_up(row)
        except MissingFieldError:
            if not self.defaults:
                raise
            value = None
        return self._filtered(value) if self.filters else value

    def _filtered(self, value: Any) -> Any:
        defaults = list(self.defaults)
        for name in self.filters:
            if name == "default":
                fallback = defaults.pop(0)
                value = fallback if is_empty(value) else value
            elif value is not None or not defaults:  # A null waits for the default ahead.
                value = FILTERS[name](value)
                value = indented(value, self.indentation) if name == "indent" else value
        return value

    def _look_up(self, row: Mapping[str, Any]) -> Any:
        try:
            value = row[self.name]
        except KeyError:
            if self.name != "task_data":
                raise MissingFieldError(self.name, row) from None
            value = row
        if self.keys:
            return self._descend(value, row)
        return without_files(value) if self.name == "task_data" else value

    def _descend(self, value: Any, row: Mapping[str, Any]) -> Any:
        for depth, key in enumerate(self.keys):
            # Anything else, a string above all, is a leaf.
            container = list | tuple | Mapping if isinstance(key, int) else Mapping
            children: Any = value if isinstance(value, container) else {}
            try:
                value = children[key]
            except LookupError:
                steps = (f"[{k}]" if isinstance(k, int) else f".{k}" for k in self.keys[:depth])
                within = "" if value == row else self.name + "".join(steps)
                known = value if isinstance(value, Mapping) else ()
                raise MissingFieldError(key, known, within) from None
        return value


@attrs.frozen
class Pattern:
    """Literal text and placeholders, in order. Call it with a row to get the text."""

    parts: tuple[str | Placeholder, ...]
    source: str = attrs.field(default="", eq=False, repr=False)
    """The text that it was parsed from."""

    @property
    def placeholders(self) -> tuple[Placeholder, ...]:
        return tuple(part for part in self.parts if isinstance(part, Placeholder))

    @property
    def names(self) -> frozenset[str]:
        """The names that it looks up in a row."""
        return frozenset(placeholder.name for placeholder in self.placeholders)

    def __call__(self, row: Mapping[str, Any]) -> str:
        return "".join([p if isinstance(p, str) else as_text(p.value(row)) for p in self.parts])
