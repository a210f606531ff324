"""What the caller knows about a folder that the installer can't."""

from collections.abc import Callable, Iterable
from pathlib import Path

import attrs


def _never(_: Path) -> bool:
    return False


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


@attrs.frozen(kw_only=True)
class Policy:
    """By default nothing is litter, and every foreign entry is left alone."""

    owner: str = ""
    """The tool that installs. Removing or replacing another owner's entry is a conflict."""
    litter: tuple[str, ...] = attrs.field(default=(), converter=_names)
    """Glob patterns of files and folders inside an entry that don't count as edits."""
    litter_files: tuple[str, ...] = attrs.field(default=(), converter=_names)
    """The same for files alone: with `*~` here, a folder `results~` is still someone's work."""
    claim: Callable[[Path], bool] = _never
    """Whether a foreign entry that is not wanted is a conflict, instead of being left alone."""
    keep: Callable[[Path], bool] = _never
    """Whether an entry that is not wanted stays all the same."""
    overwrite: tuple[str, ...] = attrs.field(default=(), converter=_names)
    """Entries that other programs rewrite. Edits to them are saved aside instead of conflicting."""
