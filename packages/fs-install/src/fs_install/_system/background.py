"""Threads for work that only saves time, and so need not start."""

from collections.abc import Callable
lazy from concurrent.futures import Future, ThreadPoolExecutor


class Background:
    def __init__(self, threads: int) -> None:
        self._size = threads
        self._threads: ThreadPoolExecutor | None = None

    def offer[T](self, work: Callable[[T], None], argument: T) -> Future[None] | None:
        """None if no thread could be started for it. One that exists may still take it up."""
        try:
            self._threads = self._threads or ThreadPoolExecutor(self._size)
            return self._threads.submit(work, argument)
        except RuntimeError:  # Python is shutting down, or the system allows no more threads.
            return None

    def wait(self) -> None:
        if self._threads:
            self._threads.shutdown()
