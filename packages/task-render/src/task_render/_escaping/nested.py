"""Code within code: quotes inside a string, and strings that are run."""

import json
import re
from bisect import bisect_right
from functools import lru_cache

from task_render._escaping.literals import PYTHON_LITERAL
from task_render._escaping.place import SLOT, Fix, Place, Span, Writer
from task_render._escaping.rules import AS_JSON, FIX_BY_READER, inert, refusing, word

# A comment, or a string. An apostrophe in a word, or an inch mark after a digit, opens nothing.
_INNER_TOKEN = re.compile(
    r"""(?<!\S)#[^\n]*|(?:(?<!\w)([rbfuRBFU]{0,2})(?!(?<=[)\]])'s\b)|(?<=[^\W\d])(?=")|(?<=\s-\w))"""
    r"""('{3}|"{3}|'|")(?:\\.|[^\\])*?\2""",
    re.DOTALL,
)


def quoted_again(
    text: str, start: int, slot: Span, escape: Writer, reader: str, quote_width: int = 1
) -> Place | None:
    """The place for a slot that is between quotes inside `text`, a string's body from `start`.

    `reader` is the inner language, as far as it is known. `quote_width` is 2 where an inner double
    quote is written with a backslash.
    """
    if quote_width == 2:
        text = re.sub(r"\\(.)", lambda found: ' "' if found[1] == '"' else found[0], text)
    if not (found := _string_around(text, slot[0] - start)):
        return None
    prefix, quotes = found[1] or "", found[2]
    written = f"\\{quotes}" if quotes == '"' and quote_width == 2 else quotes
    outer = (found.start() + start - len(written) + len(quotes), found.end() + start)
    fix = requoted(reader, slot, outer, prefix, written)
    if "f" in prefix.lower():
        escape = refusing("[{}]", "a value in an f-string can't hold a brace", fix, escape)
    return Place("between quotes within quotes", inert(fix, escape), requote=fix)


def _string_around(text: str, at: int) -> re.Match[str] | None:
    # The language is unknown, so one stray quote could flip the pairing of all that follow. The
    # slot's own line is read apart, and again from where a comment or a `$(` starts it afresh.
    line_start, line_end = text.rfind("\n", 0, at) + 1, (text + "\n").index("\n", at)
    restarts = (max(line_start, text.rfind(mark, 0, at) + 1) for mark in ("$(", "#"))
    for start in dict.fromkeys([line_start, *restarts]):
        for found in _INNER_TOKEN.finditer(text, start, line_end):
            if found[2] and found.start() <= at < found.end():
                return found
    strings = _inner_strings(text)
    index = bisect_right(strings, at, key=lambda found: found.start()) - 1
    return strings[index] if index >= 0 and at < strings[index].end() else None


@lru_cache(maxsize=4)
def _inner_strings(text: str) -> list[re.Match[str]]:
    return [found for found in _INNER_TOKEN.finditer(text) if found[2]]


def run_again(reader: str, escape: Writer, inner: Place | None) -> Place:
    """The place in a string that is run as code in the language `reader`."""
    where = "in a string that is run or interpreted again"
    if reader not in FIX_BY_READER:
        advice = "Pass the value in an environment variable. If it is meant as code, add raw:"
        return Place(where, word(Fix(advice, "raw"), escape))
    if inner and inner.requote:
        return Place(where, word(inner.requote, escape))
    fix = FIX_BY_READER[reader]
    # Python spells JSON's true, false and null its own way.
    finished = (lambda t: escape(PYTHON_LITERAL(json.loads(t)))) if reader == "python" else escape
    return Place(where, word(fix, escape), finished={fix.filter: finished})


def requoted(reader: str, slot: Span, outer: Span, prefix: str, quotes: str) -> Fix:
    """The fix that takes a slot out of the quotes at `outer` and lets a filter quote it."""
    name = FIX_BY_READER.get(reader, AS_JSON).filter
    advice = f"Take it out of these quotes, and let the {name} filter write its own:"
    if (outer[0] + len(prefix + quotes), outer[1] - len(quotes)) == slot:
        return Fix(advice, name, span=outer)
    if reader not in ("shell", "python"):  # How, or whether, it joins strings is not known.
        return Fix(
            "Compute the whole string as a field, and write that unquoted with | json.", text=""
        )
    joint = "" if reader == "shell" else " + "
    return Fix(advice, name, f"{quotes}{joint}{SLOT}{joint}{prefix}{quotes}")
