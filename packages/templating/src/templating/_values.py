"""Template values: descriptions of text that may depend on a row."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from string.templatelib import Interpolation, Template, convert
from typing import Any, Protocol

import attrs

from templating._errors import MissingFieldError


@attrs.frozen(weakref_slot=False)
class DatasetField:
    """Stands for the row's field `name`."""

    name: str


class _InterlensField(Protocol):
    @property
    def name(self) -> str: ...


type TemplateValue = (
    DatasetField
    | _InterlensField
    | Callable[[dict[str, Any]], object]
    | Template
    | Sequence[object]
    | Mapping[str, object]
    | PathLike[str]
    | float
    | None
)
"""What `resolve` takes. Strings and bytes are among the sequences, and `parse` gives a callable."""


def dataset_field(name: str) -> DatasetField:
    """The template value that resolves to `row[name]`, its type unchanged."""
    return DatasetField(name)


@lru_cache(maxsize=256)
def _is_field(kind: type) -> bool:
    """interlens's class is told by its name, so that interlens need not be imported."""
    names = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
    return issubclass(kind, DatasetField) or ("interlens", "DatasetField") in names


def resolve(value: Any, row: Mapping[str, Any]) -> Any:
    """What `value` is for `row`. A `str` is never scanned for placeholders."""
    if _is_field(value.__class__):
        try:
            return row[value.name]
        except KeyError:
            raise MissingFieldError(value.name, row) from None
    if callable(value):
        return value(row)
    if isinstance(value, (tuple, list)):
        return "".join([p if type(p) is str else str(resolve(p, row)) for p in value])
    if isinstance(value, Template):
        return "".join([p if isinstance(p, str) else _interpolate(p, row) for p in value])
    return value


def _interpolate(interpolation: Interpolation[Any], row: Mapping[str, Any]) -> str:
    value = interpolation.value
    if _is_field(value.__class__):
        value = resolve(value, row)
    return format(convert(value, interpolation.conversion), interpolation.format_spec)


def has_fields(value: Any) -> bool:
    """Whether `value` may depend on the row."""
    if _is_field(value.__class__) or isinstance(value, Template) or callable(value):
        return True
    return isinstance(value, (tuple, list)) and any(map(has_fields, value))


def expand(
    recipe: Mapping[str, object], rows: Iterable[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Lazily resolve every value of `recipe` for each row, in order, in this process."""
    for row in rows:
        yield {name: resolve(value, row) for name, value in recipe.items()}
