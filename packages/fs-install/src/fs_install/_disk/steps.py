"""The steps of an install that take a batch of entries."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from fs_install._disk import decide
from fs_install._disk.scan import restamped, scan
from fs_install._disk.version import Stamps, Tree, Version, pickled_by_position
from fs_install._disk.write import Source, write_file, write_tree


@pickled_by_position
class Job(NamedTuple):
    """An entry that may need a change."""

    name: str
    wanted: Version | None
    sources: Sequence[Source]
    owned: Sequence[Version]
    """Every version that an install may have left there, the recorded one first."""
    state: Literal["absent", "as recorded", "unknown"]


@pickled_by_position
class Patch(NamedTuple):
    """An entry that is as recorded, and in which the file `part` alone is to change."""

    name: str
    wanted: Version
    """With the recorded stamps."""
    part: str
    source: Source


@pickled_by_position
class Outcome(NamedTuple):
    name: str
    action: Literal["none", "create", "update", "remove"]
    version: Version | None
    """The entry afterwards, with the stamps from before its swap."""
    part: str = ""
    """The suffix that the swap replaces."""
    staged: str = ""
    """Where the new part waits, and where the old one lands."""
    conflicts: Sequence[str] = ()


Retired = tuple[Outcome, Sequence[Version]]
"""An outcome whose old part is swapped out, and its job's `owned`."""


def prepare(
    root: int, jobs: Sequence[Job | Patch], litter: tuple[str, ...], now: int, staging: str | None
) -> list[Outcome]:
    """Decide each job and, unless `staging` is None, stage its change in that new folder."""
    if staging:
        os.mkdir(staging, dir_fd=root)
    outcomes = []
    for index, job in enumerate(jobs):
        staged = f"{staging}/{index}" if staging else ""
        if isinstance(job, Patch):
            outcomes.append(_patch(root, job, staged))
        else:
            outcomes.append(_prepare(root, job, litter, now, staged))
    return outcomes


def _patch(root: int, patch: Patch, staged: str) -> Outcome:
    name, version, part, source = patch
    if staged:
        write_file(root, staged, source, *version.file_at(part))
    return Outcome(name, "update", version, part, staged)


def _prepare(root: int, job: Job, litter: tuple[str, ...], now: int, staged: str) -> Outcome:
    name, version, sources, owned, state = job
    wanted = version.tree() if version else {}
    trees, stamps = _opened(owned)
    found: Tree = trees[0] if state == "as recorded" else {}
    conflicts: Sequence[str] = ()
    if state == "unknown":
        found, stamps = scan(root, name, [*trees, wanted], stamps, litter, now)
        conflicts = decide.conflicting(found, wanted, trees) if found else ()
    if not version:
        return Outcome(name, "remove" if found else "none", None, "", staged, conflicts)
    if found == wanted:
        return Outcome(name, "none", version.with_stamps(stamps))

    if not conflicts and (part := decide.part_to_swap(found, wanted)):
        source = sources[version.shape.files.index(part)]
        return _patch(root, Patch(name, version.with_stamps(stamps), part, source), staged)
    version = version.with_stamps(write_tree(root, staged, version, sources) if staged else {})
    return Outcome(name, "update" if found else "create", version, "", staged, conflicts)


def settle(
    root: int,
    placed: Iterable[tuple[str, Version, str]],
    retired: Iterable[Retired],
    litter: tuple[str, ...],
    now: int,
) -> tuple[dict[str, bytes], dict[str, bool]]:
    """After the swaps: the stamps of each `(name, version, part)` in `placed`, and the `edits`."""
    stamps = {
        name: restamped(root, name, version, part, litter, now) for name, version, part in placed
    }
    return stamps, edits(root, retired, litter)


def edits(root: int, retired: Iterable[Retired], litter: tuple[str, ...]) -> dict[str, bool]:
    """By name, whether the old part was edited since it was checked."""
    return {outcome.name: _was_edited(root, outcome, owned, litter) for outcome, owned in retired}


def _was_edited(
    root: int, outcome: Outcome, owned: Sequence[Version], litter: tuple[str, ...]
) -> bool:
    known, stamps = _opened([*owned, outcome.version] if outcome.version else owned)
    if part := outcome.part:
        known, stamps = [{"": tree[part]} for tree in known if part in tree], {}
    found, _ = scan(root, outcome.staged, known, stamps, litter, 0)
    return bool(decide.unexplained(found, known))


def _opened(versions: Sequence[Version]) -> tuple[list[Tree], Stamps]:
    """Each version's tree, and the stamps of the first."""
    return list(map(Version.tree, versions)), versions[0].stamp_map() if versions else {}
