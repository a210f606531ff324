"""A shell script's syntax tree, with its here-documents found by the shell's own rules.

tree-sitter-bash misreads here-documents without noticing: it ends one at `EOFX`, takes `EOF>x` for
the terminator and loses a body that starts with a backslash. So it is only asked where each `<<`
is. That here-document is then cut out and made a plain redirection, and the text is parsed again.
"""

import re

import attrs
import tree_sitter
import tree_sitter_bash

from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.languages.shell.nodes import Node

_BASH = tree_sitter.Language(tree_sitter_bash.language())
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
_OPERATOR = re.compile(rf"<<(-?)[ \t]*((?:{_QUOTED}|[^ \t\n;&|<>()'\"\\`])+)", re.DOTALL)
_REST_OF_LINE = re.compile(rf"(?:{_QUOTED}|(?<=\s)#[^\n]*|[^\n'\"\\])*+\n", re.DOTALL)
_BEYOND_THE_GRAMMAR = re.compile(
    r"(?<!\\)\$(?:\{[^{}\n]*\}|\(\([^()\n]*\)\))"
    r"|(?<!\S)\[(\[?) [^\n]*? \](?(1)\]?)(?![^\s;&|)])|<<<|<>"
)


@attrs.frozen
class HereDocument:
    operator: int
    opening: Span
    body: Span
    closing: Span
    terminator: str
    expands: bool
    strips_tabs: bool


@attrs.frozen
class Script:
    root: Node
    here_documents: tuple[HereDocument, ...]
    sure_until: int
    """From here on, the parser met something that it did not understand."""


def parse(skeleton: Skeleton) -> Script:
    text, parser = skeleton.text, tree_sitter.Parser(_BASH)
    source = bytearray(skeleton.ascii().replace("\r", "x").encode())
    tree = parser.parse(bytes(source))
    documents: list[HereDocument] = []
    sure_until = len(text)
    for found in re.finditer("(?<!<)<<(?!<)", text):
        at = found.start()
        if source[at] != ord("<") or not _is_here_document_operator(tree, at):
            continue
        document = _here_document(text, at, documents[-1].closing[1] + 1 if documents else 0)
        if document is None:
            sure_until = at
            break
        documents.append(document)
        source[at : document.opening[1]] = b"<h".ljust(document.opening[1] - at)
        cut = slice(document.body[0], document.closing[1])
        source[cut] = b" " * (cut.stop - cut.start)
        if not _was_read_rightly(tree, document):
            tree = parser.parse(bytes(source))
    root = (parser.parse(bytes(source)) if documents else tree).root_node
    if root.has_error:
        root = parser.parse(_simplified(source.decode(), skeleton).encode()).root_node
    broken = (n.start_byte for n in (root.children if not root.is_error else [root]) if n.has_error)
    return Script(Node(root), tuple(documents), min(sure_until, next(broken, sure_until)))


def _simplified(source: str, skeleton: Skeleton) -> str:
    """The script with valid constructs that the grammar lacks made plain, at the same offsets."""

    def plain(found: re.Match[str]) -> str:
        text = found[0]
        bare = re.sub(r"\\.", "", text)
        # Taking quotes out must not change what is quoted after them.
        quotes = [bare.count(mark) for mark in "'\"`"]
        if sum(map(bool, quotes)) > 1 or any(count % 2 for count in quotes) or "\\'" in text:
            return text
        if skeleton.holds_slot(found.span()):
            return text
        return "<".ljust(len(text)) if text[0] == "<" else "x" * len(text)

    return _BEYOND_THE_GRAMMAR.sub(plain, source)


def _is_here_document_operator(tree: tree_sitter.Tree, at: int) -> bool:
    node = tree.root_node.descendant_for_byte_range(at, at + 1)
    if node is None or node.type not in ("<<", "<<-", "<") or node.parent is None:
        return False
    return node.parent.type != "binary_expression"


def _was_read_rightly(tree: tree_sitter.Tree, document: HereDocument) -> bool:
    """Then what the tree says of the text after it holds too."""
    read = tree.root_node.descendant_for_byte_range(document.operator, document.closing[1])
    return (
        read is not None
        and (read.type, read.end_byte) == ("heredoc_redirect", document.closing[1])
        and read.children[-1].start_byte >= document.body[1]
        and not read.has_error
    )


def _here_document(text: str, at: int, earliest_body: int) -> HereDocument | None:
    operator = _OPERATOR.match(text, at)
    line = operator and _REST_OF_LINE.match(text, operator.end())
    if not operator or not line:
        return None
    terminator = re.sub(_QUOTED, lambda q: q[0][1:] if q[0][0] == "\\" else q[0][1:-1], operator[2])
    expands, strips_tabs = terminator == operator[2], bool(operator[1])
    start = max(line.end(), earliest_body)
    indent = "\t*" if strips_tabs else ""
    for end in re.compile(f"^{indent}({re.escape(terminator)})$", re.MULTILINE).finditer(
        text, start
    ):
        # Where it expands, a backslash joins a line to the next, which then closes nothing.
        if not (expands and re.search(r"(?<!\\)(?:\\\\)*\\\n\Z", text[start : end.start()][-99:])):
            body = (start, end.start())
            return HereDocument(
                at, operator.span(2), body, end.span(1), terminator, expands, strips_tabs
            )
    return None
