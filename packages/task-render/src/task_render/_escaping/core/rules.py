"""The rules that languages share."""

import re

from task_render._escaping.core.place import SLOT, Edit, Fix, Place, UnwritableError, Writer
from task_render._escaping.core.text_index import Span

RAW = Edit("If the value is meant to be code, say so with raw:", "raw")
AS_JSON = Edit("Let the json filter write the whole literal:", "json")
AS_SHELL = Edit("Let the shell filter quote it:", "shell")
FIX_BY_READER = {"json": AS_JSON, "python": AS_JSON, "shell": AS_SHELL}
LINE_BREAKS = "\n\r\x85\u2028\u2029"
CODE = Place("where a statement stands", str)

_NOT_WORD = re.compile(r"[^\w./:@+=-]|\A\Z")


def refusing(pattern: str | re.Pattern[str], rule: str, fix: Fix, then: Writer = str) -> Writer:
    """A writer that refuses text in which `pattern` is found, and hands the rest to `then`."""
    search = re.compile(pattern).search

    def write(text: str) -> str:
        if found := search(text):
            raise UnwritableError(rule, found[0], fix)
        return then(text)

    return write


def never(rule: str, fix: Fix) -> Writer:
    def write(_: str) -> str:
        raise UnwritableError(rule, "", fix)

    return write


def word(fix: Fix, then: Writer = str) -> Writer:
    rule = "a value must be one word of letters, digits and _ . / : @ + = -"
    return refusing(_NOT_WORD, rule, fix, then)


def inert(fix: Fix, then: Writer = str) -> Writer:
    rule = "a value can't hold a quote, a backslash, $, a backtick or a control character"
    return refusing("[\"'\\\\$`\0-\x1f\x7f-\x9f\u2028\u2029]", rule, fix, then)


def comment(also_refused: str = "") -> Place:
    """`also_refused` is a pattern for what else would end the comment or give it a meaning."""
    pattern = f"[{LINE_BREAKS}\0]" + (f"|{also_refused}" if also_refused else "")
    rule = "a value can't hold a line break, or anything else that would end the comment"
    return Place("in a comment", refusing(pattern, rule, Edit("Keep it on one line:", "json")))


def after_escape(where: str, slot: Span) -> Place:
    """A backslash just before a placeholder would swallow the value's first character."""
    fix = Edit("Double the backslash:", text=f"\\{SLOT}", span=slot)
    return Place(where, never("the backslash before it would join the value", fix))


def ends_in_backslash(text: str) -> bool:
    return (len(text) - len(text.rstrip("\\"))) % 2 == 1


def guarded(place: Place, pattern: str, rule: str, fix: Fix) -> Place:
    """`place`, refusing also any text or finished literal in which `pattern` is found."""
    by_filter = {name: refusing(pattern, rule, fix, w) for name, w in place.by_filter.items()}
    return Place(place.where, refusing(pattern, rule, fix, place.write), by_filter=by_filter)
