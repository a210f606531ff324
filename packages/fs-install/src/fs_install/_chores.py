"""Head starts on work that mostly waits for the disk, made on threads while the install goes on.

The install does the same work itself later, and that is when an error counts.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Event, Thread

from fs_install._disk import system
from fs_install._disk.write import delete

# Freeing a block often waits for the device (`discard`, NFS). More waits at once gain nothing.
_MOST_AT_ONCE = 32
_OPEN_FILES_EACH = 16


class Chores:
    def __init__(self, root: int) -> None:
        self._root = root
        self._ends: deque[Event] = deque()
        self._is_called_off = False
        open_files = max(os.sysconf("SC_OPEN_MAX"), _OPEN_FILES_EACH)
        self._most = min(_MOST_AT_ONCE, open_files // _OPEN_FILES_EACH)

    def start_flushing(self) -> None:
        """Let the disk work on what is staged while more is being written."""
        if not self._ends or self._ends[-1].is_set():
            self._start(system.flush_file_system)

    def start_deleting(self, retired: Iterable[str]) -> None:
        """An old part must outlive any power cut that could undo its swap, so flush first."""

        def chore(root: int) -> None:
            system.flush_file_system(root)
            for path in retired:
                if not self._is_called_off:
                    delete(root, path)

        self._start(chore)

    def finish(self) -> None:
        """None goes on after this, even on Ctrl-C: the next install stages under the same names."""
        try:
            self._wait(leaving=0)
        finally:
            self._is_called_off = True
            self._wait(leaving=0)

    def _wait(self, leaving: int) -> None:
        # Not with `join`: once that is interrupted, Python 3.11 takes the thread for ended.
        while len(self._ends) > leaving:
            self._ends[0].wait()
            self._ends.popleft()

    def _start(self, chore: Callable[[int], None]) -> None:
        end = Event()

        def run() -> None:
            try:
                # The kernel tells each open file of a write error once, so a chore opens its own.
                with suppress(OSError), system.opened(self._root, ".") as root:
                    chore(root)
            finally:
                end.set()

        self._wait(leaving=self._most - 1)
        with suppress(RuntimeError):  # There is no thread to be had.
            Thread(target=run).start()
            self._ends.append(end)
