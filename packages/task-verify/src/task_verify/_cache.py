"""The user's cache folder: which tasks passed, and the logs of those that failed."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from task_verify._report import VerifyError

_SECONDS_TO_KEEP_LOGS = 7 * 24 * 3600


class Cache:
    """A pass is an empty file named by its key, so any number of runs can share the folder."""

    def __init__(self) -> None:
        named = Path(os.environ.get("XDG_CACHE_HOME", ""))
        top = (named if named.is_absolute() else Path.home() / ".cache") / "taskmint" / "verify"
        self._top, self._passes, self._logs = top, top / "passes", top / "logs"
        with self.failing_as_verify_error():
            for folder in (self._passes, self._logs):
                folder.mkdir(0o700, parents=True, exist_ok=True)

    @contextmanager
    def failing_as_verify_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            fix = "Set XDG_CACHE_HOME and TMPDIR to folders in which you can write, with room."
            raise VerifyError(f"{error.filename or self._top}: {error.strerror}.", fix) from error

    def has_passed(self, key: str) -> bool:
        return (self._passes / key).exists()

    def remember(self, key: str) -> None:
        (self._passes / key).touch()

    def forget(self, key: str) -> None:
        (self._passes / key).unlink(missing_ok=True)

    def new_logs(self, mark: str) -> Path:
        """An empty folder for one run's logs. Old ones are deleted."""
        for old in self._logs.iterdir():
            with suppress(OSError):
                if old.stat().st_mtime < time.time() - _SECONDS_TO_KEEP_LOGS:
                    shutil.rmtree(old)
        (folder := self._logs / f"{time.strftime('%Y%m%d-%H%M%S')}-{mark}").mkdir()
        return folder
