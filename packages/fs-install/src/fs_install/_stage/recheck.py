"""The step that checks what was swapped out, and deletes it unless it was edited.

An entry is compared with the record long before its swap, and someone may edit it in between. A
program that has one of its folders open can even do so after the swap. So a file is deleted only
from the staging folder itself, where no program can open it anew, and after it was read there.
"""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from fs_install._record.litter import Litter
from fs_install._record.paths import SWAPS, TAKEN
from fs_install._record.version import Version, pickled_by_position
from fs_install._stage.decide import unexplained
from fs_install._stage.scan import digest_of, digest_of_link, scan
from fs_install._system import calls
from fs_install._system.delete import delete

_OUT_OF_REACH = {errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES, errno.ENAMETOOLONG}
type Facts = Sequence[tuple[int, bytes]]
"""The mode and digest of each file or link that may be deleted."""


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


def flush_swaps(root: int, old_parts: Iterable[OldPart]) -> None:
    """An old part must outlive any power cut that could undo its swap, so this comes first."""
    calls.flush(root, {(old.name + old.part).rpartition("/")[0] or "." for old in old_parts})


class Deleter:
    """`close` takes over the descriptors of what is deleted."""

    def __init__(self, root: int, litter: Litter, close: Callable[[int], None]) -> None:
        self._root, self._litter, self._close = root, litter, close
        # Over a network, even the list of swaps, which is closed, may seem to have a writer.
        self._can_tell_writers = False
        with suppress(FileNotFoundError), calls.opened(root, SWAPS) as closed:
            self._can_tell_writers = not calls.has_writer(closed)

    def edits_in(self, old: OldPart) -> list[OldPart]:
        """Delete the part, or give what must be saved of it."""
        if old.is_forfeit:
            delete(self._root, old.path)
            return []
        if old.part == TAKEN:  # A killed install took it out of a folder, and it could be any file.
            ours = [facts for version in old.known for facts in version.tree().values()]
            return [] if self._delete_file(old.path, ours) else [old]
        if old.part or calls.kind_of(self._root, old.path) != stat.S_IFDIR:
            ours = [version.facts_of(old.part) for version in old.known]
            return [] if self._delete_file(old.path, ours) else [old]
        return self._edits_in_folder(old)

    def _edits_in_folder(self, old: OldPart) -> list[OldPart]:
        root, known = self._root, [version.tree() for version in old.known]
        # First what the new version took over, since a saved copy must share no file with it.
        is_real_folder = cache(self._is_real_folder)
        for suffix in {suffix for version in old.known for suffix in version.shape.files}:
            path = old.path + suffix
            if self._is_same_file(path, old.name + suffix) and is_real_folder(
                os.path.dirname(path)
            ):
                with suppress(FileNotFoundError, PermissionError):
                    if edits := self._take(old, suffix, ()):
                        return edits
        # Stamps show most edits, and then the folder is saved before any more of it goes.
        stamps = old.known[0].stamp_map() if known else {}
        found, _ = scan(root, old.path, known, stamps, self._litter, sys.maxsize)
        if unexplained(found, known):
            return [old]
        for suffix, (mode, _) in found.items():
            if stat.S_ISDIR(mode) and mode & stat.S_IRWXU != stat.S_IRWXU:
                with suppress(OSError):
                    os.chmod(old.path + suffix, stat.S_IMODE(mode) | stat.S_IRWXU, dir_fd=root)
        errors: set[int | None] = set()
        for suffix, (mode, digest) in reversed(found.items()):
            try:
                if stat.S_ISDIR(mode):
                    self._remove_folder(old.path + suffix)
                elif edits := self._take(old, suffix, [(mode, digest)]):
                    return edits
            except OSError as error:
                if calls.kind_of(root, old.path + TAKEN):
                    raise
                errors.add(error.errno)
        if not errors or not calls.kind_of(root, old.path):
            return []
        if errors <= {errno.ENOENT, errno.ENOTEMPTY}:  # A program is at work in it.
            return [old]
        # Part of it can't be deleted. Unless it holds an edit, it becomes a leftover.
        found, _ = scan(root, old.path, known, {}, self._litter, sys.maxsize, self._is_in_use)
        return [old] if unexplained(found, known) else []

    def _take(self, old: OldPart, suffix: str, ours: Facts) -> list[OldPart]:
        """Move one file out of the folder and delete it, or give what must be saved.

        With nothing in `ours`, it goes only if it is a second name for the new version's file.
        """
        root, path, taken = self._root, old.path + suffix, old.path + TAKEN
        os.rename(path, taken, src_dir_fd=root, dst_dir_fd=root)
        if not ours and self._is_same_file(taken, old.name + suffix):
            os.unlink(taken, dir_fd=root)
        elif not self._delete_file(taken, ours):
            try:
                calls.rename_to_free_name(root, taken, root, path)
            except OSError:  # Someone has made the file anew.
                return [old._replace(part=suffix, path=taken), old]
            return [old]
        return []

    def _delete_file(self, path: str, ours: Facts) -> bool:
        """Whether it is gone. Its bytes decide, since a write through `mmap` may change no time."""
        kind = calls.kind_of(self._root, path)
        digests = {digest for mode, digest in ours if stat.S_IFMT(mode) == kind}
        if kind == stat.S_IFLNK:
            return self._unlink_if(digest_of_link(self._root, path) in digests, path)
        if kind != stat.S_IFREG:
            return kind is None
        try:
            file = os.open(path, calls.OPEN_FILE, dir_fd=self._root)
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EAGAIN):  # The second: a file server has it.
                return False
            raise
        try:
            return self._unlink_if(not self._is_in_use(file) and digest_of(file) in digests, path)
        finally:
            self._close(file)

    def _unlink_if(self, is_ours: bool, path: str) -> bool:
        if is_ours:
            with suppress(PermissionError):  # It is no edit, and becomes a leftover.
                os.unlink(path, dir_fd=self._root)
        return is_ours

    def _is_real_folder(self, path: str) -> bool:
        """What is a folder in one version may be a link in another, and lead anywhere."""
        try:
            os.close(calls.open_below(self._root, path))
        except OSError as error:
            if error.errno not in _OUT_OF_REACH:
                raise
            return False
        return True

    def _is_same_file(self, path: str, other: str) -> bool:
        try:
            status = os.lstat(path, dir_fd=self._root)
            return status.st_nlink > 1 and os.path.samestat(
                status, os.lstat(other, dir_fd=self._root)
            )
        except OSError as error:
            if error.errno not in _OUT_OF_REACH:  # A false no would get a shared file saved.
                raise
            return False

    def _remove_folder(self, path: str) -> None:
        folder = os.open(path, calls.OPEN_FOLDER, dir_fd=self._root)
        try:
            os.rmdir(path, dir_fd=self._root)
        except OSError:
            for name in os.listdir(folder):
                if self._litter.matches(folder, name):
                    delete(folder, name)
                    if calls.kind_of(folder, name):
                        raise OSError(errno.EBUSY, "can't be deleted", name) from None
            os.rmdir(path, dir_fd=self._root)
        finally:
            self._close(folder)

    def _is_in_use(self, file: int) -> bool:
        """A file that a program has open for writing is about to be edited."""
        return self._can_tell_writers and calls.has_writer(file)
