"""Runs steps in this process or, once an install proves large, in worker processes.

`multiprocessing` won't do: forking a threaded host is unsafe, and spawning runs the caller's
script again. These workers are fresh interpreters that import `fs_install._disk` and nothing else.
"""

import fcntl
import os
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from fs_install._errors import InstallError, failing_as_install_error

T = TypeVar("T")
_MOST_WORKERS_BY_DEFAULT = 8
_PIPE_BYTES = 1 << 20
# The stand-in package keeps the worker from importing fs_install/__init__.py, and attrs with it.
_BOOTSTRAP = """
import sys
package = sys.modules["fs_install"] = type(sys)("fs_install")
package.__path__ = sys.argv[1:]
from fs_install._disk.worker import serve
serve()
"""


class _Worker:
    def __init__(self, folder: str, root: int) -> None:
        import subprocess

        flags = ["-S", "-P", f"-Xutf8={sys.flags.utf8_mode}", *["-B"] * sys.dont_write_bytecode]
        self._folder = folder
        self._unanswered: deque[list[Any]] = deque()
        # It shares `root` and so its lock: no other install starts while it lives. In a process
        # group of its own it misses the terminal's Ctrl-C, which is the parent's to act on.
        self._process = subprocess.Popen(
            [sys.executable, *flags, "-c", _BOOTSTRAP, os.path.dirname(__file__)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[root],
            process_group=0,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._calls, self._answers = self._process.stdin, self._process.stdout
        if sys.platform == "linux":
            for pipe in (self._calls, self._answers):
                with suppress(OSError):  # Roomy pipes only save waiting.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[[], Any]:
        import pickle

        answer: list[Any] = []

        def result() -> Any:
            try:
                while not answer:
                    self._unanswered.popleft().append(pickle.load(self._answers))
            except (EOFError, pickle.UnpicklingError):
                raise self._death() from None
            if isinstance(answer[0], Exception):
                with failing_as_install_error(self._folder):
                    raise answer[0]
            return answer[0]

        try:
            self._calls.write(pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL))
            self._calls.flush()
        except BrokenPipeError:
            raise self._death() from None
        self._unanswered.append(answer)
        return result

    def _death(self) -> InstallError:
        self._process.kill()
        status = self._process.wait()
        return InstallError(self._folder, f"a worker process died (status {status}); try again")

    def stop(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:
            pass


class Pool:
    """Every step is called with the open folder `root` as its first argument."""

    def __init__(self, folder: str, root: int, jobs: int | None) -> None:
        self._folder, self._root = folder, root
        self._size = jobs or _default_size()
        self._workers: deque[_Worker] = deque()

    @property
    def depth(self) -> int:
        """How many unanswered calls keep every worker busy."""
        return 3 * len(self._workers)

    def go_parallel(self) -> None:
        with failing_as_install_error(self._folder):
            while self._size > 1 and len(self._workers) < self._size:
                self._workers.append(_Worker(self._folder, self._root))

    def submit(self, step: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Start a step. The function that comes back waits for its result."""
        if self._workers:
            self._workers.rotate()
            return self._workers[0].call(step, (self._root, *arguments))
        with failing_as_install_error(self._folder):
            result = step(self._root, *arguments)
        return lambda: result

    def stop(self) -> None:
        while self._workers:
            self._workers.pop().stop()


def _default_size() -> int:
    # In a frozen or embedded program, `sys.executable` is that program and not an interpreter.
    if not os.path.basename(sys.executable or "").lower().startswith(("python", "pypy")):
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS_BY_DEFAULT)
