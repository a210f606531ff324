"""The step that compares a batch of entries with the disk, and stages what differs."""

import os
from collections.abc import Container, Sequence
from enum import Enum, auto
from stat import S_ISDIR
from typing import NamedTuple

from fs_install._record.litter import Litter
from fs_install._record.version import Tree, Version, pickled_by_position
from fs_install._stage import decide
from fs_install._stage.scan import scan
from fs_install._stage.write import Source, write_file, write_tree
from fs_install._system.permissions import is_ours_alone
lazy from fs_install._stage.original import Original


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
    original: Original | None = None
    """What to read `wanted` and `sources` from, if they are not known yet."""


@pickled_by_position
class Change(NamedTuple):
    name: str
    action: Action
    version: Version | None
    """The entry afterwards, with the stamps from before its swap."""
    found_version: int
    """The index in `Job.owned` of what was on disk."""
    part: str = ""
    """The suffix that the swap replaces: one file, or `""` for the whole entry."""
    staged: str = ""
    """Where the new part waits, and where the old one lands."""
    conflicts: Sequence[str] = ()
    """The suffixes of what would be lost."""
    is_stuck: bool = False
    """Whether the old entry is another user's folder, which this user can't move."""
    to_link: Sequence[str] = ()
    """The suffixes of the files that are not staged, since the old version has them as wanted."""
    original_stamps: bytes = b""
    """Those of `Job.original`, from before it was read."""


def prepare(
    root: int, jobs: Sequence[Job], litter: Litter, now: int, batch: str, dry_run: bool
) -> list[Change]:
    """Decide each job and, except in a dry run, stage its change in the new folder `batch`."""
    if not dry_run:
        os.mkdir(batch, dir_fd=root)
    return [
        _prepare(root, job, litter, now, f"{batch}/{index}", dry_run)
        for index, job in enumerate(jobs)
    ]


def _prepare(root: int, job: Job, litter: Litter, now: int, staged: str, dry_run: bool) -> Change:
    name, version = job.name, job.wanted
    if job.original:
        read, sources = job.original.version()
        job = Job(name, read.without_stamps(), sources, job.owned, job.on_disk)
        return _prepare(root, job, litter, now, staged, dry_run)._replace(
            original_stamps=read.stamps
        )
    if version and job.on_disk is OnDisk.ABSENT:
        return Change(name, Action.CREATE, _staged(root, staged, job, (), dry_run), 0, "", staged)
    wanted, owned = version.tree() if version else {}, [old.tree() for old in job.owned]
    stamps = job.owned[0].stamp_map() if owned else {}
    found: Tree = owned[0] if job.on_disk is OnDisk.AS_RECORDED else {}
    conflicts: Sequence[str] = ()
    if job.on_disk is OnDisk.UNKNOWN:
        found, stamps = scan(root, name, [*owned, wanted], stamps, litter, now)
        conflicts = decide.conflicting(found, wanted, owned) if found else ()
    index = decide.likest(found, owned)
    if found == wanted:
        return Change(name, Action.NONE, version and version.with_stamps(stamps), index)

    part = "" if conflicts else decide.part_to_swap(found, wanted)
    if version and part and _is_writable(root, name + part.rpartition("/")[0]):
        if not dry_run:
            write_file(root, staged, job.sources[version.shape.files.index(part)], *wanted[part])
        return Change(name, Action.UPDATE, version.with_stamps(stamps), index, part, staged)
    is_stuck = bool(found) and S_ISDIR(found[""][0]) and not _is_movable(root, name)
    if not version:
        return Change(name, Action.REMOVE, None, index, "", staged, conflicts, is_stuck)
    unchanged = [] if dry_run else decide.unchanged_files(found, wanted)
    to_link = [suffix for suffix in unchanged if is_ours_alone(root, name + suffix)]
    version = _staged(root, staged, job, {*to_link}, dry_run)
    action = Action.UPDATE if found else Action.CREATE
    return Change(name, action, version, index, "", staged, conflicts, is_stuck, to_link)


def _staged(root: int, path: str, job: Job, without: Container[str], dry_run: bool) -> Version:
    """Write the wanted version at `path`, and give it with its stamps."""
    assert job.wanted
    return job.wanted if dry_run else write_tree(root, path, job.wanted, job.sources, without)


def _is_writable(root: int, folder: str) -> bool:
    return os.access(folder, os.W_OK, dir_fd=root, effective_ids=True)


def _is_movable(root: int, folder: str) -> bool:
    """Moving a folder takes the right to write to it, which its owner can give themselves."""
    return _is_writable(root, folder) or os.lstat(folder, dir_fd=root).st_uid == os.geteuid()
