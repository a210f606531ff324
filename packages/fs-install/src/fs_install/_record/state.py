"""The installer's own folder, and the files in it that say what was installed.

The *record* has the entries that are in place. The *journal* has those that an unfinished install
was about to put in place, so that the next one knows them for ours.
"""

import io
import os
import stat
from collections.abc import Callable
from typing import BinaryIO

import attrs

from fs_install._record.format import Record, Settings, decode, encode
from fs_install._record.paths import GITIGNORE, JOURNAL, STAGING, STATE_FOLDER
from fs_install._system import calls
from fs_install._system.delete import delete


@attrs.frozen
class StateFolder:
    """The `.fs-install` in `folder`. The caller has locked `folder`, and opened it as `root`."""

    folder: str
    root: int
    settings: Settings

    @property
    def exists(self) -> bool:
        return calls.kind_of(self.root, STATE_FOLDER) == stat.S_IFDIR

    @property
    def is_tidy(self) -> bool:
        """Whether the last install finished, and left nothing to clean up."""
        paths = self.paths()
        return GITIGNORE in paths and STAGING not in paths and JOURNAL not in paths

    def paths(self, prefix: str = "") -> list[str]:
        """Those of its children that start so."""
        if not self.exists:
            return []
        with calls.opened(self.root, STATE_FOLDER, calls.OPEN_FOLDER) as folder:
            paths = [f"{STATE_FOLDER}/{name}" for name in os.listdir(folder)]
        return sorted(path for path in paths if path.startswith(prefix))

    def size_of(self, path: str) -> int:
        is_file = self.exists and calls.kind_of(self.root, path) == stat.S_IFREG
        return os.lstat(path, dir_fd=self.root).st_size if is_file else 0

    def read_bytes(self, path: str) -> bytes:
        with self._opened(path) as file:
            return file.read()

    def read(self, path: str) -> Record:
        with self._opened(path) as file:
            return decode(file, self.settings, f"{self.folder}/{path}")

    def _opened(self, path: str) -> BinaryIO:
        """It is empty if there is no such file."""
        if not self.size_of(path):
            return io.BytesIO()
        return open(os.open(path, calls.OPEN_FILE, dir_fd=self.root), "rb", calls.CHUNK_BYTES)

    def write(self, path: str, record: Record) -> None:
        self._replace(path, lambda file: encode(record, self.settings, file))

    def write_bytes(self, path: str, data: bytes) -> None:
        self._replace(path, lambda file: file.write(data))

    def _replace(self, path: str, fill: Callable[[BinaryIO], object]) -> None:
        """In one step, and for good. The staging folder must be open."""
        draft = f"{STAGING}/draft"
        with open(os.open(draft, calls.CREATE, dir_fd=self.root), "wb", calls.CHUNK_BYTES) as file:
            os.fchmod(file.fileno(), 0o644)
            fill(file)
        calls.flush(self.root, [draft])
        if calls.kind_of(self.root, path) == stat.S_IFDIR:
            delete(self.root, path)
        os.rename(draft, path, src_dir_fd=self.root, dst_dir_fd=self.root)
        calls.flush(self.root, dict.fromkeys([os.path.dirname(path), STATE_FOLDER, "."]))
