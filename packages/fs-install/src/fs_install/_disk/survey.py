"""Stamps, and telling from them alone whether entries are as recorded.

A *stamp* is the `hash` of a path's `signature`. While it is the same, so are a file's bytes and
mode, and a folder has no unknown child.
"""

import os
from collections.abc import Sequence
from operator import attrgetter
from stat import S_ISREG

from fs_install._disk.shape import Shape

NO_STAMP = 0
signature = attrgetter("st_ino", "st_size", "st_ctime_ns", "st_mtime_ns")


def survey(root: int, entries: Sequence[tuple[str, Shape, bytes]]) -> set[str]:
    """The names among `(name, shape, stamps)` that may not be as recorded."""
    suspects = set()
    lstat = os.lstat
    for name, shape, stamps in entries:
        try:
            current = [hash(signature(lstat(name + suffix, dir_fd=root))) for suffix in shape.index]
        except OSError:
            current = []
        if not current or shape.stamps.pack(*current) != stamps:
            suspects.add(name)
    return suspects


def changed_at(root: int, path: str) -> int:
    """The one part of a signature that a rename changes. 0 if there is nothing at `path`."""
    try:
        return os.lstat(path, dir_fd=root).st_ctime_ns
    except FileNotFoundError:
        return 0


def is_moved_file(root: int, path: str, stamp: int, ctime: int) -> bool:
    """Whether `path` is the file with `stamp`, given its `changed_at` from just before the move."""
    try:
        status = os.lstat(path, dir_fd=root)
    except FileNotFoundError:
        return False
    inode, size, _, mtime = signature(status)
    return S_ISREG(status.st_mode) and hash((inode, size, ctime, mtime)) == stamp
