"""Runs steps in this process or, once an install proves large, in worker processes."""

import operator
import os
import sys
from collections import deque
from collections.abc import Callable

from fs_install._errors import failing_as_install_error
lazy from fs_install._system.worker import Worker

PATHS_PER_BATCH = 1_500
"""Work is weighed in paths written. An install of more than one batch is large."""
BYTES_PER_PATH = 4_096
"""So many bytes take about as long to write as one more file."""
_MOST_WORKERS_BY_DEFAULT = 8
_CALLS_AHEAD = 3


class Pool:
    """Every step is called with the open folder `root` as its first argument."""

    def __init__(self, folder: str, root: int, jobs: int | None) -> None:
        self._folder, self._root = folder, root
        self._size = jobs or _default_size()
        self._workers: deque[Worker] = deque()

    def start_workers(self) -> None:
        while self._size > 1 and len(self._workers) < self._size:
            with failing_as_install_error(self._folder):
                self._workers.append(Worker(self._folder, self._root))

    def load(self, step: Callable[..., object]) -> None:
        """Start the workers, and wait until each has imported `step`."""
        self.start_workers()
        # Unpickling an argument imports its module, so any call that takes it will do.
        for wait in [worker.call(operator.is_, (step,)) for worker in self._workers]:
            wait()

    def submit[T](self, step: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Start a step, in a worker if there is one. What comes back waits for its result."""
        if not self._workers:
            return self._run_here(step, arguments)
        self._workers.rotate()
        return self._workers[0].call(step, arguments)

    def feed[T](
        self, step: Callable[..., T], *arguments: object, is_large: bool
    ) -> Callable[[], T]:
        """`submit` one batch of many, staying only as far ahead as keeps every worker busy."""
        if not is_large:  # A worker would first have to import the step.
            return self._run_here(step, arguments)
        self.start_workers()
        result = self.submit(step, *arguments)
        if self._workers:
            self._workers[0].catch_up(_CALLS_AHEAD)
        return result

    def stop(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _run_here[T](
        self, step: Callable[..., T], arguments: tuple[object, ...]
    ) -> Callable[[], T]:
        with failing_as_install_error(self._folder):
            result = step(self._root, *arguments)
        return lambda: result


def _default_size() -> int:
    # In a frozen or embedded program, `sys.executable` is that program and not an interpreter.
    if not os.path.basename(sys.executable or "").lower().startswith("python"):
        return 1
    return min(os.process_cpu_count() or 1, _MOST_WORKERS_BY_DEFAULT)
