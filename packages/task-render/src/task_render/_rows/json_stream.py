"""A window on JSON text, so that a file of any length is read one value at a time."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any

from task_render._limits import (
    LARGE_ROW_FIX,
    MAX_ROW_BYTES,
    ROW_TOO_LARGE,
    is_too_large,
    utf8_size,
)
from task_render._problems import ParameterizedError, refusal
from task_render._rows.json_lines import decode, json_refusal

_SPACE = re.compile(r"[ \t\r\n]*")
_SAFE_TO_PARSE = 1 << 20
"""Parsing takes up to thirty times a text's size, so a longer value is measured first."""
_STEP_IN_DEPTH = bytes.maketrans(b"[{]}", b"\1\1\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_MOST_CUTS = 6


class Stream:
    def __init__(self, chunks: Iterable[str], name: str) -> None:
        self._chunks, self.name = iter(chunks), name
        self._text, self._at = "", 0
        self._may_skip = False
        self.line = 1
        self.large_row_fix = LARGE_ROW_FIX

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        skipped = 0
        while skipped <= MAX_ROW_BYTES:
            end = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            skipped += end - self._at
            self._advance(end)
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]
        raise self._too_large()

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> tuple[int, Any]:
        """Its line, and the value."""
        self.peek()
        line = self.line
        while True:
            try:
                value, end = decode(self._text, self._at)
            except ValueError as error:
                if isinstance(error, json.JSONDecodeError):
                    # An error near the window's end, or an open string, may just need more text.
                    cut_short = len(self._text) - error.pos < 12 or "Unterminated" in error.msg
                    if cut_short and self._grow():
                        continue
                    line += error.doc.count("\n", self._at, error.pos)
                fix = "Correct it. The file must be a JSON array of objects, or JSON Lines."
                raise json_refusal(error, self.name, line, fix) from None
            # A number may go on past the window's end.
            if isinstance(value, int | float) and len(self._text) - end < 3 and self._grow():
                continue
            if end - self._at > _SAFE_TO_PARSE and is_too_large(self._text[self._at : end]):
                raise self._too_large()
            self._advance(end)
            return line, value

    def members(self) -> Iterator[str | None]:
        """Stops before each item of an array, or gives each key of an object, to take the value."""
        closer = "]" if self.take("[") else "}" * self.take("{")
        is_first = True
        while not self.take(closer):
            if not is_first and not self.take(","):
                fix = f"Put a comma between rows, and '{closer}' after the last."
                kind = "array of rows" if closer == "]" else "object"
                raise refusal(f"the {kind} breaks off here.", self.name, self.line, fix)
            is_first = False
            yield self._key() if closer == "}" else None

    def skip_whole_values(self, opener: str) -> int:
        """After a value in an array, an object or neither (""): passes and counts more of them.

        One call of the parser takes those that the window holds, and checks only their syntax.
        """
        if not self._may_skip:
            return 0
        self._may_skip = False  # Until the window moves, it would fail in the same way.
        for end in self._likely_ends():
            rest = self._text[self._at : end]
            rest = rest if opener else rest.replace("\n{", ",{")
            with suppress(ValueError, RecursionError):
                # The 0 stands for the value before, so that the comma after it fits.
                whole = f'{{"":0{rest}}}' if opener == "{" else f"[0 {rest}]"
                count = len(json.loads(whole, object_pairs_hook=tuple)) - 1
                self._advance(end)
                return count
        return 0

    def _likely_ends(self) -> Iterator[int]:
        end = len(self._text)
        for _ in range(_MOST_CUTS):
            if (end := self._text.rfind("}", self._at, end)) < 0:
                break
            yield end + 1
        yield max(self._at, self._text.rfind(",", self._at))

    def _key(self) -> str:
        key = self.value()[1] if self.peek() == '"' else None
        if key is None or not self.take(":"):
            raise refusal("this is not valid JSON.", self.name, self.line, 'Write "key": value.')
        return str(key)

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _grow(self) -> bool:
        kept = self._text[self._at :]
        is_long = len(kept) > _SAFE_TO_PARSE and kept[0] in "[{"
        added = _until_closed(kept, self._chunks) if is_long else self._chunks
        pieces, size = [kept], utf8_size(kept)
        for chunk in filter(None, added):
            if size > MAX_ROW_BYTES:
                raise self._too_large()
            pieces.append(chunk)
            size += utf8_size(chunk)
            if not is_long and size > 2 * len(kept):  # Doubling keeps the parsing linear.
                break
        if len(pieces) > 1:
            self._text, self._at, self._may_skip = "".join(pieces), 0, True
        return len(pieces) > 1

    def _too_large(self) -> ParameterizedError:
        return refusal(ROW_TOO_LARGE, self.name, self.line, self.large_row_fix)


def _until_closed(start: str, chunks: Iterator[str]) -> Iterator[str]:
    """The chunks up to the one that closes the array or object which `start` opens."""
    depth, is_in_string, backslash = 1, False, ""
    for number, chunk in enumerate(chain([start[1:]], chunks)):
        if number:
            yield chunk
        text = (backslash + chunk).replace("\\\\", "").replace('\\"', "")
        backslash = "\\" if text.endswith("\\") else ""
        parts = text.split('"')
        outside_strings = "".join(parts[is_in_string::2]).encode(errors="replace")
        is_in_string ^= len(parts) % 2 == 0
        steps = array("b", outside_strings.translate(_STEP_IN_DEPTH, _NOT_BRACKETS))
        if 0 in accumulate(steps, initial=depth):
            return
        depth += sum(steps)
