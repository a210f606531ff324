"""tree-sitter's nodes, with quick ways up and across.

Its own look for a parent or a sibling starts from the root each time.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import tree_sitter

from task_render._escaping.marks import Span

_WORDS = frozenset(
    {"command_name", "word", "number", "string", "raw_string", "ansi_c_string", "concatenation"}
    | {"simple_expansion", "expansion", "command_substitution", "translated_string"}
)
# Each `&&` or `||` of a chain nests all before it one level deeper.
_LINKS = ("list", "redirected_statement")


class Node:
    def __init__(
        self, parsed: tree_sitter.Node, parent: "Node | None" = None, previous: "Node | None" = None
    ) -> None:
        self._parsed, self.parent, self.previous = parsed, parent, previous
        self.type, self.is_named = parsed.type, parsed.is_named
        self.start, self.end = parsed.byte_range
        is_in_chain = parent and parent.parent and {parent.type, parent.parent.type} <= {*_LINKS}
        self._above: Node | None = parent._above if parent and is_in_chain else parent

    @cached_property
    def text(self) -> str:
        return (self._parsed.text or b"").decode()

    @cached_property
    def children(self) -> list["Node"]:
        children: list[Node] = []
        for parsed in self._parsed.children:
            children.append(Node(parsed, self, children[-1] if children else None))
        return children

    @cached_property
    def named_children(self) -> list["Node"]:
        return [child for child in self.children if child.is_named]

    def ancestors(self) -> Iterator["Node"]:
        """This node, then each above it. Of a chain of commands, only its top is given."""
        node: Node | None = self
        while node:
            yield node
            node = node._above

    def smallest_around(self, span: Span) -> "Node":
        """It may be anywhere in the tree, but the nearer it is, the sooner it is found."""
        node = self
        while node.parent and not node._holds(span):
            node = node.parent
        while index := bisect_right(node.children, span[0], key=lambda child: child.start):
            if not node.children[index - 1]._holds(span):
                break
            node = node.children[index - 1]
        return node

    def words(self, before: int | None = None) -> list[str]:
        """A command's words without their quotes, up to the offset `before`."""
        ends, words = self._words
        return words if before is None else words[: bisect_right(ends, before)]

    @cached_property
    def _words(self) -> tuple[list[int], list[str]]:
        parts = [part for part in self.children if part.type in _WORDS or not part.is_named]
        return [part.end for part in parts], [re.sub("['\"\\\\]", "", part.text) for part in parts]

    def _holds(self, span: Span) -> bool:
        return self.start <= span[0] and span[1] <= self.end


def command_of(part: Node) -> Node | None:
    """The command that an argument or a redirection belongs to."""
    owner = part.parent
    if owner and owner.type.endswith("_redirect"):
        owner = owner.parent
    while owner and owner.type in ("redirected_statement", "list", "pipeline", "negated_command"):
        owner = owner.named_children[0 if owner.type == "redirected_statement" else -1]
    return owner if owner and owner.type.endswith("command") else None
