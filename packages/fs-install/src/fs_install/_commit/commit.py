"""Flush what is staged, swap it into place a wave at a time, and record what is now there."""

# No import here is lazy: once swaps begin, the code itself may be among what they replace.
import os
import signal
from collections.abc import Iterable, Iterator, Sequence

import attrs

from fs_install._commit.link import link_unchanged
from fs_install._commit.settle import Placed, settle
from fs_install._commit.swap import Steps, swap
from fs_install._record.format import Record
from fs_install._record.inventory import Inventory
from fs_install._record.paths import ASIDE, JOURNAL, RECORD, STAGING
from fs_install._record.shape import LINK
from fs_install._record.state import StateFolder
from fs_install._record.version import Version
from fs_install._report import Reporter
from fs_install._stage.area import StagingArea
from fs_install._stage.clock import clock, clock_after
from fs_install._stage.judge import Plan
from fs_install._stage.prepare import Action, Change
from fs_install._stage.recheck import OldPart
from fs_install._system import calls
from fs_install._system.delete import delete
from fs_install._system.interrupts import deferred
from fs_install._system.pool import PATHS_PER_BATCH, Pool

_PATHS_PER_SWAP = 2  # The checks around one swap take about as long as writing so many.


@attrs.frozen
class _Swapped:
    versions: dict[str, Version] = attrs.Factory(dict)
    """Those that were put in place, by name, with their new stamps."""
    not_atomic: list[str] = attrs.Factory(list)


def commit(
    plan: Plan, key: str, area: StagingArea, inventory: Inventory, pool: Pool, reporter: Reporter
) -> list[str]:
    """Gives the names of the entries whose swap took more than one step."""
    if not plan.changes and inventory.record_says(plan.wanted, key) and area.state.is_tidy:
        return []
    area.open()
    # Removals go first: where case is ignored, one may free the name that another needs.
    swaps = [change for change in plan.changes if change.action is Action.REMOVE]
    swaps += [c for c in plan.changes if c.action in (Action.CREATE, Action.UPDATE)]
    if to_link := [change for change in swaps if change.to_link]:
        waves = list(_waves(to_link, inventory))
        for wait in [pool.feed(link_unchanged, w, is_large=len(waves) > 1) for w in waves]:
            wait()
    if swaps:
        reporter.tell("flushing")
        swaps = _make_durable(swaps, area, inventory)
    with deferred(signal.SIGINT), deferred(signal.SIGTERM):
        swapped = _swap_all(swaps, area, inventory, pool, reporter) if swaps else _Swapped()
        _write_record(plan, key, swapped.versions, area.state, inventory)
    return swapped.not_atomic


def _make_durable(swaps: list[Change], area: StagingArea, inventory: Inventory) -> list[Change]:
    """Flush what is staged, and all that the next install needs if this one is killed."""
    staged_by = clock(area.state.root)
    calls.flush(area.state.root, _staged_paths(swaps))
    # The next install reads a journal's entries in full, so it needs no stamps for them.
    coming = [(c.name, c.version.without_stamps()) for c in swaps if c.version]
    earlier = _journal_of(inventory.journal, inventory)
    owners = [*earlier.owners, *[inventory.owner] * len(coming)]
    area.state.write(JOURNAL, Record([*earlier.versions, *coming], owners))
    area.clean_up.expect(c for c in swaps if c.action is not Action.CREATE)
    if clock_after(area.state.root, staged_by) > staged_by:
        return swaps
    # An edit right after its swap could have the same time as the staged file.
    return [c._replace(version=c.version and c.version.without_stamps()) for c in swaps]


def _swap_all(
    swaps: Sequence[Change], area: StagingArea, inventory: Inventory, pool: Pool, reporter: Reporter
) -> _Swapped:
    """While one wave is swapped, workers settle those before it."""
    state, waves = area.state, list(_waves(swaps, inventory))
    if is_large := len(waves) > 1:
        pool.load(settle)  # As with this module's own imports, later may be too late.
    swapped, done, settling = _Swapped(), 0, []
    for wave in waves:
        old_parts = []
        for change in wave:
            if (steps := swap(state.root, change)) is Steps.SEVERAL:
                swapped.not_atomic.append(change.name)
            if change.action is not Action.CREATE:
                old_parts.append(_old_part(change, steps, inventory))
            done += 1
            reporter.tell("swapping", done, len(swaps))
        placed = [Placed(c.name, c.version, c.part) for c in wave if c.version]
        arguments = (placed, old_parts, state.settings.litter)
        settling.append(pool.feed(settle, *arguments, is_large=is_large))
    for wave, result in zip(waves, settling, strict=True):
        settled = result()
        in_place = [(change.name, change.version) for change in wave if change.version]
        for (name, (shape, digests, _)), stamps in zip(in_place, settled.stamps, strict=True):
            swapped.versions[name] = Version(shape, digests, stamps)
        area.clean_up.save(settled.edited)
    area.clean_up.all_checked()
    calls.flush(state.root, ["."])
    return swapped


def _waves(swaps: Iterable[Change], inventory: Inventory) -> Iterator[list[Change]]:
    wave, weight = list[Change](), 0
    for change in swaps:
        if weight >= PATHS_PER_BATCH:
            yield wave
            wave, weight = [], 0
        old = None if change.part else inventory.recorded.get(change.name)
        weight += _PATHS_PER_SWAP + (old.shape.size if old else 0)
        wave.append(change)
    yield wave


def _old_part(change: Change, steps: Steps, inventory: Inventory) -> OldPart:
    known = inventory.owned(change.name) + ([change.version] if change.version else [])
    is_aside = change.action is Action.UPDATE and steps is Steps.SEVERAL
    path = change.staged + ASIDE if is_aside else change.staged
    return OldPart(change.name, change.part, path, known, bool(change.conflicts))


def _write_record(
    plan: Plan, key: str, versions: dict[str, Version], state: StateFolder, inventory: Inventory
) -> None:
    """`versions` has those that were swapped in. The others are added to it."""
    other_owners = {}
    for change in plan.changes:
        if change.action is Action.NONE and change.version:
            versions[change.name] = change.version
            other_owners[change.name] = inventory.owner_of(change.name, change.found_version)
    of_kept = {name: inventory.record.keys.get(name, "") for name in plan.kept}
    keys = {**plan.wanted, **of_kept} if of_kept else plan.wanted
    recorded, owners = [], []
    for name in keys:
        if version := versions.get(name):
            recorded.append((name, version))
            owners.append(other_owners.get(name, inventory.owner))
        elif version := inventory.recorded.get(name):
            recorded.append((name, version))
            owners.append(inventory.recorded_owners[name])
    state.write(RECORD, Record(recorded, owners, keys, key))
    # Kept entries were not looked at, so which version they are is still an open question.
    if (unsettled := _journal_of(plan.kept, inventory)).versions:
        state.write(JOURNAL, unsettled)
    else:
        delete(state.root, JOURNAL)


def _journal_of(names: Iterable[str], inventory: Inventory) -> Record:
    versions = [(name, version) for name in names for version in inventory.journal.get(name, ())]
    return Record(versions, [inventory.journal[name][version] for name, version in versions])


def _staged_paths(swaps: Iterable[Change]) -> Iterator[str]:
    yield STAGING
    for change in swaps:
        if change.version and change.version.facts_of(change.part)[0] == LINK:
            yield os.path.dirname(change.staged)  # A link can't be opened, so its folder stands in.
        elif change.part:
            yield change.staged
        elif change.version:
            yield from (change.staged + suffix for suffix in change.version.shape.suffixes)
