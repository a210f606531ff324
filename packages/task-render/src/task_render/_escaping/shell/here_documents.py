"""The rules of a here-document's body."""

import re
from itertools import count

from task_render._escaping import nested, rules
from task_render._escaping.marks import Span, is_between_flips
from task_render._escaping.place import SLOT, Fence, Fix, Place, Writer
from task_render._escaping.shell.commands import Use
from task_render._escaping.shell.saved_files import saved_as, use_of_saved
from task_render._escaping.shell.syntax import HereDocument
from task_render._escaping.skeleton import Skeleton

_EXPANSION_MARKS = re.compile(r"\\.|\$[({[]|[`(){}[\]]", re.DOTALL)
_LANGUAGES = {".sh": "shell", ".bash": "shell", ".py": "python"}
_CLOSERS = {"(": ")", "{": "}", "[": "]", "`": "`"}


def place_in(document: HereDocument, skeleton: Skeleton, slot: Span, use: Use) -> Place:
    """`use` is what the command does with the text."""
    where, before = "in a here-document", skeleton.before(slot, document.body[0])
    write: Writer = str
    if document.expands:
        if joined := joined_to_value(where, before, slot):
            return joined
        if is_between_flips(skeleton.once(_expansions, document.body), slot[0]):
            fix = Fix(
                "Assign it to a variable above, in quotes, and use the variable here.", text=""
            )
            return Place("inside an expansion in a here-document", rules.word(fix))
        write = escape_expansions
    if document.strips_tabs:
        starts_line = not before.rpartition("\n")[2].strip("\t") or skeleton.touches_slot(slot[0])
        fix = Fix("Write << for <<-, and don't indent the terminator.", text="")
        pattern = r"(?<=\n)\t" + r"|\A\t" * starts_line
        write = rules.refusing(pattern, "<<- would drop a tab that starts a line", fix, write)

    file = skeleton.once(saved_as, document)
    language = next((name for suffix, name in _LANGUAGES.items() if file.endswith(suffix)), "json")
    if use == "text" and file:
        use = use_of_saved(skeleton, document, file)
    reader = language if use == "text" else use
    if inner := nested.body_of(skeleton, document.body).quoted_again(slot, write, reader):
        return inner
    if use != "text" and not skeleton.is_alone(slot, indented=use == "shell" or bool(file)):
        return nested.run_again(use, write, None)
    return Place(where, write)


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
    fix = Fix(advice, text=text + SLOT, span=(slot[0] - len(found[0]), slot[1]))
    return Place(where, rules.never("the $ before it would take the value for a name", fix))


def _expansions(skeleton: Skeleton, body: Span) -> list[int]:
    """Where each outermost expansion opens and closes."""
    awaited: list[str] = []
    flips: list[int] = []
    for found in _EXPANSION_MARKS.finditer(skeleton.text, *body):
        mark = found[0]
        if awaited and mark == awaited[-1]:
            awaited.pop()
        elif mark[0] in "$`" or (awaited and mark in _CLOSERS):
            awaited.append(_CLOSERS[mark[-1]])
        if bool(awaited) != len(flips) % 2:
            flips.append(found.end())
    return flips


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
