"""The place of a placeholder in a word of a command, in quotes or not."""

import re

from task_render._escaping.core import nested, rules
from task_render._escaping.core.place import SLOT, Edit, Place, Writer
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.languages.shell.arguments import NOT_BASH, Argument, as_read, as_received
from task_render._escaping.languages.shell.commands import (
    CODE_USES,
    Use,
    split_program,
)
from task_render._escaping.languages.shell.flow import code_use
from task_render._escaping.languages.shell.here_documents import (
    VIA_VARIABLE,
    escape_expansions,
    joined_to_value,
)
from task_render._escaping.languages.shell.nodes import Node, command_of

_IN_QUOTES = Edit("Put it in quotes (or add | shell):", text=f'"{SLOT}"')
_ESCAPERS: dict[str, tuple[str, Writer]] = {
    "string": ("double quotes", lambda text: escape_expansions(text).replace('"', '\\"')),
    "raw_string": ("single quotes", lambda text: text.replace("'", "'\\''")),
    "ansi_c_string": ("$'...'", lambda text: text.replace("\\", "\\\\").replace("'", "\\'")),
}


def place_in_word(skeleton: Skeleton, slot: Span, node: Node) -> Place:
    quoted = _quotes_around(node)
    word = quoted or node
    while word.parent and word.parent.type in ("concatenation", "simple_expansion", "command_name"):
        word = word.parent
    if not quoted and _is_statement(skeleton, slot, word):
        return rules.CODE
    kind, escape = _ESCAPERS[quoted.type] if quoted else ("", str)
    where = f"inside shell {kind}" if quoted else "outside quotes in shell"
    if joined := _joined_to_what_precedes(skeleton, slot, quoted, where):
        return joined

    argument = _as_argument(skeleton, slot, word)
    is_input = skeleton.text[max(0, word.start - 80) : word.start].rstrip().endswith("<<<")
    code = (
        argument.use if argument.use in CODE_USES else code_use(skeleton, word, is_input=is_input)
    )
    if not quoted:
        place = _outside_quotes(argument, code)
    else:
        body = skeleton.once(_body_of, word, 2 if quoted.type == "string" else 1)
        if code == "text":
            place = body.quoted_again(slot, escape, code) or Place(where, escape)
        else:
            place = body.run_again(slot, escape, code)
    return as_received(as_read(place, word) if is_input else place, argument)


def _joined_to_what_precedes(
    skeleton: Skeleton, slot: Span, quoted: Node | None, where: str
) -> Place | None:
    before = skeleton.before(slot, quoted.start if quoted else skeleton.index.line_around(slot)[0])
    if not quoted or quoted.type == "string":
        return joined_to_value(where, before, slot)
    # Only bash knows $'...', and the value could complete an escape there.
    if quoted.type == "ansi_c_string" and (
        NOT_BASH.match(skeleton.text) or re.search(r"\\(?:[0-7xuUc][0-9a-fA-F]*)?\Z", before)
    ):
        return Place(where, rules.word(VIA_VARIABLE))
    return None


def _as_argument(skeleton: Skeleton, slot: Span, word: Node) -> Argument:
    assignment = word.parent if word.parent and word.parent.type == "variable_assignment" else None
    command = command_of(assignment or word) if _is_argument(word) else None
    start, words = (command.start, command.words(word.start)) if command else (0, [])
    return Argument(skeleton, slot, (word.start, word.end), start, words)


def _quotes_around(node: Node) -> Node | None:
    for above in node.ancestors():
        if above.type in _ESCAPERS:
            return above
        if above.type == "command_substitution":  # Quoting starts afresh inside.
            break
    return None


def _is_statement(skeleton: Skeleton, slot: Span, word: Node) -> bool:
    command = word.parent
    return (
        command is not None
        and command.type == "command"
        and command.start >= skeleton.index.line_around(slot)[0]
        and skeleton.is_alone(slot, indented=True)
        and not skeleton.is_continued(slot)
    )


def _is_argument(word: Node) -> bool:
    parent = word.parent
    if parent and parent.type == "file_redirect":  # Words after the target are the command's.
        return word.previous is not None and word.previous.is_named
    return parent is not None and parent.type != "herestring_redirect"


def _outside_quotes(argument: Argument, code: Use) -> Place:
    # These join their arguments and read them again, which undoes one level of quoting.
    joins = split_program(argument.words_before)[0] in ("eval", "ssh", "watch")
    if code != "text" and (joins or argument.span != argument.slot):
        fix = Edit("Quote it for both readings:", "shell", f'"{SLOT}"')
        return Place("in a command that is read again", rules.word(fix))
    place = Place("outside quotes in shell", rules.word(_IN_QUOTES), by_filter={"shell": str})
    if argument.skeleton.text.startswith(("<", ">"), argument.slot[1]):
        fix = Edit("Put a space after it:", text=f"{SLOT} ")
        return rules.guarded(
            place, r"\A[0-9]+\Z", "a number would join the redirection after it", fix
        )
    return place


def _body_of(skeleton: Skeleton, word: Node, quote_width: int) -> nested.Body:
    """The word's text with the shell's own quotes, and what it expands, blanked out."""
    content = list(skeleton.text[word.start : word.end])

    def blank(start: int, end: int) -> None:
        content[start - word.start : end - word.start] = " " * (end - start)

    pending = [word]
    while pending:
        part = pending.pop()
        if part.type in _ESCAPERS:
            blank(part.start, part.start + 1 + (part.type == "ansi_c_string"))
            blank(part.end - 1, part.end)
        if part.type in ("command_substitution", "expansion"):
            blank(part.start, part.end)
        else:
            pending += part.named_children
    return nested.Body("".join(content), word.start, quote_width)
