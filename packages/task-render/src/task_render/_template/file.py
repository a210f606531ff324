"""A task's files, and the parts of a template that give them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from task_render._scope import Scope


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
    path: str | None
    """Where it lands in a task, or None if the row decides."""
    names_used: frozenset[str]
    """The fields and built-in names that its placeholders look up."""

    def files(self, scope: Scope) -> Sequence[File]:
        """Raises `ParameterizedError` if the row doesn't fit."""
