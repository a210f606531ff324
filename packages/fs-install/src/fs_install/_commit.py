"""The second half of an install: flush, swap, and record what is now there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from fs_install._disk import system
from fs_install._disk.steps import Outcome
from fs_install._disk.version import Version
from fs_install._interrupts import interrupts_deferred
from fs_install._prepare import Changes
from fs_install._record import Recorded
from fs_install._report import Report
from fs_install._state import JOURNAL, RECORD
from fs_install._waves import Waves
from fs_install._workspace import Workspace


def commit(work: Workspace, changes: Changes) -> Report:
    report, outcomes = changes.report(), changes.outcomes
    is_recorded = not outcomes and work.inventory.record_matches(changes.wanted)
    is_recorded = is_recorded and changes.key in ("", work.inventory.key_of_all)
    if is_recorded and not work.state.needs_mending():
        return report
    work.state.open_staging()
    # Removals go first: where case is ignored, one may free the name that another needs.
    swaps = [outcome for outcome in outcomes if outcome.action == "remove"]
    swaps += [outcome for outcome in outcomes if outcome.action in ("create", "update")]
    copies = {name: work.state.save_by_copying(name) for name in changes.to_save}
    if swaps:
        swaps = _make_durable(work, swaps, copies.values())

    with interrupts_deferred():
        work.state.hold()
        waves = Waves(work, copies)
        waves.swap_all(swaps)
        _write_record(work, changes, waves.stamps)
    paths = tuple(Path(work.folder, place) for place in [*copies.values(), *waves.saved])
    return attrs.evolve(report, saved=paths, not_atomic=tuple(waves.not_atomic))


def _make_durable(work: Workspace, swaps: list[Outcome], saved: Iterable[str]) -> list[Outcome]:
    """Flush what is staged, and a journal that says it is ours once it is in place."""
    work.reporter.tell("flushing")
    staged_by = work.state.clock()
    system.flush(work.root, _staged_paths(work.folder, swaps, saved))
    # Only the record's stamps and keys are trusted.
    coming = [(o.name, o.version.without_stamps(), "") for o in swaps if o.version]
    work.state.write(JOURNAL, [*_journal_for(work, work.inventory.journal), *coming])
    if work.state.clock_after(staged_by) > staged_by:
        return swaps
    # An edit right after its swap could have the same time as the staged file.
    return [o._replace(version=o.version and o.version.without_stamps()) for o in swaps]


def _staged_paths(folder: str, swaps: Sequence[Outcome], saved: Iterable[str]) -> Iterator[str]:
    for outcome in swaps:
        if outcome.part:
            yield outcome.staged
        elif outcome.version:
            yield from (outcome.staged + suffix for suffix in outcome.version.shape.index)
    for place in saved:
        yield from map(str, Path(place).parents)
        top = Path(folder, place)
        yield from (str(path) for path in (top, *top.rglob("*")) if not path.is_symlink())


def _write_record(work: Workspace, changes: Changes, new_stamps: Mapping[str, bytes]) -> None:
    versions = dict(work.inventory.recorded)
    for name, _, version, _, _, _ in changes.outcomes:
        if version:
            stamps = new_stamps.get(name, version.stamps)
            versions[name] = Version(version.shape, version.digests, stamps)
    keys = {**changes.wanted, **{name: work.inventory.keys.get(name, "") for name in changes.kept}}
    recorded = ((name, v, key) for name, key in keys.items() if (v := versions.get(name)))
    work.state.write(RECORD, recorded, changes.key)
    # Kept entries were not looked at, so which version they are is still an open question.
    if unsettled := _journal_for(work, changes.kept):
        work.state.write(JOURNAL, unsettled)
    else:
        work.state.delete(JOURNAL)


def _journal_for(work: Workspace, names: Iterable[str]) -> list[Recorded]:
    journal = work.inventory.journal
    return [(name, v, "") for name in names for v in dict.fromkeys(journal.get(name, ()))]
