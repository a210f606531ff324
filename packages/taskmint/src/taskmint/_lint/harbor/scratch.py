"""Harbor only reads folders, so a task that it is asked about is written to a temporary one."""

import re
import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from harbor_names import COMPOSE_FILE
from task_render import File

_BUILD = rf"Dockerfile|{re.escape(COMPOSE_FILE)}"
_READ = re.compile(
    rf"(?s)task\.toml|environment/({_BUILD})|(.*/)?\.harborignore"
    rf"|(steps/[^/]+/)?(instruction\.md|tests/(test\.\w+|{_BUILD})|solution/solve\.\w+)"
)
_LARGEST_UNREAD = 1 << 20


def is_read(path: str) -> bool:
    """Whether Harbor's loader or lint looks for this file."""
    return _READ.fullmatch(path) is not None


class Scratch:
    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    @cached_property
    def _root(self) -> Path:
        self._folder = TemporaryDirectory(prefix="taskmint-lint-")
        return Path(self._folder.name).resolve()

    def task(self, files: Iterable[File]) -> Path:
        """A folder with these files. It lasts until the next call."""
        folder = self._root / "task"
        shutil.rmtree(folder, ignore_errors=True)
        for file in files:
            path = folder / file.path
            (path if file.content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if file.content is not None:
                path.write_bytes(_content(file))
        return folder

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()


def _content(file: File) -> bytes:
    if not is_read(file.path):
        return file.read(_LARGEST_UNREAD)
    # A script need not be UTF-8 to run, but Harbor's lint would stop at one that isn't.
    is_script = not file.path.endswith(".harborignore")
    return file.read().decode(errors="replace").encode() if is_script else file.read()
