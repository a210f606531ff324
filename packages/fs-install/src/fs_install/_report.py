"""What an install tells its caller."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import attrs

type Phase = Literal["waiting", "staging", "flushing", "swapping"]
_SECONDS_BETWEEN_UPDATES = 0.05


@attrs.frozen
class Report:
    """The names of the entries that an install changed, or that a plan would."""

    created: tuple[str, ...]
    updated: tuple[str, ...]
    unchanged: tuple[str, ...]
    removed: tuple[str, ...]
    kept: tuple[str, ...]
    """Entries that were not wanted, but that `Policy.keep` or `Transaction.keep` let stay."""
    saved: tuple[Path, ...] = ()
    """Where edited copies were set aside, by this install or by one that gave no report."""
    not_atomic: tuple[str, ...] = ()
    """Entries that were briefly missing or incomplete, since the file system can't exchange."""
    leftovers: tuple[Path, ...] = ()
    """Folders of old versions that could not be deleted. They hold no edit, and block nothing."""

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed)


@attrs.frozen
class Progress:
    """How many entries are through `phase`. `total` is None while entries still stream in."""

    phase: Phase
    done: int = 0
    total: int | None = None


class Reporter:
    """Passes progress on: every new phase and every end of one, and otherwise now and then."""

    def __init__(self, callback: Callable[[Progress], object] | None) -> None:
        self._callback = callback
        self._phase: Phase | None = None
        self._due = 0.0

    def tell(self, phase: Phase, done: int = 0, total: int | None = None) -> None:
        if self._callback and (
            phase != self._phase or done == total or time.monotonic() >= self._due
        ):
            self._phase, self._due = phase, time.monotonic() + _SECONDS_BETWEEN_UPDATES
            self._callback(Progress(phase, done, total))
