"""Reads a language in which comments and strings are all that matters, from a list of patterns."""

import re
from collections.abc import Callable, Mapping

import attrs

from task_render._escaping.core import rules
from task_render._escaping.core.literals import UNFINISHED
from task_render._escaping.core.place import AS_IT_IS, Place
from task_render._escaping.core.reading import Reading
from task_render._escaping.core.skeleton import SLOT, Skeleton

NEVER = "(?!)"  # A pattern that matches nothing.
type PlaceFor = Callable[[re.Match[str], int], Place]  # Given the token and the slot's position.


@attrs.frozen(kw_only=True)
class Tokens:
    """A language. Its patterns match whole tokens, and must have no group that captures.

    In them, `.` also matches a line break, and `^` the start of any line.
    """

    comment: str = NEVER
    strings: Mapping[str, Place | PlaceFor]
    """The place inside each kind of string, by its pattern. The first that matches counts."""
    outside: Place | PlaceFor
    """The place outside comments and strings."""
    after_filter: Mapping[str, Place] = attrs.Factory(dict)
    """What replaces `outside` if a placeholder ends in one of these filters, such as `json`."""
    continues_after: str | None = "\\,([=+*&|?"
    """A placeholder alone on its line is a whole statement, and is written as it is, unless the
    code before it ends in one of these characters. None: the language has no statements."""
    has_escapes: bool = True
    """Whether a backslash starts an escape, which would take in a placeholder just after it."""

    def __call__(self, skeleton: Skeleton) -> Reading:
        text, reading = skeleton.text, Reading(skeleton)
        kinds = [_in_comment, *self.strings.values(), self.outside]
        tokens = "|".join(f"({token})" for token in (self.comment, *self.strings, SLOT))
        last, done = ";", 0  # `last` is the last character before `done` that is code.
        for found in re.finditer(tokens, text, re.DOTALL | re.MULTILINE):
            last = text[done : found.start()].rstrip()[-1:] or last
            done, kind = found.end(), kinds[(found.lastindex or 0) - 1]
            if found[0] == SLOT:
                outside = self.after_filter.get(skeleton.last_filter(done - 1), kind)
                kind = AS_IT_IS if self._is_statement(skeleton, done - 1, last) else outside
            for at in skeleton.slots_in(*found.span()):
                reading.places[at] = kind if isinstance(kind, Place) else kind(found, at)
            if found.lastindex != 1:
                last = ";" if kind is AS_IT_IS else text[done - 1]
                for escape in re.compile(rf"\\\\|{UNFINISHED}").finditer(text, *found.span()):
                    reading.put(escape.span() if self.has_escapes else (0, 0), Place(rules.JOINED))
        return reading

    def _is_statement(self, skeleton: Skeleton, at: int, last: str) -> bool:
        is_new = self.continues_after is not None and last not in self.continues_after
        may_be = is_new and skeleton.is_alone(at)
        if skeleton.text[at + 1 : at + 2] == ";":
            return may_be and last in ";{}"
        # An indented line may also go on with a clause, as in SQL.
        return may_be and (not skeleton.indentation(at) or last in ";{})")


def _in_comment(found: re.Match[str], _: int) -> Place:
    closers = r"[*-][/})]|[/{(][*-]|\A[/)}]|[*-]\Z|" * found[0].startswith(("/*", "(*"))
    # A backslash can join the next line to a comment, and Java reads \u000a as a line break.
    return rules.comment(found, closers + r"\\\s*\Z|\\u|\?>")
