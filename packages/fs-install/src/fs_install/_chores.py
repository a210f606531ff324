"""Threads for work that mostly waits for the disk, while the install goes on.

An `OSError` just ends a chore. Its owner finishes the work later, and then an error counts.
"""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread


class Chores:
    def __init__(self) -> None:
        self._ends: list[Event] = []

    @property
    def is_idle(self) -> bool:
        self._ends = [end for end in self._ends if not end.is_set()]
        return not self._ends

    def start(self, chore: Callable[[], object]) -> None:
        end = Event()

        def run() -> None:
            try:
                with suppress(OSError):
                    chore()
            finally:
                end.set()

        with suppress(RuntimeError):  # There is no thread to be had.
            Thread(target=run, daemon=True).start()
            self._ends.append(end)

    def wait(self) -> None:
        # Not with `join`: once that is interrupted, Python 3.11 takes the thread for ended.
        for end in self._ends:
            end.wait()
