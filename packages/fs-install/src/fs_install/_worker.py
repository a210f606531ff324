"""The parent's end of a worker process.

`multiprocessing` won't do: forking a threaded host is unsafe, and spawning runs the caller's
script again. A worker is a fresh interpreter that imports `fs_install._disk` and nothing else.
"""

import fcntl
import os
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fs_install._errors import InstallError, failing_as_install_error

_PIPE_BYTES = 1 << 20
# The stand-in package keeps the worker from importing fs_install/__init__.py, and attrs with it.
_BOOTSTRAP = """
import sys
package = sys.modules["fs_install"] = type(sys)("fs_install")
package.__path__ = sys.argv[1:2]
from fs_install._disk.serve import serve
serve(int(sys.argv[2]))
"""


class Worker:
    def __init__(self, folder: str, root: int) -> None:
        import subprocess

        flags = ["-S", "-P", f"-Xutf8={sys.flags.utf8_mode}", *["-B"] * sys.dont_write_bytecode]
        self._folder = folder
        self._unanswered: deque[list[Any]] = deque()
        # It shares `root` and so its lock: no other install starts while it lives. In a process
        # group of its own it misses the terminal's Ctrl-C, which is the parent's to act on.
        self._process = subprocess.Popen(
            [sys.executable, *flags, "-c", _BOOTSTRAP, os.path.dirname(__file__), str(root)],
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
