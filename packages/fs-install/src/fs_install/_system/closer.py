"""Closing deleted files in the background.

A deleted file's blocks are freed at its last close, which often waits for the device (`discard`,
NFS). So it is deleted while it is open, and threads do the waiting.
"""

import os
import resource
from contextlib import suppress
from itertools import groupby
from typing import Self

from fs_install._system.background import Background

_ENOUGH_DESCRIPTORS = 2_048
_THREADS = 8  # More waits at once gain little.
_FILES_PER_SHARE = 24


class Closer:
    """All that it is given is closed when its `with` block ends."""

    def __init__(self) -> None:
        self._gathered: list[int] = []
        self._declined: list[list[int]] = []
        self._threads = Background(_THREADS)
        self._too_high = _limits()[0] // 2  # The rest of the process needs descriptors too.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        _close_all(self._gathered)
        self._threads.wait()
        for share in self._declined:
            _close_all(share)

    def close(self, descriptor: int) -> None:
        if descriptor >= self._too_high:
            os.close(descriptor)
            return
        self._gathered.append(descriptor)
        if len(self._gathered) == _FILES_PER_SHARE:
            share, self._gathered = self._gathered, []
            if not self._threads.offer(_close_all, share):
                self._declined.append(share)


def allow_enough_descriptors() -> None:
    """Raise this process's limit as far as a `Closer` can use it."""
    if (limits := _limits())[0] < limits[1]:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], hard))


def _limits() -> list[int]:
    """The soft and the hard limit on descriptors, as far as they matter."""
    enough, limits = _ENOUGH_DESCRIPTORS, resource.getrlimit(resource.RLIMIT_NOFILE)
    return [enough if limit == resource.RLIM_INFINITY else min(limit, enough) for limit in limits]


def _close_all(descriptors: list[int]) -> None:
    # One call for each run of numbers, since after every call a thread must wait to run Python.
    for _, run in groupby(enumerate(sorted(descriptors)), key=lambda item: item[1] - item[0]):
        numbers = [descriptor for _, descriptor in run]
        os.closerange(numbers[0], numbers[-1] + 1)
    descriptors.clear()  # A thread may have taken a declined share, and none may be closed twice.
