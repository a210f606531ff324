"""The parent's end of a worker process.

`multiprocessing` won't do: forking a threaded host is unsafe, and spawning runs the caller's
script again. A worker is a fresh interpreter that imports the steps it is sent and nothing else.
"""

import fcntl
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from fs_install._errors import InstallError, failing_as_install_error

_PIPE_BYTES = 1 << 20
_FIRST_FREE_DESCRIPTOR = 3
_PROGRAM = """
import sys
sys.path.append(sys.argv[1])
from fs_install._system.serve import serve
serve(int(sys.argv[2]))
"""


class Worker:
    def __init__(self, folder: str, root: int) -> None:
        self._folder = folder
        self._unanswered: deque[list[Any]] = deque()
        flags = ["-S", "-P", f"-Xutf8={sys.flags.utf8_mode}"]
        flags += ["-B"] * sys.dont_write_bytecode + ["-E"] * sys.flags.ignore_environment
        flags += [f"-Xpycache_prefix={sys.pycache_prefix}"] if sys.pycache_prefix else []
        # If the host's standard streams are closed, `root` may have the number of one.
        shared = fcntl.fcntl(root, fcntl.F_DUPFD_CLOEXEC, _FIRST_FREE_DESCRIPTOR)
        try:
            # It shares `root` and so its lock: no other install starts while it lives. In a process
            # group of its own it misses the terminal's Ctrl-C, which is the parent's to act on.
            self._process = subprocess.Popen(
                [sys.executable, *flags, "-c", _PROGRAM, Path(__file__).parents[2], str(shared)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": ""},
                pass_fds=[shared],
                process_group=0,
            )
        finally:
            os.close(shared)
        assert self._process.stdin
        assert self._process.stdout
        self._calls, self._answers = self._process.stdin, self._process.stdout
        if sys.platform == "linux":
            for pipe in (self._calls, self._answers):
                with suppress(OSError):  # Roomy pipes only save waiting.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[[], Any]:
        """What comes back waits for the result."""
        answer: list[Any] = []

        def result() -> Any:
            while not answer:
                self._read_answer()
            return answer[0]

        try:
            pickle.dump((function, arguments), self._calls, pickle.HIGHEST_PROTOCOL)
            self._calls.flush()
        except BrokenPipeError:
            raise self._death() from None
        self._unanswered.append(answer)
        return result

    def catch_up(self, most_unanswered: int) -> None:
        while len(self._unanswered) > most_unanswered:
            self._read_answer()

    def stop(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:
            pass

    def _read_answer(self) -> None:
        try:
            answer = pickle.load(self._answers)
        except EOFError, pickle.UnpicklingError:
            raise self._death() from None
        if isinstance(answer, Exception):
            with failing_as_install_error(self._folder):
                raise answer
        self._unanswered.popleft().append(answer)

    def _death(self) -> InstallError:
        self._process.kill()
        reason = (
            f"a worker process died (status {self._process.wait()}); try again, or with one job"
        )
        return InstallError(self._folder, reason)
