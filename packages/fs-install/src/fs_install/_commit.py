"""The second half of an install: flush, swap, and record what is now there."""

import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from fs_install import _system
from fs_install._disk.steps import Outcome, settle
from fs_install._disk.version import Version
from fs_install._installed import Installed
from fs_install._pool import Pool
from fs_install._prepare import PATHS_PER_BATCH, Changes
from fs_install._reading import copy_path
from fs_install._report import Report, Reporter
from fs_install._state import JOURNAL, RECORD, StateFolder
from fs_install._swap import swap


@attrs.frozen
class Commit:
    folder: str
    root: int
    state: StateFolder
    installed: Installed
    litter: tuple[str, ...]
    pool: Pool
    reporter: Reporter

    def apply(self, changes: Changes) -> Report:
        report = changes.report()
        if (
            not changes.outcomes
            and self.installed.record_is_exact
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
            not_atomic = []
            for done, outcome in enumerate(swaps, 1):
                if not swap(self.folder, self.root, outcome):
                    not_atomic.append(outcome.name)
                self.reporter.tell("swapping", done, len(swaps))
            parents = {os.path.dirname(o.name + o.part) or "." for o in swaps}
            _system.flush(self.root, parents)

            versions: dict[str, Version | None] = dict(self.installed.recorded)
            versions.update({outcome.name: outcome.version for outcome in changes.outcomes})
            for outcome, (stamps, edited) in zip(swaps, self._settle(swaps), strict=True):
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
        _system.flush(self.root, self._staged_paths(swaps, saved))
        coming = [(outcome.name, outcome.version) for outcome in swaps if outcome.version]
        journal = [*self._journal_for(list(self.installed.journal)), *coming]
        # Only the record's stamps are trusted.
        self.state.write(JOURNAL, ((name, Version(*version[:2])) for name, version in journal))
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

    def _settle(self, swaps: Sequence[Outcome]) -> list[tuple[bytes, bool]]:
        now = self.state.clock_after(self.state.clock())
        results, batch, paths = [], [], 0
        for count, outcome in enumerate(swaps, 1):
            owned = self.installed.owned(outcome.name)
            batch.append((outcome, owned))
            paths += max(len(v.nodes) if v else 1 for v in (outcome.version, *owned))
            if paths >= PATHS_PER_BATCH or count == len(swaps):
                results.append(self.pool.submit(settle, batch, self.litter, now))
                batch, paths = [], 0
        return [result for settled in results for result in settled()]

    def _write_record(self, versions: dict[str, Version | None], changes: Changes) -> None:
        names = [*changes.wanted, *changes.kept]
        self.state.write(RECORD, ((n, version) for n in names if (version := versions.get(n))))
        # Kept entries were not looked at, so which version they are is still an open question.
        if unsettled := self._journal_for(changes.kept):
            self.state.write(JOURNAL, unsettled)
        else:
            self.state.delete(JOURNAL)

    def _journal_for(self, names: Sequence[str]) -> list[tuple[str, Version]]:
        journal = self.installed.journal
        return [(name, v) for name in names for v in dict.fromkeys(journal.get(name, ()))]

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
