"""Runs steps in this process or, once an install proves large, in worker processes."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fs_install._errors import failing_as_install_error
from fs_install._worker import Worker

T = TypeVar("T")
_MOST_WORKERS_BY_DEFAULT = 8
_CALLS_PER_WORKER = 3
_PATHS_PER_BATCH = 1_500
PATHS_PER_SWAP = 4
"""Work is weighed in paths written. The checks around one swap take about as long as so many."""


class Pool:
    """Every step is called with the open folder `root` as its first argument."""

    def __init__(self, folder: str, root: int, jobs: int | None) -> None:
        self._folder, self._root = folder, root
        self._size = jobs or _default_size()
        self._workers: deque[Worker] = deque()
        self.is_large = False
        """Whether the install has proved to be more work than one batch."""

    def start_workers(self) -> None:
        with failing_as_install_error(self._folder):
            while self._size > 1 and len(self._workers) < self._size:
                self._workers.append(Worker(self._folder, self._root))

    def submit(self, step: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Start a step, in a worker if there is one. What comes back waits for its result."""
        if self._workers:
            self._workers.rotate()
            return self._workers[0].call(step, arguments)
        result = self._run_here(step, arguments)
        return lambda: result

    def batches(self, weighted: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
        """Split `(item, paths)` into work for one call each. If that takes two, workers start."""
        batch: list[T] = []
        total = 0
        for item, paths in weighted:
            if total >= _PATHS_PER_BATCH:
                self.is_large = True
                self.start_workers()
                yield batch
                batch, total = [], 0
            batch.append(item)
            total += paths
        if batch:
            yield batch

    def map(self, step: Callable[..., T], calls: Iterable[tuple[object, ...]]) -> Iterator[T]:
        """The results in order. `calls` is read only as far ahead as keeps every worker busy."""
        running: deque[Callable[[], T]] = deque()
        for arguments in calls:
            if not self.is_large:  # A worker would first have to import the step.
                yield self._run_here(step, arguments)
                continue
            running.append(self.submit(step, *arguments))
            while len(running) > _CALLS_PER_WORKER * len(self._workers):
                yield running.popleft()()
        while running:
            yield running.popleft()()

    def stop(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _run_here(self, step: Callable[..., T], arguments: tuple[object, ...]) -> T:
        with failing_as_install_error(self._folder):
            return step(self._root, *arguments)


def _default_size() -> int:
    # In a frozen or embedded program, `sys.executable` is that program and not an interpreter.
    if not os.path.basename(sys.executable or "").lower().startswith("python"):
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS_BY_DEFAULT)
