"""A shell script's syntax tree, with its here-documents found by the shell's own rules.

tree-sitter-bash misreads here-documents without noticing: it ends one at `EOFX`, takes `EOF>x` for
the terminator and loses a body that starts with a backslash. So it is only asked where each `<<`
is. That here-document is then cut out and made a plain redirection, and the rest is parsed again.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Self

import attrs
import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from task_render._escaping.place import Span

_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
_OPERATOR = re.compile(rf"<<(-?)[ \t]*((?:{_QUOTED}|[^ \t\n;&|<>()'\"\\`])+)", re.DOTALL)
_REST_OF_LINE = re.compile(rf"(?:{_QUOTED}|(?<=\s)#[^\n]*|[^\n'\"\\])*+\n", re.DOTALL)
_BEYOND_THE_GRAMMAR = re.compile(
    r"(?<!\\)\$(?:\{[^{}\n]*\}|\(\([^()\n]*\)\))"
    r"|(?<!\S)\[(\[?) [^\n]*? \](?(1)\]?)(?![^\s;&|)])|<<<|<>"
)
_WORDS = frozenset(
    {"command_name", "word", "number", "string", "raw_string", "ansi_c_string", "concatenation"}
    | {"simple_expansion", "expansion", "command_substitution", "translated_string"}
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

    @classmethod
    def parse(cls, text: str, ascii_text: str, slots: Sequence[Span]) -> Self:
        parser = Parser(Language(tree_sitter_bash.language()))
        source = bytearray(ascii_text.replace("\r", "x").encode())
        root = parser.parse(bytes(source)).root_node
        documents: list[HereDocument] = []
        sure_until = len(text)
        for found in re.finditer("(?<!<)<<(?!<)", text):
            at = found.start()
            node = root.descendant_for_byte_range(at, at + 1)
            if source[at] != ord("<") or not _is_here_document_operator(node):
                continue
            document = _here_document(text, at, documents[-1].closing[1] + 1 if documents else 0)
            if document is None:
                sure_until = at
                break
            documents.append(document)
            source[at : document.opening[1]] = b"<h".ljust(document.opening[1] - at)
            cut = slice(document.body[0], document.closing[1])
            source[cut] = b" " * (cut.stop - cut.start)
            root = parser.parse(bytes(source)).root_node
        if root.has_error:
            root = parser.parse(_simplified(source.decode(), slots).encode()).root_node
        broken = (
            n.start_byte for n in (root.children if not root.is_error else [root]) if n.has_error
        )
        return cls(root, tuple(documents), min(sure_until, next(broken, sure_until)))

    def node_at(self, span: Span) -> Node:
        return self.root.descendant_for_byte_range(*span) or self.root


def _simplified(source: str, slots: Sequence[Span]) -> str:
    """The script with valid constructs that the grammar lacks made plain, at the same offsets."""

    def plain(found: re.Match[str]) -> str:
        text = found[0]
        bare = re.sub(r"\\.", "", text)
        # Taking quotes out must not change what is quoted after them.
        quotes = [bare.count(mark) for mark in "'\"`"]
        if sum(map(bool, quotes)) > 1 or any(count % 2 for count in quotes) or "\\'" in text:
            return text
        if any(found.start() <= start < found.end() for start, _ in slots):
            return text
        return "<".ljust(len(text)) if text[0] == "<" else "x" * len(text)

    return _BEYOND_THE_GRAMMAR.sub(plain, source)


def _is_here_document_operator(node: Node | None) -> bool:
    if node is None or node.type not in ("<<", "<<-", "<") or node.parent is None:
        return False
    return node.parent.type != "binary_expression"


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


def ancestors(node: Node | None) -> Iterator[Node]:
    """`node`, then each node above it."""
    while node is not None:
        yield node
        node = node.parent


def command_of(part: Node) -> Node | None:
    """The command that an argument or a redirection belongs to."""
    owner = part.parent
    if owner and owner.type.endswith("_redirect"):
        owner = owner.parent
    while owner and owner.type in ("redirected_statement", "list", "pipeline", "negated_command"):
        owner = owner.named_children[0 if owner.type == "redirected_statement" else -1]
    return owner if owner and owner.type.endswith("command") else None


def words_of(command: Node, before: int | None = None) -> list[str]:
    """A command's words without their quotes, up to the offset `before`."""
    parts = [
        part
        for part in command.children
        if (part.type in _WORDS or not part.is_named)
        and (before is None or part.end_byte <= before)
    ]
    return [re.sub("['\"\\\\]", "", (part.text or b"").decode()) for part in parts]


def later_in_pipeline(node: Node) -> Iterator[Node]:
    """The commands that read what `node` prints."""
    for step in ancestors(node):
        if step.type in ("command_substitution", "function_definition"):
            return
        if step.parent and step.parent.type == "pipeline":
            for stage in step.parent.named_children:
                inner = stage.named_children[0] if stage.type == "redirected_statement" else stage
                if stage.start_byte >= step.end_byte and inner.type == "command":
                    yield inner
