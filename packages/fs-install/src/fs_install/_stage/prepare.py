"""The step that compares a batch of entries with the disk, and stages what differs."""

import errno
import os
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from fs_install._record.version import Tree, Version, pickled_by_position
from fs_install._stage import decide
from fs_install._stage.scan import scan
from fs_install._stage.write import Source, write_file, write_tree


class OnDisk(Enum):
    ABSENT = auto()
    AS_RECORDED = auto()
    UNKNOWN = auto()


class Action(Enum):
    NONE = auto()
    CREATE = auto()
    UPDATE = auto()
    REMOVE = auto()


@pickled_by_position
class Job(NamedTuple):
    """An entry that may need a change."""

    name: str
    wanted: Version | None
    sources: Sequence[Source]
    owned: Sequence[Version]
    """Every version that an install may have left there, the recorded one first."""
    on_disk: OnDisk


@pickled_by_position
class Change(NamedTuple):
    name: str
    action: Action
    version: Version | None
    """The entry afterwards, with the stamps from before its swap."""
    part: str = ""
    """The suffix that the swap replaces: one file, or `""` for the whole entry."""
    staged: str = ""
    """Where the new part waits, and where the old one lands."""
    conflicts: Sequence[str] = ()
    """The suffixes of what would be lost."""


def prepare(
    root: int, jobs: Sequence[Job], litter: tuple[str, ...], now: int, batch: str, dry_run: bool
) -> list[Change]:
    """Decide each job and, except in a dry run, stage its change in the new folder `batch`."""
    if not dry_run:
        os.mkdir(batch, dir_fd=root)
    return [
        _prepare(root, job, litter, now, f"{batch}/{index}", dry_run)
        for index, job in enumerate(jobs)
    ]


def _prepare(
    root: int, job: Job, litter: tuple[str, ...], now: int, staged: str, dry_run: bool
) -> Change:
    name, version = job.name, job.wanted
    wanted, owned = version.tree() if version else {}, [old.tree() for old in job.owned]
    stamps = job.owned[0].stamp_map() if owned else {}
    found: Tree = owned[0] if job.on_disk is OnDisk.AS_RECORDED else {}
    conflicts: Sequence[str] = ()
    if job.on_disk is OnDisk.UNKNOWN:
        found, stamps = scan(root, name, [*owned, wanted], stamps, litter, now)
        conflicts = decide.conflicting(found, wanted, owned) if found else ()
    if found == wanted:
        return Change(name, Action.NONE, version and version.with_stamps(stamps))

    part = "" if conflicts else decide.part_to_swap(found, wanted)
    if version and part and _is_writable(root, name + part.rpartition("/")[0]):
        if not dry_run:
            write_file(root, staged, job.sources[version.shape.files.index(part)], *wanted[part])
        return Change(name, Action.UPDATE, version.with_stamps(stamps), part, staged)
    if len(found) > 1 and not conflicts and not dry_run:
        _check_movable(root, name)
    if not version:
        return Change(name, Action.REMOVE, None, "", staged, conflicts)
    version = version.with_stamps({} if dry_run else write_tree(root, staged, version, job.sources))
    return Change(name, Action.UPDATE if found else Action.CREATE, version, "", staged, conflicts)


def _is_writable(root: int, folder: str) -> bool:
    return os.access(folder, os.W_OK, dir_fd=root, effective_ids=True)


def _check_movable(root: int, folder: str) -> None:
    """Moving a folder takes the right to write to it. Fail now, while nothing has changed."""
    if not _is_writable(root, folder) and os.lstat(folder, dir_fd=root).st_uid != os.geteuid():
        reason = "belongs to another user, who must first make it writable (chmod -R g+w)"
        raise PermissionError(errno.EACCES, reason, folder)
