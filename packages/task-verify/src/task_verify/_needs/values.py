"""The values in a parsed file, and the references to variables in them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

type Keys = tuple[Any, ...]
# `$$` is a dollar. A name that `:-` or `-` follows has a default.
_REFERENCE = re.compile(r"\$(?:\$|(\w+)|\{([^}:?+-]+)(:?-)?)")
_SIMPLE_REFERENCE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-([^$}]*))?\})")


def filled(text: str, values: Mapping[str, str]) -> str:
    """A reference that has neither a value nor a default stays."""

    def fill(found: re.Match[str]) -> str:
        value, default = values.get(found[1] or found[2]), found[3]
        return found[0] if value is None and default is None else value or default or ""

    return _SIMPLE_REFERENCE.sub(fill, text)


def references(text: str) -> Iterator[tuple[str, bool]]:
    for bare, braced, default in _REFERENCE.findall(text):
        if (name := bare or braced) and not name[0].isdigit():
            yield name, bool(default)


def leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(child, (*keys, key))
    elif value is not None:
        yield keys, value
