"""Flush what is staged, swap it into place a wave at a time, and record what is now there."""

import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from fs_install._commit.clean_up import is_local
from fs_install._commit.recheck import OldPart, settle
from fs_install._commit.swap import ASIDE, swap
from fs_install._record.format import Record
from fs_install._record.inventory import Inventory
from fs_install._record.state import JOURNAL, RECORD, STAGING
from fs_install._record.version import Version
from fs_install._report import Reporter
from fs_install._stage.area import StagingArea
from fs_install._stage.judge import Plan
from fs_install._stage.prepare import Action, Change
from fs_install._system import calls
from fs_install._system.delete import delete
from fs_install._system.interrupts import deferred
from fs_install._system.pool import PATHS_PER_BATCH, Pool

_PATHS_PER_SWAP = 4  # The checks around one swap take about as long as writing so many.


@attrs.frozen
class Committer:
    _area: StagingArea
    _inventory: Inventory
    _pool: Pool
    _reporter: Reporter
    _owner: str

    def commit(self, plan: Plan, key_of_all: str) -> list[str]:
        """Gives the names of the entries whose swap took more than one step."""
        is_recorded = not plan.changes and self._inventory.record_says(plan.wanted, key_of_all)
        if is_recorded and self._area.state.is_tidy:
            return []
        self._area.open()
        # Removals go first: where case is ignored, one may free the name that another needs.
        swaps = [change for change in plan.changes if change.action is Action.REMOVE]
        swaps += [c for c in plan.changes if c.action in (Action.CREATE, Action.UPDATE)]
        swaps = self._make_durable(swaps) if swaps else []
        with deferred(signal.SIGINT), deferred(signal.SIGTERM):
            stamps, not_atomic = self._swap_all(swaps) if swaps else ({}, [])
            self._write_record(plan, key_of_all, stamps)
        return not_atomic

    def _make_durable(self, swaps: list[Change]) -> list[Change]:
        """Flush what is staged, and all that the next install needs if this one is killed."""
        area, inventory = self._area, self._inventory
        self._reporter.tell("flushing")
        staged_by = area.clock()
        calls.flush(area.state.root, _staged_paths(swaps))
        # Only the record's stamps and keys are trusted.
        coming = [(c.name, c.version.without_stamps()) for c in swaps if c.version]
        owners = inventory.owners | {name: self._owner for name, _ in coming}
        area.state.write(JOURNAL, Record([*self._journal_for(inventory.journal), *coming], owners))
        area.clean_up.expect(c for c in swaps if c.action is not Action.CREATE)
        if area.clock_after(staged_by) > staged_by:
            return swaps
        # An edit right after its swap could have the same time as the staged file.
        return [c._replace(version=c.version and c.version.without_stamps()) for c in swaps]

    def _swap_all(self, swaps: Sequence[Change]) -> tuple[dict[str, bytes], list[str]]:
        """The new stamps by name, and the entries whose swap took more than one step.

        While one wave is swapped, workers settle those before it.
        """
        area, state, waves = self._area, self._area.state, list(self._waves(swaps))
        local, done, not_atomic, settling = is_local(state), 0, [], []
        for wave in waves:
            old_parts = []
            for change in wave:
                if not (is_atomic := swap(state.root, change)):
                    not_atomic.append(change.name)
                if change.action is not Action.CREATE:
                    old_parts.append(self._old_part(change, is_atomic))
                done += 1
                self._reporter.tell("swapping", done, len(swaps))
            placed = [(c.name, c.version, c.part) for c in wave if c.version]
            now = area.clock_after(area.clock())
            arguments = (placed, old_parts, state.settings.litter, now, local)
            settling.append(self._pool.feed(settle, *arguments, is_large=len(waves) > 1))
        stamps: dict[str, bytes] = {}
        for settled in (result() for result in settling):
            stamps |= settled.stamps
            area.clean_up.save(settled.edited)
        area.clean_up.all_checked()
        calls.flush(state.root, ["."])
        return stamps, not_atomic

    def _waves(self, swaps: Iterable[Change]) -> Iterator[list[Change]]:
        wave, weight = list[Change](), 0
        for change in swaps:
            if weight >= PATHS_PER_BATCH:
                yield wave
                wave, weight = [], 0
            old = None if change.part else self._inventory.recorded.get(change.name)
            weight += _PATHS_PER_SWAP + (len(old.shape.nodes) if old else 0)
            wave.append(change)
        yield wave

    def _old_part(self, change: Change, is_atomic: bool) -> OldPart:
        known = self._inventory.owned(change.name) + ([change.version] if change.version else [])
        is_aside = change.action is Action.UPDATE and not is_atomic
        path = change.staged + ASIDE if is_aside else change.staged
        return OldPart(change.name, change.part, path, known, bool(change.conflicts))

    def _write_record(self, plan: Plan, key_of_all: str, stamps: Mapping[str, bytes]) -> None:
        inventory, state = self._inventory, self._area.state
        versions, owners = dict(inventory.recorded), dict(inventory.owners)
        for change in plan.changes:
            if version := change.version:
                new_stamps = stamps.get(change.name, version.stamps)
                versions[change.name] = Version(version.shape, version.digests, new_stamps)
                if change.action is not Action.NONE or change.name not in owners:
                    owners[change.name] = self._owner
        keys = {**plan.wanted, **{name: inventory.record.keys.get(name, "") for name in plan.kept}}
        recorded = [(name, versions[name]) for name in keys if name in versions]
        state.write(RECORD, Record(recorded, owners, keys, key_of_all))
        # Kept entries were not looked at, so which version they are is still an open question.
        if unsettled := self._journal_for(plan.kept):
            state.write(JOURNAL, Record(unsettled, owners))
        else:
            delete(state.root, JOURNAL)

    def _journal_for(self, names: Iterable[str]) -> list[tuple[str, Version]]:
        journal = self._inventory.journal
        return [(name, v) for name in names for v in dict.fromkeys(journal.get(name, ()))]


def _staged_paths(swaps: Iterable[Change]) -> Iterator[str]:
    yield STAGING
    for change in swaps:
        if change.part:
            yield change.staged
        elif change.version:
            yield from (change.staged + suffix for suffix in change.version.shape.index)
