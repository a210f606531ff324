"""The line on which a TOML text sets a key."""

import tomllib
from collections.abc import Sequence
from typing import Any

Keys = Sequence[str | int]


def existing(document: Any, keys: Keys) -> Keys:
    """As many of `keys`, from the first, as lead to something in the parsed document."""
    for depth, key in enumerate(keys):
        known = range(len(document)) if isinstance(document, list) else document
        if not isinstance(known, range | dict) or key not in known:
            return keys[:depth]
        document = document[key]
    return keys


def line_of(text: str, keys: Keys) -> int | None:
    """Where the statement begins that sets `keys`, or else the nearest table above them.

    `tomllib` tells no lines, so this finds the shortest start of the text that has the keys.
    Lines are counted as `splitlines` does.
    """
    if not (keys := existing(tomllib.loads(text), keys)):
        return None
    lines, first = text.splitlines(keepends=True), 1
    for last in range(1, len(lines)):
        try:
            start = tomllib.loads("".join(lines[:last]))
        except tomllib.TOMLDecodeError:
            continue  # It ends inside a value.
        if existing(start, keys) == keys:
            break
        first = last + 1
    return first
