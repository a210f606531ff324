"""The rules of a here-document's body."""

import re
from itertools import count

from task_render._escaping.core import nested, rules
from task_render._escaping.core.place import SLOT, Edit, Fence, Fix, Place, Writer
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span, is_between_flips
from task_render._escaping.languages.shell.commands import Use
from task_render._escaping.languages.shell.expansions import expansions
from task_render._escaping.languages.shell.syntax import HereDocument

VIA_VARIABLE = Fix("Assign it to a variable first, in quotes, and use the variable here.")
_LANGUAGES = {".sh": "shell", ".bash": "shell", ".py": "python"}


def place_in(document: HereDocument, skeleton: Skeleton, slot: Span, file: str, use: Use) -> Place:
    """`file` is where the text is saved, if anywhere, and `use` is what becomes of it."""
    where, before = "in a here-document", skeleton.before(slot, document.body[0])
    write: Writer = str
    if document.expands:
        if joined := joined_to_value(where, before, slot):
            return joined
        if is_between_flips(skeleton.once(expansions, document.body), slot[0]):
            return Place("inside an expansion in a here-document", rules.word(VIA_VARIABLE))
        write = escape_expansions
    if document.strips_tabs:
        starts_line = not before.rpartition("\n")[2].strip("\t") or skeleton.touches_slot(slot[0])
        fix = Fix("Write << for <<-, and don't indent the terminator.")
        pattern = r"(?<=\n)\t" + r"|\A\t" * starts_line
        write = rules.refusing(pattern, "<<- would drop a tab that starts a line", fix, write)

    if use == "shell" and skeleton.index.last("(?<!<)<<(?!<)", slot[0]) >= document.body[0]:
        fix = Edit(nested.VIA_ENVIRONMENT, "raw")
        return word_that_ends_nothing(skeleton, "in a script within a script, after a <<", fix)
    language = next((name for suffix, name in _LANGUAGES.items() if file.endswith(suffix)), "json")
    body = nested.body_of(skeleton, document.body)
    if inner := body.quoted_again(slot, write, language if use == "text" else use):
        return inner
    is_statement = skeleton.is_alone(slot, indented=use == "shell" or bool(file))
    if use == "text" or (is_statement and not skeleton.is_continued(slot)):
        return Place(where, write)
    return body.run_again(slot, write, use)


def word_that_ends_nothing(skeleton: Skeleton, where: str, fix: Fix) -> Place:
    """For a place that may be in a here-document that was not worked out."""
    rule = "a value can't be a here-document's terminator"
    return rules.guarded(Place(where, rules.word(fix)), skeleton.once(_terminators), rule, fix)


def _terminators(skeleton: Skeleton) -> str:
    words = dict.fromkeys(re.findall(r"<<-?\s*['\"\\]?(\w+)", skeleton.text))
    return rf"\A(?:{'|'.join(words) or '(?!)'})\Z"


def escape_expansions(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$").replace("`", "\\`")


def joined_to_value(where: str, before: str, slot: Span) -> Place | None:
    """A refusal, if the text `before` a slot ends in something that the value would continue."""
    if rules.ends_in_backslash(before):
        return rules.after_escape(where, slot)
    found = re.search(r"\$([A-Za-z_]\w*)?\Z", before[-256:], re.ASCII)
    if not found or rules.ends_in_backslash(before[: -len(found[0])]):
        return None
    advice, text = (
        ("Put the name in braces:", f"${{{found[1]}}}") if found[1] else ("Escape the $:", "\\$")
    )
    fix = Edit(advice, text=text + SLOT, span=(slot[0] - len(found[0]), slot[1]))
    return Place(where, rules.never("the $ before it would take the value for a name", fix))


def fence_of(document: HereDocument) -> Fence:
    word = document.terminator
    # Inside `$(...)`, bash also stops at a line that starts with the terminator and has a `)`.
    # And dash loses a byte of a line that starts like the terminator and goes on beyond ASCII.
    starts = "|".join(re.escape(word[:length]) for length in range(1, len(word) + 1))
    closes = re.compile(
        rf"^\t*(?:{re.escape(word)}(?:$|.*\))|(?:{starts})[^\0-\x7f])", re.MULTILINE
    )

    def new_marks(body: str) -> tuple[str, str] | None:
        if not closes.search(body):
            return None
        # For dash's sake, the new terminator starts like no line of the body.
        lines = {line.lstrip("\t")[:1] for line in body.split("\n")}
        first = next((c for c in "_ZQXJ%+@^,:" if c not in lines), "_")
        new = next(name for n in count(1) if (name := f"{first}END_{n}") not in body)
        return new if document.expands else f"'{new}'", new

    return Fence(document.opening, document.body, document.closing, new_marks)
