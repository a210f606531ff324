"""Head starts on work that mostly waits for the disk, made on threads while the install goes on.

The install does the same work itself later, and that is when an error counts.
"""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Thread

from fs_install._disk import system
from fs_install._disk.write import delete

# Freeing a block often waits for the device (`discard`, NFS). More waits at once gain nothing.
_MOST_AT_ONCE = 32


class Chores:
    def __init__(self, root: int) -> None:
        self._root = root
        self._threads: deque[Thread] = deque()

    def start_flushing(self) -> None:
        """Let the disk work on what is staged while more is being written."""
        if not (self._threads and self._threads[-1].is_alive()):
            self._start(system.flush_file_system)

    def start_deleting(self, changed: Iterable[str], retired: Iterable[str]) -> None:
        """What is `retired` must outlive any power cut that could undo the swaps in `changed`."""

        def chore(root: int) -> None:
            system.flush(root, changed)
            for path in retired:
                delete(root, path)

        self._start(chore)

    def wait(self, leaving: int = 0) -> None:
        while len(self._threads) > leaving:
            self._threads[0].join()
            self._threads.popleft()

    def _start(self, chore: Callable[[int], None]) -> None:
        def run() -> None:
            # The kernel tells each open file of a write error once, so a chore opens its own.
            with suppress(OSError), system.opened(self._root, ".") as root:
                chore(root)

        self.wait(leaving=_MOST_AT_ONCE - 1)
        thread = Thread(target=run)
        thread.start()
        self._threads.append(thread)
