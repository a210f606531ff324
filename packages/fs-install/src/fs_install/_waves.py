"""Swapping all that is staged, a wave at a time.

While one wave is swapped, workers settle those before it and threads delete what they replaced.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import attrs

from fs_install._disk.steps import Outcome, Retired, edits, settle
from fs_install._disk.survey import changed_at, is_moved_file
from fs_install._swap import swap
from fs_install._workspace import Workspace

_PATHS_PER_SWAP = 4  # A swap and its checks take about as long as writing so many paths.


@attrs.frozen
class Waves:
    _work: Workspace
    stamps: dict[str, bytes] = attrs.Factory(dict)
    """Of each entry that was put in place."""
    saved: list[str] = attrs.Factory(list)
    """Where the old parts are that had been edited since they were checked."""
    not_atomic: list[str] = attrs.Factory(list)
    _unchecked: dict[str, Retired] = attrs.Factory(dict)

    def swap_all(self, swaps: Sequence[Outcome]) -> None:
        """Put each change in place, for good."""
        work, sweeper = self._work, self._work.state.sweeper
        waves = work.pool.batches((outcome, self._weight(outcome)) for outcome in swaps)
        try:
            for stamps, edited in work.pool.map(settle, (self._swap(w, len(swaps)) for w in waves)):
                self.stamps.update(stamps)
                self._discard(self._save_edited(edited))
        except BaseException:
            # The old parts are about to be deleted, along with the rest of what was staged.
            with suppress(OSError):
                self._save_edited(edits(work.root, self._unchecked.values(), work.litter))
                sweeper.flush(sweeper.swaps)
            raise
        sweeper.flush(sweeper.swaps)

    def _weight(self, outcome: Outcome) -> int:
        old = None if outcome.part else self._work.inventory.recorded.get(outcome.name)
        return _PATHS_PER_SWAP + (len(old.shape.nodes) if old else 0)

    def _swap(self, wave: Sequence[Outcome], total: int) -> tuple[object, ...]:
        """Gives the arguments that `settle` needs for the wave."""
        work, sweeper, garbage, retired = self._work, self._work.state.sweeper, [], []
        for outcome in wave:
            name, action, _, part, staged, conflicts = outcome
            recorded = work.inventory.recorded.get(name)
            ctime = changed_at(work.root, name + part) if recorded else 0
            if not swap(work.folder, work.root, outcome):
                self.not_atomic.append(name)
            sweeper.note_swap(name + part)
            if conflicts or (
                recorded and is_moved_file(work.root, staged, recorded.stamp_at(part), ctime)
            ):
                garbage.append(staged)
            elif action != "create":
                self._unchecked[name] = (outcome, work.inventory.owned(name))
                retired.append(self._unchecked[name])
            work.reporter.tell("swapping", sweeper.swaps, total)
        self._discard(garbage)
        placed = [(o.name, o.version, o.part) for o in wave if o.version]
        return placed, retired, work.litter, work.state.clock_after(work.state.clock())

    def _save_edited(self, is_edited: Mapping[str, bool]) -> list[str]:
        """Gives the other old parts."""
        garbage = []
        for name in is_edited:
            outcome, _ = self._unchecked[name]
            if is_edited[name]:
                self.saved.append(
                    self._work.state.save_by_moving(outcome.staged, name + outcome.part)
                )
            else:
                garbage.append(outcome.staged)
            del self._unchecked[name]
        return garbage

    def _discard(self, garbage: Sequence[str]) -> None:
        """A small install leaves it to be deleted along with the staging folder."""
        if garbage and self._work.pool.is_large:
            self._work.state.sweeper.start_deleting(garbage)
