"""Swapping all that is staged, a wave at a time.

While one wave is swapped, workers settle those before it and threads delete what they replaced.
"""

from collections.abc import Iterable, Iterator, Sequence

import attrs

from fs_install._disk import system
from fs_install._disk.steps import Outcome, settle
from fs_install._disk.survey import changed_at, is_moved_file
from fs_install._disk.version import Version
from fs_install._swap import swap
from fs_install._workspace import Workspace

_PATHS_PER_SWAP = 4  # A swap and its checks take about as long as writing so many paths.


@attrs.frozen
class Swapped:
    versions: dict[str, Version] = attrs.Factory(dict)
    """What is now in place."""
    saved: list[str] = attrs.Factory(list)
    """Where the old parts are that had been edited since they were checked."""
    not_atomic: list[str] = attrs.Factory(list)


def swap_all(work: Workspace, swaps: Sequence[Outcome]) -> Swapped:
    """Put each change in place, for good."""
    result = Swapped()
    waves = list(work.pool.batches((outcome, _weight(work, outcome)) for outcome in swaps))
    calls = _swap_waves(work, waves, result.not_atomic)
    for wave, (stamps, edits) in zip(waves, work.pool.map(settle, calls), strict=True):
        for name, _, version, part, staged, _ in wave:
            if version:
                result.versions[name] = Version(version.shape, version.digests, stamps[name])
            if edits.get(name):
                result.saved.append(work.state.save_by_moving(staged, name + part))
        _discard(work, [outcome for outcome in wave if edits.get(outcome.name) is False])
    system.flush(work.root, _changed_folders(swaps))
    return result


def _weight(work: Workspace, outcome: Outcome) -> int:
    old = None if outcome.part else work.inventory.recorded.get(outcome.name)
    return _PATHS_PER_SWAP + (len(old.shape.nodes) if old else 0)


def _swap_waves(
    work: Workspace, waves: Sequence[Sequence[Outcome]], not_atomic: list[str]
) -> Iterator[tuple[object, ...]]:
    """Swap each wave in turn, and give the arguments that `settle` needs for it."""
    root, done, total = work.root, 0, sum(map(len, waves))
    for wave in waves:
        garbage, doubtful = [], []
        for outcome in wave:
            name, action, _, part, staged, conflicts = outcome
            recorded = work.inventory.recorded.get(name)
            ctime = changed_at(root, name + part) if recorded else 0
            if not swap(work.folder, root, outcome):
                not_atomic.append(name)
            if conflicts or (
                recorded and is_moved_file(root, staged, recorded.stamp_at(part), ctime)
            ):
                garbage.append(outcome)
            elif action != "create":
                doubtful.append((outcome, work.inventory.owned(name)))
            done += 1
            work.reporter.tell("swapping", done, total)
        _discard(work, garbage)
        placed = {outcome.name: outcome.version for outcome in wave if outcome.version}
        yield placed, doubtful, work.litter, work.state.clock_after(work.state.clock())


def _discard(work: Workspace, swapped: Sequence[Outcome]) -> None:
    """A small install leaves its old parts to be deleted along with the staging folder."""
    if swapped and work.pool.is_busy:
        work.state.chores.start_deleting(_changed_folders(swapped), [o.staged for o in swapped])


def _changed_folders(swaps: Iterable[Outcome]) -> set[str]:
    return {(outcome.name + outcome.part).rpartition("/")[0] or "." for outcome in swaps}
