"""The line on which a TOML text sets a key."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

type Keys = Sequence[str | int]
# The four kinds of string, a comment, a bracket or a line's end.
_TOKEN = re.compile(
    r'"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"{3,5}|"(?:[^"\\]++|\\.)*+"|'
    r"'''(?:[^']++|'(?!''))*+'{3,5}|'[^']*+'|#[^\n]*+|[][{}\n]"
)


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
    ends = list(_statement_ends(text))

    def has_keys(end: int) -> bool:
        return existing(tomllib.loads(text[:end]), keys) == keys

    before = bisect_left(ends, True, key=has_keys)
    return len(text[: ends[before - 1] if before else 0].splitlines()) + 1


def _statement_ends(text: str) -> Iterator[int]:
    """Where each line ends that doesn't end inside a value."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            yield token.end()
