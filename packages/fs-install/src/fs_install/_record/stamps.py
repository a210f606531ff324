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
_SECOND_NS = 10**9
_FINE_TICK_NS = 25_000_000  # A kernel's tick and exFAT's are each at most 10 ms.
_COARSE_TICK_NS = 2 * _SECOND_NS + _FINE_TICK_NS  # FAT counts in twos.
# Reproducible images give every file one time, in 1970 or 1980, whatever it holds.
_EARLIEST_REAL_NS = 10**9 * _SECOND_NS


def stamp_of_input(status: os.stat_result, since_ns: int) -> int:
    """A number that changes whenever the path does, for use in a key. It is 0 if none can.

    `since_ns` is a `time.time_ns()` from before `status` was taken. A path that changed just before
    then, or later, could change again and keep its time. Nothing may be written beside an input, so
    our clock stands in for its file system's, and a time in whole seconds shows one that is slow.
    """
    changed = status.st_ctime_ns
    tick = _FINE_TICK_NS if changed % _SECOND_NS else _COARSE_TICK_NS
    return hash(signature(status)) if _EARLIEST_REAL_NS < changed < since_ns - tick else NO_STAMP


def survey(root: int, entries: Sequence[tuple[str, Shape, bytes]]) -> set[str]:
    """The names among `(name, shape, stamps)` that may not be as recorded."""
    suspects = set()
    lstat = os.lstat
    for name, shape, stamps in entries:
        try:
            current = [
                hash(signature(lstat(name + suffix, dir_fd=root))) for suffix in shape.suffixes
            ]
        except OSError:
            current = []
        if not current or shape.stamps.pack(*current) != stamps:
            suspects.add(name)
    return suspects
