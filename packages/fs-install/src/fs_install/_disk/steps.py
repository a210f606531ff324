"""The steps of an install that take a batch of entries."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from fs_install._disk import decide, system
from fs_install._disk.scan import restamped, scan
from fs_install._disk.version import FILE, NO_STAMP, Tree, Version
from fs_install._disk.write import Source, delete_all, write_file, write_tree


class Job(NamedTuple):
    """An entry that may need a change."""

    name: str
    wanted: Version | None
    sources: Sequence[Source]
    owned: Sequence[Version]
    """Every version that an install may have left there, the recorded one first."""
    state: Literal["absent", "as recorded", "unknown"]


class Outcome(NamedTuple):
    name: str
    action: Literal["none", "create", "update", "remove"]
    version: Version | None
    """The entry afterwards, with the stamps that are known already."""
    part: str = ""
    """The suffix that the swap replaces."""
    staged: str = ""
    """Where the new part waits, and where the old one lands."""
    conflicts: Sequence[str] = ()


def prepare(
    root: int, jobs: Sequence[Job], litter: tuple[str, ...], now: int, staging: str | None
) -> list[Outcome]:
    """Decide each job and, unless `staging` is None, stage its change in that new folder."""
    if staging:
        os.mkdir(staging, dir_fd=root)
    return [
        _prepare(root, job, litter, now, f"{staging}/{index}" if staging else "")
        for index, job in enumerate(jobs)
    ]


def _prepare(root: int, job: Job, litter: tuple[str, ...], now: int, staged: str) -> Outcome:
    wanted = job.wanted.tree() if job.wanted else {}
    found: Tree = {}
    conflicts: Sequence[str] = ()
    if job.state == "as recorded":
        found = job.owned[0].tree()
    elif job.state == "unknown":
        owned = [version.tree() for version in job.owned]
        found = scan(root, job.name, [*owned, wanted], litter, now)
        conflicts = decide.conflicting(found, wanted, owned) if found else ()
    if not job.wanted:
        return Outcome(job.name, "remove" if found else "none", None, "", staged, conflicts)

    different = decide.differing(found, wanted) if found else [""]
    if not different:
        return Outcome(job.name, "none", job.wanted.with_stamps([found[s][2] for s in wanted]))
    part = "" if conflicts else decide.part_to_swap(different, found, wanted)
    stamps: dict[str, int] = {}
    if staged and part:
        files = [suffix for suffix, (mode, _, _) in wanted.items() if mode & FILE]
        mode, digest, _ = wanted[part]
        write_file(root, staged, mode, job.sources[files.index(part)], digest)
        stamps = {suffix: stamp for suffix, (_, _, stamp) in found.items()}
    elif staged:
        stamps = write_tree(root, staged, wanted, job.sources)
    # A rename changes the signature of what it moves, and of the folder that it moves into.
    stamps[part] = stamps[part.rpartition("/")[0]] = NO_STAMP
    version = job.wanted.with_stamps([stamps.get(suffix, NO_STAMP) for suffix in wanted])
    return Outcome(job.name, "update" if found else "create", version, part, staged, conflicts)


def settle(
    root: int, swaps: Sequence[tuple[Outcome, Sequence[Version]]], litter: tuple[str, ...], now: int
) -> list[tuple[bytes, bool]]:
    """After the swaps `(outcome, owned versions)`: flush, stamp the new part and delete the old.

    Gives for each the stamps, and whether the old part was edited since it was checked. Such a
    part is not deleted.
    """
    # The old part must outlive any power cut that could undo its swap.
    system.flush(root, {(o.name + o.part).rpartition("/")[0] or "." for o, _ in swaps})
    results, garbage = [], []
    for (name, action, version, part, staged, conflicts), owned in swaps:
        edited = False
        if action != "create" and not conflicts:
            known = [v.tree(only=part) for v in (*owned, version) if v]
            edited = bool(decide.unexplained(scan(root, staged, known, litter, 0, part), known))
        if action != "create" and not edited:
            garbage.append(staged)
        results.append((restamped(root, name, version, litter, now) if version else b"", edited))
    delete_all(root, garbage)
    return results
