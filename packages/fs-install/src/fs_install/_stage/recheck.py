"""The step that checks what was swapped out, and deletes it unless it was edited.

An entry is compared with the record long before its swap, and someone may edit it in between. A
program that has one of its folders open can even do so after the swap.
"""

import errno
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from stat import S_ISDIR
from typing import NamedTuple

from fs_install._record.litter import Litter
from fs_install._record.paths import SWAPS
from fs_install._record.stamps import signature
from fs_install._record.version import Stamps, Tree, Version, pickled_by_position
from fs_install._stage.decide import unexplained
from fs_install._stage.scan import scan
from fs_install._system import calls
from fs_install._system.delete import delete

# Freeing a block often waits for the device (`discard`, NFS). More waits at once gain little.
_THREADS = 4
_PARTS_WORTH_THREADS = 16


@pickled_by_position
class OldPart(NamedTuple):
    """What was at `name + part`, and is now at `path`."""

    name: str
    part: str
    path: str
    known: Sequence[Version]
    """The versions of its entry that are ours to delete."""
    is_forfeit: bool = False
    """Whether it was in conflict, and the caller chose to discard it."""


def delete_unedited(root: int, old_parts: Sequence[OldPart], litter: Litter) -> list[OldPart]:
    """Gives those that were edited, and leaves them where they are."""
    # An old part must outlive any power cut that could undo its swap.
    calls.flush(root, {(old.name + old.part).rpartition("/")[0] or "." for old in old_parts})
    # A file that a program has open for writing is about to be edited.
    is_in_use = calls.has_writer if _can_tell_writers(root) else None

    def edited_among(share: Sequence[OldPart]) -> list[OldPart]:
        return [old for old in share if _delete_or_find_edits(root, old, litter, is_in_use)]

    if len(old_parts) < _PARTS_WORTH_THREADS:
        return edited_among(old_parts)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as threads:
        shares = [old_parts[start::_THREADS] for start in range(_THREADS)]
        return [old for edited in threads.map(edited_among, shares) for old in edited]


def _can_tell_writers(root: int) -> bool:
    """Not if even the list of swaps, which is closed, seems to have a writer."""
    with suppress(FileNotFoundError), calls.opened(root, SWAPS) as closed:
        return not calls.has_writer(closed)
    return False  # With no list, every part is forfeit.


def _delete_or_find_edits(
    root: int, old: OldPart, litter: Litter, is_in_use: Callable[[int], bool] | None
) -> list[str]:
    """The suffixes that were edited. If there are none, the part is deleted."""
    known, may_work, left = [version.tree_of(old.part) for version in old.known], True, sys.maxsize
    while not old.is_forfeit:
        # By its bytes and not by its old stamps, since a write through `mmap` may change no time.
        found, stamps = scan(root, old.path, known, {}, litter, sys.maxsize, is_in_use)
        if edited := unexplained(found, known):
            return edited
        if not may_work:  # What is left is no edit, and merely hard to delete.
            break
        try:
            _delete_as_found(root, old.path, found, stamps, litter)
            return []
        except OSError as error:
            # Deleting one of two hard links changes the other's stamp, so go on while that helps.
            may_work, left = error.errno == errno.ESTALE and len(found) < left, len(found)
    delete(root, old.path)
    return []


def _delete_as_found(root: int, path: str, found: Tree, stamps: Stamps, litter: Litter) -> None:
    """Delete what was found, and litter. Raises `OSError` at anything that is new or changed."""
    for suffix, (mode, _) in reversed(found.items()):
        if S_ISDIR(mode):
            _remove_folder(root, path + suffix, litter)
        elif hash(signature(os.lstat(path + suffix, dir_fd=root))) == stamps[suffix]:
            os.unlink(path + suffix, dir_fd=root)
        else:
            raise OSError(errno.ESTALE, "changed since it was checked", path + suffix)


def _remove_folder(root: int, path: str, litter: Litter) -> None:
    try:
        os.rmdir(path, dir_fd=root)
    except OSError:
        with calls.opened(root, path, calls.OPEN_FOLDER) as folder:
            for name in os.listdir(folder):
                if litter.matches(folder, name):
                    delete(folder, name)
        os.rmdir(path, dir_fd=root)
