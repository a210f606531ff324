"""Taking turns at a folder, across threads and processes."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

lazy import filelock

from fs_install._errors import InstallError, LockTimeoutError, failing_as_install_error
from fs_install._record.paths import STATE_FOLDER
from fs_install._report import Reporter
from fs_install._system.calls import OPEN_FOLDER

NO_FOLDER = -1
"""In place of the descriptor of a folder that does not exist. Any use of it fails."""
_POLL_SECONDS = 0.01
_NO_SIBLING_POSSIBLE = frozenset({errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG})


def _prepare_lock_file(path: str) -> int:
    """Create it if need be, and give its mode. Left to itself, filelock 3.20 would set 0o644,
    whatever the umask, and so shut out the other users of a shared folder."""
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666))
    descriptor = os.open(path, os.O_RDWR | os.O_NOFOLLOW)
    try:
        # This fails on a file system without flock. There filelock would turn to another kind of
        # lock, which takes the file's mere presence to mean "in use", and would wait for ever.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        return stat.S_IMODE(os.fstat(descriptor).st_mode)
    finally:
        os.close(descriptor)


class Turn:
    """One caller's wait for `folder`, a path without links. The timeout covers all its locks."""

    def __init__(self, folder: str, timeout: float | None, reporter: Reporter) -> None:
        self._folder, self._reporter = folder, reporter
        self._deadline = None if timeout is None else time.monotonic() + timeout

    @contextmanager
    def to_write(self, mode: int) -> Iterator[int]:
        """The open folder, created if need be, and removed again if the caller leaves it empty."""
        with ExitStack() as stack:
            with failing_as_install_error(self._folder):
                os.makedirs(os.path.dirname(self._folder), exist_ok=True)
                self._lock_sibling(stack)
                root, created = NO_FOLDER, False
                try:
                    while root == NO_FOLDER:
                        with suppress(FileExistsError):
                            os.mkdir(self._folder, mode)
                            created = True
                        root = self._lock_folder(stack, fcntl.LOCK_EX)
                except OSError:
                    self._remove_if_empty(created)
                    raise
            try:
                yield root
            finally:
                self._remove_if_empty(created)

    @contextmanager
    def to_read(self) -> Iterator[int]:
        """The open folder, or `NO_FOLDER`. Writes nothing."""
        with ExitStack() as stack:
            with failing_as_install_error(self._folder):
                root = self._lock_folder(stack, fcntl.LOCK_SH)
            yield root

    def _remove_if_empty(self, created: bool) -> None:
        if created:
            with suppress(OSError):
                os.rmdir(self._folder)

    def _lock_sibling(self, stack: ExitStack) -> None:
        parent, name = os.path.split(self._folder)
        path = os.path.join(parent, f".{name}.lock")
        try:
            lock = filelock.FileLock(path, mode=_prepare_lock_file(path))
            while True:
                try:
                    stack.enter_context(lock.acquire(blocking=False))
                    return
                except filelock.Timeout:
                    self._pause()
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.EISDIR):
                reason = "is the name of the lock file, but is a link or a folder; move it away"
                raise InstallError(path, reason, error.errno) from error
            if error.errno not in _NO_SIBLING_POSSIBLE:
                raise

    def _lock_folder(self, stack: ExitStack, mode: int) -> int:
        try:
            root = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        except FileNotFoundError:
            return NO_FOLDER
        stack.callback(os.close, root)
        # flock is not fair: readers that overlap would keep a writer out for ever. So everyone
        # queues at a gate first, which a waiting writer keeps shut.
        with ExitStack() as gate:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                state = os.open(STATE_FOLDER, OPEN_FOLDER, dir_fd=root)
                gate.callback(os.close, state)
                self._flock(gate, state, mode)
            self._flock(stack, root, mode)
        # A failed first install removes the folder, perhaps while we waited for it.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(root), os.stat(self._folder)):
                return root
        return NO_FOLDER

    def _flock(self, stack: ExitStack, descriptor: int, mode: int) -> None:
        blocking = fcntl.LOCK_NB
        while True:
            try:
                fcntl.flock(descriptor, mode | blocking)
                break
            except BlockingIOError:
                if self._deadline is None:
                    self._reporter.tell("waiting")
                    blocking = 0
                else:
                    self._pause()
        # Closing would not be enough if the host has forked in the meantime.
        stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)

    def _pause(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise LockTimeoutError(self._folder, "is in use, and the wait for its lock timed out")
        self._reporter.tell("waiting")
        time.sleep(_POLL_SECONDS)
