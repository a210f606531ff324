"""YAML, where a bare word may be read as something else, and quotes work only on a whole value."""

import re

from task_render._escaping.core import rules
from task_render._escaping.core.place import Fix, Place, Reading
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.languages.other_file import Syntax, places_by

_SYNTAX = Syntax(
    r"(?<!\S)#[^\n]*",
    has_statements=False,
    unfit={"shell": "[\r\n]", "html": "[\r\n]", "json": "[\x7f-\x9f\u2028\u2029\ufffe\uffff]"},
)
# Words that YAML 1.1 takes for a truth value, for another number, or for syntax.
_MISREAD = r"(?i)\A(?:yes|no|on|off|[-=]|[-+]?(?:0[\dxob_]\w*|\d+[_:][\d_:.]*))\Z|\A@|:\Z"
_OPENS_BLOCK = re.compile(r"(?:: |- )\s*[|>][-+\d]*\s*(?:#.*)?\Z")
_WHOLE_VALUE = Fix("Compute the whole value as a field, and write that with | json.")


def read(skeleton: Skeleton) -> Reading:
    places = zip(skeleton.slots, places_by(_SYNTAX, skeleton), strict=True)
    return Reading(
        [_unquoted(place, skeleton, s) if place.is_unquoted else place for s, place in places]
    )


def _unquoted(place: Place, skeleton: Skeleton, slot: Span) -> Place:
    start, end = skeleton.index.line_around(slot)
    before, after = skeleton.before(slot, start), skeleton.after(slot, end)
    if start in skeleton.once(_lines_in_blocks):
        # The block may be a script, for which a finished literal is right.
        return Place("in a YAML block", rules.word(_WHOLE_VALUE), by_filter=place.by_filter)
    if re.search(r"(?:\A|: |- |[\[{,])\s*\Z", before) and re.match(r"\s*(?:\Z|[,\]}#:])", after):
        write = rules.refusing(_MISREAD, "YAML would not read this as text", rules.AS_JSON)
        return Place("as a YAML value", rules.word(rules.AS_JSON, write), by_filter=place.by_filter)
    rule = "a value can't hold a line break, ' #' or ': '"
    literal = rules.refusing(f"[{rules.LINE_BREAKS}]| #|: ", rule, _WHOLE_VALUE)
    by_filter = {"shell": literal, "html": literal}
    return Place("inside a YAML value", rules.word(_WHOLE_VALUE), by_filter=by_filter)


def _lines_in_blocks(skeleton: Skeleton) -> set[int]:
    """The start of each line that has a less indented one above it that opens a `|` or `>`."""
    starts, start = set(), 0
    enclosing = [(-1, False)]  # Indentation, and whether what is below it is in a block.
    for line in skeleton.text.splitlines(keepends=True):
        if line.strip():
            indent = len(line) - len(line.lstrip(" "))
            while enclosing[-1][0] >= indent:
                enclosing.pop()
            if is_in_block := enclosing[-1][1]:
                starts.add(start)
            enclosing.append((indent, is_in_block or bool(_OPENS_BLOCK.search(line.rstrip()))))
        start += len(line)
    return starts
