"""The file system's own clock, read off the staging folder."""

import os
import time

from fs_install._record.paths import STAGING

# Longer than a kernel tick. A file system with coarser times is not waited for.
_LONGEST_TICK_SECONDS = 0.015


def clock(root: int) -> int:
    """The time that the file system would give a change made now."""
    os.utime(STAGING, dir_fd=root)
    return os.lstat(STAGING, dir_fd=root).st_ctime_ns


def clock_after(root: int, moment: int) -> int:
    """The clock, after a short wait for it to pass `moment`. It may not have."""
    deadline = time.monotonic() + _LONGEST_TICK_SECONDS
    while (now := clock(root)) <= moment and time.monotonic() < deadline:
        time.sleep(0.001)
    return now
