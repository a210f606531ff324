"""Swapping all that is staged, a wave at a time.

While one wave is swapped, workers settle those before it and threads delete what they replaced.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import attrs

from fs_install._disk import system
from fs_install._disk.steps import Outcome, Retired, edits, settle
from fs_install._disk.survey import changed_at, is_moved_file
from fs_install._pool import PATHS_PER_SWAP
from fs_install._swap import swap
from fs_install._workspace import Workspace


@attrs.frozen
class Waves:
    _work: Workspace
    _copies: Mapping[str, str]
    """By name, where an entry that is known to be edited has been copied to."""
    stamps: dict[str, bytes] = attrs.Factory(dict)
    """Of each entry that was put in place."""
    saved: list[str] = attrs.Factory(list)
    """Where the old parts are that had been edited since they were checked."""
    not_atomic: list[str] = attrs.Factory(list)
    _unchecked: dict[str, Retired] = attrs.Factory(dict)

    def swap_all(self, swaps: Sequence[Outcome]) -> None:
        """Put each change in place, for good."""
        work = self._work
        waves = work.pool.batches((outcome, self._weight(outcome)) for outcome in swaps)
        try:
            for stamps, is_edited in work.pool.map(settle, self._swap_waves(waves, len(swaps))):
                self.stamps.update(stamps)
                self._save_or_discard(is_edited)
        except BaseException as error:
            # The old parts are about to be deleted, along with the rest of what was staged.
            with suppress(OSError):
                self._save_or_discard(edits(work.root, self._unchecked.values(), work.litter))
                work.sweeper.flush()
            if saved := [*self._copies.values(), *self.saved]:
                error.add_note(f"edited files were saved as {', '.join(saved)}")
            raise
        work.sweeper.flush()

    def _weight(self, outcome: Outcome) -> int:
        old = None if outcome.part else self._work.inventory.recorded.get(outcome.name)
        return PATHS_PER_SWAP + (len(old.shape.nodes) if old else 0)

    def _swap_waves(
        self, waves: Iterable[Sequence[Outcome]], total: int
    ) -> Iterator[tuple[object, ...]]:
        """Gives the arguments that `settle` needs for each wave, once it is swapped."""
        work, done = self._work, 0
        for wave in waves:
            garbage = []
            for outcome in wave:
                if self._swap(outcome):
                    garbage.append(outcome.staged)
                done += 1
                work.reporter.tell("swapping", done, total)
            self._discard(garbage)
            placed = [(o.name, o.version, o.part) for o in wave if o.version]
            retired = [self._unchecked[o.name] for o in wave if o.name in self._unchecked]
            yield placed, retired, work.litter, work.state.clock_after(work.state.clock())

    def _swap(self, outcome: Outcome) -> bool:
        """Whether that leaves an old part that is known to be of no worth."""
        work, (name, action, _, part, staged, conflicts) = self._work, outcome
        recorded = work.inventory.recorded.get(name)
        ctime = changed_at(work.root, name + part) if recorded else 0
        if not swap(work.folder, work.root, outcome):
            self.not_atomic.append(name)
        work.sweeper.note_swap(name + part)
        if name in self._copies:  # It may have been edited again since it was copied.
            with suppress(OSError):
                system.exchange(work.root, staged, work.root, self._copies[name])
                work.sweeper.note_swap(self._copies[name])
        if action == "create" or conflicts:
            return bool(conflicts)
        if recorded and is_moved_file(work.root, staged, recorded.stamp_at(part), ctime):
            return True
        self._unchecked[name] = (outcome, work.inventory.owned(name))
        return False

    def _save_or_discard(self, is_edited: Mapping[str, bool]) -> None:
        garbage = []
        for name, edited in is_edited.items():
            (_, _, _, part, staged, _), _ = self._unchecked[name]
            if edited:
                self.saved.append(self._work.state.save_by_moving(staged, name + part))
            else:
                garbage.append(staged)
            del self._unchecked[name]
        self._discard(garbage)

    def _discard(self, garbage: Sequence[str]) -> None:
        """A small install leaves it to be deleted along with the staging folder."""
        if garbage and self._work.pool.is_large:
            self._work.sweeper.start_deleting(garbage)
