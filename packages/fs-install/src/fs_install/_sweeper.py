"""Flushing swaps, and deleting the old parts that they retired.

An old part must outlive any power cut that could undo its swap, so the flush comes first.
"""

from collections.abc import Iterable
from queue import SimpleQueue
from threading import Lock

from fs_install._chores import Chores
from fs_install._disk import system
from fs_install._disk.write import delete

# Freeing a block often waits for the device (`discard`, NFS). More waits at once gain little.
_THREADS = 8


class Sweeper:
    def __init__(self, root: int) -> None:
        self._root = root
        self._changed: list[str] = []
        """The folder of each swap, in order."""
        self._flushed = 0
        self._flush_error: OSError | None = None
        self._flushing = Lock()
        self._retired: SimpleQueue[tuple[int, str] | None] = SimpleQueue()
        self._chores = Chores()
        self._is_called_off = False

    def note_swap(self, path: str) -> None:
        self._changed.append(path.rpartition("/")[0] or ".")

    def flush(self) -> None:
        self._flush_first(len(self._changed))

    def _flush_first(self, swaps: int) -> None:
        """Make at least the first so many swaps survive a power cut."""
        with self._flushing:
            if self._flush_error:  # The kernel tells of a write error only once.
                raise self._flush_error
            if swaps > self._flushed:
                changed = self._changed[self._flushed :]
                try:
                    system.flush(self._root, set(changed))
                except OSError as error:
                    self._flush_error = error
                    raise
                self._flushed += len(changed)

    def start_deleting(self, retired: Iterable[str]) -> None:
        for path in retired:
            self._retired.put((len(self._changed), path))
        for _ in range(_THREADS if self._chores.is_idle else 0):
            self._chores.start(self._delete_retired)

    def finish(self) -> None:
        """Nothing goes on after this, even on Ctrl-C: the next install stages by the same names."""
        try:
            self._wait()
        finally:
            self._is_called_off = True
            self._wait()

    def _delete_retired(self) -> None:
        for swaps, path in iter(self._retired.get, None):
            if self._is_called_off:
                return
            if swaps > self._flushed:
                self._flush_first(swaps)
            delete(self._root, path)

    def _wait(self) -> None:
        for _ in range(_THREADS):
            self._retired.put(None)
        self._chores.wait()
