"""A row, and the names that a placeholder can look up for it."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs


@attrs.frozen(eq=False)
class Scope(Mapping[str, Any]):
    """A row's fields with its built-in names, such as `row_number`. A field of that name wins.

    Only the fields are listed, so they are what an error offers for a mistyped name.
    """

    fields: dict[str, Any]
    built_in: dict[str, Any] = attrs.Factory(dict)

    def __getitem__(self, name: str) -> Any:
        try:
            return self.fields[name]
        except KeyError:
            return self.fields if name == "task_data" else self.built_in[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)


@attrs.define(eq=False)  # A frozen one takes four times as long to make.
class Row:
    task_id: str
    fields: dict[str, Any]
    number: int
    source: str
    line: int
    origin: Mapping[str, str] = attrs.Factory(dict)
    """The built-in names `row_file` and `row_key`, where it has them."""
    variants: tuple[str, ...] = ()
    failed: frozenset[str] = frozenset()
    """The fields that could not be computed. Why is among the problems already."""

    @property
    def location(self) -> str:
        return f"{self.source}:{self.line}"

    @property
    def scope(self) -> Scope:
        return Scope(
            self.fields, {"task_id": self.task_id, "row_number": self.number, **self.origin}
        )
