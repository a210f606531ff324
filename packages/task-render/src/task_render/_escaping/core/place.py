"""How text is written at one place, and how a place says that it can't be."""

import re
from collections.abc import Callable
from typing import NamedTuple

from task_render._escaping.core.skeleton import Change

type Writer = Callable[[str], str]  # It raises `UnwritableError` for text that it can't write.


class Fix(NamedTuple):
    """What to do about a refusal. An edit is only ever shown once it has been tried on the row."""

    advice: str
    around: tuple[str, str] = ("", "")  # Text to put before and after the placeholder.
    filter: str = ""  # A filter to add to it.
    changes: tuple[Change, ...] = ()  # To the text that the refusing language read.


class Rule(NamedTuple):
    """Reads as "{{ x }} stands `where`: `says`". The best of `fixes` comes first."""

    where: str
    says: str
    fixes: tuple[Fix, ...] = ()
    may_be_code: bool = False  # Whether an author could well mean the value as code here.

    def refusing(self, pattern: str, then: Writer = str) -> Writer:
        """A writer that refuses text in which `pattern` is found, and hands the rest to `then`."""

        search = None  # Compiled at its first use, since most rules are never reached.

        def write(text: str) -> str:
            nonlocal search
            search = search or re.compile(pattern).search
            if found := search(text):
                raise UnwritableError(self, found[0])
            return then(text)

        return write

    def refusing_any(self, characters: str, then: Writer = str) -> Writer:
        """A writer that refuses text with any of `characters`, and hands the rest to `then`."""

        def write(text: str) -> str:
            if culprit := first_of(characters, text):
                raise UnwritableError(self, culprit)
            return then(text)

        return write


def first_of(characters: str, text: str) -> str:
    """The one that comes first in `text`, if any. A pattern's [...] is far slower on long text."""
    first = ""
    for character in characters:
        if character in text and (not first or text.find(character) < text.find(first)):
            first = character
    return first


class UnwritableError(Exception):
    """The text breaks `rule`, by `culprit` if a part of it is to blame."""

    def __init__(self, rule: Rule, culprit: str = "") -> None:
        self.rule, self.culprit = rule, culprit


class Place(NamedTuple):
    write: Writer
    literal: Callable[[object], str] | None = None  # For other values than strings, if not `write`.
    takes: str = ""  # A filter whose work this place does, so the value must arrive without it.

    def after(self, first: Writer) -> Place:
        """The place for text that `first` must write, or let pass, before this place gets it."""
        return Place(lambda text: self.write(first(text)), takes=self.takes)


AS_IT_IS = Place(str)  # The value is prose, or it is itself the code or data.
