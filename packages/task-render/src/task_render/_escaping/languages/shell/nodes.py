"""tree-sitter's nodes, with quick ways up and across.

Its own look for a parent or a sibling starts from the root each time.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import tree_sitter

from task_render._escaping.core.text_index import Span

_WORDS = frozenset(
    {"command_name", "word", "number", "string", "raw_string", "ansi_c_string", "concatenation"}
    | {"simple_expansion", "expansion", "command_substitution", "translated_string"}
)
_REDIRECTED = "redirected_statement"
# Each `&&` or `||` of a chain nests all before it one level deeper.
_LINKS = ("list", _REDIRECTED)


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
        """This node, then each above it. In a chain of commands, it leaps to the chain's top."""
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

    def redirected(self, *operators: str) -> list[str]:
        """The file of each of a command's redirections with one of these operators."""
        return [
            _unquoted(target)
            for redirection in self._redirections
            for target in redirection._targets()[:1]
            if redirection.text[: target.start - redirection.start].strip() in operators
        ]

    def commands(self) -> Iterator["Node"]:
        """Every simple command in this node, which may be one itself."""
        pending = [self]
        while pending:
            node = pending.pop()
            pending += reversed(node.named_children)
            if node.type == "command":
                yield node

    def next_in_pipeline(self) -> "Node | None":
        for step in self._ending_with_this():
            if step.parent and step.parent.type == "pipeline" and step.end < step.parent.end:
                stages = step.parent.named_children
                later = stages[bisect_right(stages, step.start, key=lambda stage: stage.start)]
                return next(later.commands(), None)
        return None

    @cached_property
    def _words(self) -> tuple[list[int], list[str]]:
        parts = [part for part in self.children if part.type in _WORDS or not part.is_named]
        # The grammar gives the words after a redirection's file to the redirection.
        parts += [part for redirection in self._redirections for part in redirection._targets()[1:]]
        parts.sort(key=lambda part: part.start)
        return [part.end for part in parts], list(map(_unquoted, parts))

    @cached_property
    def _redirections(self) -> list["Node"]:
        owners = (n for n in self._ending_with_this() if n is self or n.type == _REDIRECTED)
        return [part for owner in owners for part in owner.children if part.type == "file_redirect"]

    def _targets(self) -> list["Node"]:
        return [part for part in self.children if part.type in _WORDS]

    def _ending_with_this(self) -> Iterator["Node"]:
        """This command, and each statement around it whose redirections would be its own."""
        node = self
        yield node
        while node.parent and _redirected_part(node.parent) is node:
            node = node.parent
            yield node

    def _holds(self, span: Span) -> bool:
        return self.start <= span[0] and span[1] <= self.end


def command_of(part: Node) -> Node | None:
    """The simple command that an argument or a redirection belongs to."""
    owner = _owner_of(part)
    return owner if owner and owner.type.endswith("command") else None


def readers_of(redirection: Node) -> Iterator[Node]:
    """The command that gets this input or, for a group or a loop, each one in it."""
    owner = _owner_of(redirection)
    if owner:
        yield from [owner] if owner.type.endswith("command") else owner.commands()


def _owner_of(part: Node) -> Node | None:
    owner = part if part.type == "command" else part.parent
    if owner and owner.type.endswith("_redirect"):
        owner = owner.parent
    while owner and (inner := _redirected_part(owner)):
        owner = inner
    return owner


def _redirected_part(node: Node) -> Node | None:
    """The child that a redirection after `node` applies to, unless that is all of `node`."""
    if node.type == _REDIRECTED:
        return node.named_children[0]
    is_sequence = node.type in ("list", "pipeline", "negated_command")
    return node.named_children[-1] if is_sequence else None


def _unquoted(word: Node) -> str:
    return re.sub("['\"\\\\]", "", word.text)
