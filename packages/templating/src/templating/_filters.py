"""The closed set of filters, and how a value is spelled as text."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from os import PathLike
from typing import NoReturn, Self
lazy import html
lazy import shlex

from templating._errors import NoTextError


def _refuse(value: object) -> NoReturn:
    kind = "a path" if isinstance(value, PathLike) else type(value).__name__
    raise NoTextError(kind, "Put {{ field | file }} in a marked file that holds nothing else.")


class TypedNumber(float):
    """A number that is written as it was typed, such as `1.10`. To `json` it is a plain float."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self._text,)


def as_json(value: object) -> str:
    """As `json.dumps` writes it, but with its letters and its numbers as they are."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_json, value))}]"
    if isinstance(value, dict):
        pairs = (
            f"{_encode(k if isinstance(k, str) else _encode(k))}: {as_json(v)}"
            for k, v in value.items()
        )
        return f"{{{', '.join(pairs)}}}"
    return repr(value) if type(value) in (int, TypedNumber) else _encode(value)


_encode = json.JSONEncoder(ensure_ascii=False, default=_refuse).encode


def as_text(value: object) -> str:
    """A string as it is, and anything else as JSON. Null, bytes and paths raise `NoTextError`."""
    if value is None:
        raise NoTextError("null", 'Add | default("...") for such rows, or | json to write null.')
    return value if isinstance(value, str) else as_json(value)


def is_empty(value: object) -> bool:
    """Whether `default` replaces the value. Zero and false are values, so it keeps them."""
    return value is None or (isinstance(value, str | list | tuple | Mapping) and not value)


def without_files(value: object) -> object:
    """A copy with null for bytes and paths."""
    if isinstance(value, Mapping):
        return {key: without_files(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(without_files, value))
    return None if isinstance(value, bytes | PathLike) else value


def _strip(value: object) -> object:
    return value.strip() if isinstance(value, str) else value


def _slug(value: object) -> str:
    # Decomposing first turns an accented letter into its ASCII base instead of a gap.
    decomposed = unicodedata.normalize("NFKD", as_text(value).casefold())
    return "-".join(re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", decomposed).lower()))


def _shell(value: object) -> str:
    items = value if isinstance(value, list | tuple) else [value]
    return shlex.join(map(as_text, items))


def _html(value: object) -> str:
    return html.escape(as_text(value))


def _unchanged(value: object) -> object:
    return value


def indented(value: object, indentation: str) -> str:
    """With `indentation` before each line but the first. An empty line stays empty."""
    return re.sub(r"\n(?=[^\r\n])", lambda _: f"\n{indentation}", as_text(value))


# `default` and `indent` need more than the value, so the placeholder applies them. `raw`, `file`
# and `files` only speak to the program that places the value.
FILTERS: Mapping[str, Callable[[object], object]] = {
    "strip": _strip,
    "slug": _slug,
    "default": _unchanged,
    "indent": _unchanged,
    "json": as_json,
    "shell": _shell,
    "html": _html,
    "raw": _unchanged,
    "file": _unchanged,
    "files": _unchanged,
}
