"""A task's files, and the parts of a template that give them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from task_render._scope import Scope
from task_render._template.origin import Origin
from templating import Pattern


class File(NamedTuple):
    """One file or folder. `path` is relative, and spelled as `os` spells it in this locale."""

    path: str
    mode: int
    """The permission bits."""
    content: bytes | Path | None
    """Its bytes, the file to copy them from, or None for a folder."""

    def read(self, most: int | None = None) -> bytes:
        if not isinstance(self.content, Path):
            return (self.content or b"")[:most]
        with self.content.open("rb") as file:
            return file.read(most)


class Part(Protocol):
    """What one file of the template gives each task."""

    origin: str
    """What messages call it."""
    path: str
    """Where it lands in a task, with any placeholders still in it."""
    varies: bool = False
    """Whether the row has a say in the paths of its files."""
    is_folder: bool = False
    fixed: File | None = None
    """Its one file, if that is the same for every row and no row can be wrong for it."""
    patterns: Sequence[Pattern] = ()
    """Those of its text and its name."""
    strays: Sequence[tuple[str, tuple[int, int]]] = ()
    """The name and span of what looks like a placeholder, where none is filled in."""

    @property
    def names_used(self) -> frozenset[str]:
        """The fields and built-in names that its placeholders look up."""
        return frozenset(name for pattern in self.patterns for name in pattern.names)

    def files(self, scope: Scope) -> Sequence[File]:
        """Raises `ParameterizedError` if the row doesn't fit."""

    def origin_of(self, scope: Scope, offset: int) -> Origin:
        """Where the character at `offset` in the text of its file comes from."""
        return Origin(self.origin)
