"""Code within code: quotes inside a string, and strings that are run."""

import json
import re

from task_render._escaping.core.literals import PYTHON_LITERAL
from task_render._escaping.core.place import SLOT, Edit, Fix, Place, Writer
from task_render._escaping.core.rules import AS_JSON, FIX_BY_READER, guarded, inert, refusing, word
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span, TextIndex, match_around

VIA_ENVIRONMENT = "Pass the value in an environment variable. If it is meant as code, add raw:"
# A comment, or a string. An apostrophe in a word, or an inch mark after a digit, opens nothing.
_INNER_TOKEN = re.compile(
    r"""(?<!\S)#[^\n]*|(?:(?<!\w)([rbfuRBFU]{0,2})(?!(?<=[)\]])'s\b)|(?<=[^\W\d])(?=")|(?<=\s-\w))"""
    r"""('{3}|"{3}|'|")(?:\\.|[^\\])*?\2""",
    re.DOTALL,
)


class Body:
    """The `text` of a string that begins at `start`, read as code in an unknown language.

    `quote_width` is 2 where an inner double quote is written with a backslash.
    """

    def __init__(self, text: str, start: int, quote_width: int) -> None:
        if quote_width == 2:
            text = re.sub(r"\\(.)", lambda found: ' "' if found[1] == '"' else found[0], text)
        self._text, self._start, self._quote_width = text, start, quote_width
        self._index = TextIndex(text)
        self._strings: dict[Span, list[re.Match[str]]] = {}

    def quoted_again(self, slot: Span, escape: Writer, reader: str) -> Place | None:
        """The slot's place, if it is between inner quotes. `reader` is the likely language."""
        if not (found := self._string_around(slot[0] - self._start)):
            return None
        prefix, quotes = found[1] or "", found[2]
        written = f"\\{quotes}" if quotes == '"' and self._quote_width == 2 else quotes
        start, end = (edge + self._start for edge in found.span())
        fix = requoted(reader, slot, (start - len(written) + len(quotes), end), prefix, written)
        if "f" in prefix.lower():
            escape = refusing("[{}]", "a value in an f-string can't hold a brace", fix, escape)
        return Place("between quotes within quotes", inert(fix, escape), requote=fix)

    def run_again(self, slot: Span, escape: Writer, reader: str) -> Place:
        """The slot's place, if the text is run as code in the language `reader`."""
        place = _run_again(reader, escape, self.quoted_again(slot, escape, reader))
        at = slot[0] - self._start
        if self._index.last(r"(?<!\S)#", at) < self._index.line_around((at, at))[0]:
            return place
        fix = Fix("Take it out of the comment.")
        return guarded(place, "[\r\n]", "a line break would end the comment", fix)

    def _string_around(self, at: int) -> re.Match[str] | None:
        # One stray quote could flip the pairing of all that follow. So the slot's own line is read
        # apart, and again from where a `$(` or a comment starts it afresh.
        start, end = self._index.line_around((at, at))
        restarts = (max(start, self._index.last(mark, at) + 1) for mark in (r"\$\(", "#"))
        for span in [(start, end), *((restart, end) for restart in restarts), (0, len(self._text))]:
            if span not in self._strings:
                self._strings[span] = [t for t in _INNER_TOKEN.finditer(self._text, *span) if t[2]]
            if found := match_around(self._strings[span], at):
                return found
        return None


def body_of(skeleton: Skeleton, span: Span, quote_width: int = 1) -> Body:
    return skeleton.once(_body, span, quote_width)


def _body(skeleton: Skeleton, span: Span, quote_width: int) -> Body:
    return Body(skeleton.text[slice(*span)], span[0], quote_width)


def _run_again(reader: str, escape: Writer, inner: Place | None) -> Place:
    where = "in a string that is run or interpreted again"
    if reader not in FIX_BY_READER:
        return Place(where, word(Edit(VIA_ENVIRONMENT, "raw"), escape))
    if inner and inner.requote:
        return Place(where, word(inner.requote, escape))
    fix = FIX_BY_READER[reader]
    # Python spells JSON's true, false and null its own way.
    literal = (lambda t: escape(PYTHON_LITERAL(json.loads(t)))) if reader == "python" else escape
    return Place(where, word(fix, escape), by_filter={fix.filter: literal})


def requoted(reader: str, slot: Span, outer: Span, prefix: str, quotes: str) -> Fix:
    """The fix that takes a slot out of the quotes at `outer` and lets a filter quote it."""
    name = FIX_BY_READER.get(reader, AS_JSON).filter
    advice = f"Take it out of these quotes, and let the {name} filter write its own:"
    if (outer[0] + len(prefix + quotes), outer[1] - len(quotes)) == slot:
        return Edit(advice, name, span=outer)
    if reader not in ("shell", "python"):  # How, or whether, it joins strings is not known.
        return Fix("Compute the whole string as a field, and write that unquoted with | json.")
    joint = "" if reader == "shell" else " + "
    return Edit(advice, name, f"{quotes}{joint}{SLOT}{joint}{prefix}{quotes}")
