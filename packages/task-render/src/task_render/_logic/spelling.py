"""How Jinja writes a value: as a placeholder does, and never in Python's own spelling."""

import re
from collections.abc import Iterable, Mapping, MappingView
from typing import cast

import jinja2
from jinja2.sandbox import SandboxedFormatter

from task_render._logic import budget
from templating import as_text

_PADDING = r"(?s)(?P<side>.?[<>^])?(?P<width>(?:[1-9][0-9]*)?)s?"


def data_of(value: object) -> object:
    """`value`, made of lists and tables. Raises if a part of it is undefined."""
    if isinstance(value, budget.SCALARS):
        return value
    if isinstance(value, jinja2.Undefined):
        return str(value)  # It is empty after an `if` with no `else`, and otherwise raises.
    if budget.is_table(value):
        return {key: data_of(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range, MappingView)):
        return list(map(data_of, cast(Iterable[object], value)))
    if callable(value):
        raise TypeError(f"{getattr(value, '__name__', 'this')} is a function; call it with ()")
    return value


def text_of(value: object) -> str:
    return budget.spend_on(value if type(value) is str else as_text(data_of(value)))


class _Truth(int):
    """A number to `%d`, and `true` or `false` to `%s`."""

    def __repr__(self) -> str:
        return as_text(bool(self))


def _printable(value: object) -> object:
    if isinstance(value, bool):
        return _Truth(value)
    return value if isinstance(value, int | float) else text_of(value)


def percent(text: str, values: object) -> str:
    """`text % values`, with each value as a number or as text."""
    names = [name for name in re.findall(r"%%|%\((.*?)\)", text) if name]
    if names and isinstance(values, Mapping):
        return text % {name: _printable(values[name]) for name in names}
    if isinstance(values, Mapping) and "%" not in text.replace("%%", ""):
        return text % ()
    return text % tuple(map(_printable, values if isinstance(values, tuple) else [values]))


def format_filter(text: object, /, *values: object, **named: object) -> str:
    if values and named:
        raise TypeError("format takes values by position or by name, not both")
    return percent(text_of(text), named or values)


class Formatter(SandboxedFormatter):
    """For the methods `format` and `format_map` of a text."""

    def convert_field(self, value: object, conversion: str | None) -> object:
        return super().convert_field(_printable(value), conversion)

    def format_field(self, value: object, spec: str) -> str:
        """A number that is only padded keeps its spelling, such as `1.10` or `true`."""
        layout = re.fullmatch(_PADDING, spec)
        if layout and not isinstance(value, str):
            value, spec = str(value), f"{layout['side'] or '>'}{layout['width']}"
        return format(value, spec)
