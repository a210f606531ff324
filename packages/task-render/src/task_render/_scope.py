"""A row, and the names that a placeholder can look up for it."""

from collections.abc import Callable, Iterator, Mapping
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


@attrs.define  # A frozen one takes four times as long to make.
class Position:
    """Where a record is: its file and line, and its number among all rows."""

    source: str
    line: int
    number: int
    origin: Mapping[str, str] = attrs.Factory(dict)
    """The built-in names `row_file` and `row_key`, where the record has them."""


@attrs.define
class Computed:
    """What a dataset's logic makes of a record."""

    task_id: object
    """Not checked yet."""
    fields: dict[str, Any]
    variants: tuple[str, ...] = ()
    failed: frozenset[str] = frozenset()
    """The fields that could not be computed. Why is among the problems."""


@attrs.define(eq=False)
class Row:
    """If its id is known from an earlier render, the rest is computed only when it is asked for."""

    task_id: str
    at: Position
    _content: Computed | Callable[[], Computed]
    key: str = ""
    """Stands for all that its task is made from, if the reader was given `RowKeys`."""
    _scope: Scope | None = attrs.field(default=None, init=False)

    @property
    def fields(self) -> dict[str, Any]:
        return self._computed.fields

    @property
    def variants(self) -> tuple[str, ...]:
        return self._computed.variants

    @property
    def failed(self) -> frozenset[str]:
        return self._computed.failed

    @property
    def location(self) -> str:
        return f"{self.at.source}:{self.at.line}"

    @property
    def scope(self) -> Scope:
        if self._scope is None:
            built_in = {"task_id": self.task_id, "row_number": self.at.number, **self.at.origin}
            self._scope = Scope(self.fields, built_in)
        return self._scope

    @property
    def _computed(self) -> Computed:
        if not isinstance(self._content, Computed):
            self._content = self._content()
        return self._content
