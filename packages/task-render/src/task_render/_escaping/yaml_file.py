"""YAML, where a bare word may be read as something else, and quotes work only on a whole value."""

import re

from task_render._escaping import rules
from task_render._escaping.other_file import Syntax, places_by
from task_render._escaping.place import Fix, Place, Reading, Skeleton, Span

_SYNTAX = Syntax(
    r"(?<!\S)#[^\n]*",
    has_statements=False,
    unfit={"shell": "[\r\n]", "html": "[\r\n]", "json": "[\x7f-\x9f\u2028\u2029\ufffe\uffff]"},
)
# Words that YAML 1.1 takes for a truth value, for another number, or for syntax.
_MISREAD = r"(?i)\A(?:yes|no|on|off|[-=]|[-+]?(?:0[\dxob_]\w*|\d+[_:][\d_:.]*))\Z|\A@|:\Z"
_WHOLE_VALUE = Fix("Compute the whole value as a field, and write that with | json.", text="")


def read(skeleton: Skeleton) -> Reading:
    places = zip(skeleton.slots, places_by(_SYNTAX, skeleton), strict=True)
    return Reading(
        [_unquoted(place, skeleton, s) if place.finished else place for s, place in places]
    )


def _unquoted(place: Place, skeleton: Skeleton, slot: Span) -> Place:
    start, end = skeleton.line_around(slot)
    before, after = skeleton.text[start : slot[0]], skeleton.text[slot[1] : end]
    if _is_in_block(skeleton.text, start):
        # The block may be a script, for which a finished literal is right.
        return Place("in a YAML block", rules.word(_WHOLE_VALUE), finished=place.finished)
    if re.search(r"(?:\A|: |- |[\[{,])\s*\Z", before) and re.match(r"\s*(?:\Z|[,\]}#:])", after):
        write = rules.refusing(_MISREAD, "YAML would not read this as text", rules.AS_JSON)
        return Place("as a YAML value", rules.word(rules.AS_JSON, write), finished=place.finished)
    rule = "a value can't hold a line break, ' #' or ': '"
    literal = rules.refusing(f"[{rules.LINE_BREAKS}]| #|: ", rule, _WHOLE_VALUE)
    finished = {"shell": literal, "html": literal}
    return Place("inside a YAML value", rules.word(_WHOLE_VALUE), finished=finished)


def _is_in_block(text: str, line_start: int) -> bool:
    """Whether a less indented line above opens a `|` or `>` block."""
    depth = len(text[line_start:]) - len(text[line_start:].lstrip(" "))
    for line in reversed(text[:line_start].splitlines()):
        indent = len(line) - len(line.lstrip(" "))
        if line.strip() and indent < depth:
            if re.search(r"(?:: |- )\s*[|>][-+\d]*\s*(?:#.*)?\Z", line):
                return True
            depth = indent
    return False
