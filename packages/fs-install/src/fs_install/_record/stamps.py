"""Stamps, and telling from them alone whether entries are as recorded.

A *stamp* is the `hash` of a path's `signature`. While it is the same, so are a file's bytes and
mode, and a folder has no unknown child.
"""

import os
from collections.abc import Sequence
from operator import attrgetter

from fs_install._record.shape import Shape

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
