"""The second half of an install: flush, swap, and record what is now there."""

import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from fs_install._disk import system
from fs_install._disk.steps import Outcome, settle
from fs_install._disk.version import Version
from fs_install._inventory import Inventory
from fs_install._pool import Pool
from fs_install._prepare import Changes
from fs_install._reading import copy_path
from fs_install._record import Recorded
from fs_install._report import Report, Reporter
from fs_install._state import JOURNAL, RECORD, StateFolder
from fs_install._swap import swap

_SWAPS_PER_WAVE = 640


@attrs.frozen
class Commit:
    folder: str
    root: int
    state: StateFolder
    inventory: Inventory
    litter: tuple[str, ...]
    pool: Pool
    reporter: Reporter

    def apply(self, changes: Changes) -> Report:
        report = changes.report()
        if (
            not changes.outcomes
            and self.inventory.record_matches(changes.wanted)
            and not self.state.needs_mending()
        ):
            return report
        self.state.open_staging()
        # Removals go first: where case is ignored, one may free the name that another needs.
        swaps = [outcome for outcome in changes.outcomes if outcome.action == "remove"]
        swaps += [outcome for outcome in changes.outcomes if outcome.action in ("create", "update")]
        saved = [self._save_copy(name) for name in changes.to_save]
        if swaps:
            swaps = self._make_durable(swaps, saved)

        with _interrupts_deferred():
            self.state.hold()
            not_atomic, settled = self._swap_all(swaps)
            versions: dict[str, Version | None] = dict(self.inventory.recorded)
            versions.update({outcome.name: outcome.version for outcome in changes.outcomes})
            for outcome, (stamps, edited) in zip(swaps, settled, strict=True):
                if outcome.version:
                    versions[outcome.name] = Version(*outcome.version[:2], stamps)
                if edited:
                    saved.append(self._save_retired(outcome))
            self._write_record(versions, changes)
        paths = tuple(Path(self.folder, place) for place in saved)
        return attrs.evolve(report, saved=paths, not_atomic=tuple(not_atomic))

    def _make_durable(self, swaps: list[Outcome], saved: Sequence[str]) -> list[Outcome]:
        """Flush what is staged, and a journal that says it is ours once it is in place."""
        self.reporter.tell("flushing")
        staged_by = self.state.clock()
        system.flush(self.root, self._staged_paths(swaps, saved))
        # Only the record's stamps and keys are trusted.
        coming = [(o.name, Version(*o.version[:2]), "") for o in swaps if o.version]
        self.state.write(JOURNAL, [*self._journal_for(list(self.inventory.journal)), *coming])
        if self.state.clock_after(staged_by) > staged_by:
            return swaps
        # An edit right after its swap could have the same time as the staged file.
        return [o._replace(version=o.version and Version(*o.version[:2])) for o in swaps]

    def _staged_paths(self, swaps: Sequence[Outcome], saved: Sequence[str]) -> Iterator[str]:
        for outcome in swaps:
            if outcome.part:
                yield outcome.staged
            elif outcome.version:
                yield from (outcome.staged + suffix for suffix, _ in outcome.version.nodes)
        for place in saved:
            yield from map(str, Path(place).parents)
            top = Path(self.folder, place)
            yield from (str(path) for path in (top, *top.rglob("*")) if not path.is_symlink())

    def _swap_all(self, swaps: Sequence[Outcome]) -> tuple[list[str], list[tuple[bytes, bool]]]:
        """The names that took two steps, and what `settle` says of each swap."""
        not_atomic, settling = [], []
        # Workers settle one wave while the next is swapped.
        for start in range(0, len(swaps), _SWAPS_PER_WAVE):
            wave = swaps[start : start + _SWAPS_PER_WAVE]
            for done, outcome in enumerate(wave, start + 1):
                if not swap(self.folder, self.root, outcome):
                    not_atomic.append(outcome.name)
                self.reporter.tell("swapping", done, len(swaps))
            now = self.state.clock_after(self.state.clock())
            with_owned = [(outcome, self.inventory.owned(outcome.name)) for outcome in wave]
            settling.append(self.pool.submit(settle, with_owned, self.litter, now))
        return not_atomic, [result for settled in settling for result in settled()]

    def _write_record(self, versions: dict[str, Version | None], changes: Changes) -> None:
        keys = {**changes.wanted, **{n: self.inventory.keys.get(n, "") for n in changes.kept}}
        self.state.write(RECORD, ((n, v, key) for n, key in keys.items() if (v := versions.get(n))))
        # Kept entries were not looked at, so which version they are is still an open question.
        if unsettled := self._journal_for(changes.kept):
            self.state.write(JOURNAL, unsettled)
        else:
            self.state.delete(JOURNAL)

    def _journal_for(self, names: Sequence[str]) -> list[Recorded]:
        journal = self.inventory.journal
        return [(name, v, "") for name in names for v in dict.fromkeys(journal.get(name, ()))]

    def _save_copy(self, name: str) -> str:
        place = self.state.place_for_saving(name)
        copy_path(f"{self.folder}/{name}", f"{self.folder}/{place}")
        return place

    def _save_retired(self, outcome: Outcome) -> str:
        place = self.state.place_for_saving(outcome.name + outcome.part)
        os.rename(outcome.staged, place, src_dir_fd=self.root, dst_dir_fd=self.root)
        return place


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. Only the main thread ever gets one."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or previous is None:
        yield
        return
    caught: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if caught:
            signal.raise_signal(signal.SIGINT)
