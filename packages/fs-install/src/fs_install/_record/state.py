"""The installer's own folder, and the files in it that say what was installed.

The *record* has the entries that are in place. The *journal* has those that an unfinished install
was about to put in place, so that the next one knows them for ours.
"""

import os
import stat

import attrs

from fs_install._entry import STATE_FOLDER
from fs_install._record.format import Record, Settings, decode, encode
from fs_install._stage.write import write_file
from fs_install._system import calls
from fs_install._system.delete import delete

RECORD = f"{STATE_FOLDER}/record"
JOURNAL = f"{STATE_FOLDER}/journal"
STAGING = f"{STATE_FOLDER}/staging"
GITIGNORE = f"{STATE_FOLDER}/.gitignore"


@attrs.frozen
class StateFolder:
    """That of `folder`, which is locked, and open as `root`."""

    folder: str
    root: int
    settings: Settings

    @property
    def exists(self) -> bool:
        return calls.kind_of(self.root, STATE_FOLDER) == stat.S_IFDIR

    @property
    def is_tidy(self) -> bool:
        """Whether the last install finished, and left nothing to clean up."""
        present = {f"{STATE_FOLDER}/{name}" for name in self.names()}
        return GITIGNORE in present and not present & {STAGING, JOURNAL}

    def names(self) -> list[str]:
        if not self.exists:
            return []
        with calls.opened(self.root, STATE_FOLDER, calls.OPEN_FOLDER) as folder:
            return os.listdir(folder)

    def size_of(self, path: str) -> int:
        is_file = self.exists and calls.kind_of(self.root, path) == stat.S_IFREG
        return os.lstat(path, dir_fd=self.root).st_size if is_file else 0

    def read_bytes(self, path: str) -> bytes:
        """Empty if there is no such file."""
        if not self.size_of(path):
            return b""
        with open(os.open(path, calls.OPEN_FILE, dir_fd=self.root), "rb") as file:
            return file.read()

    def read(self, path: str) -> Record:
        return decode(self.read_bytes(path), self.settings, f"{self.folder}/{path}")

    def write(self, path: str, record: Record) -> None:
        self.write_bytes(path, encode(record, self.settings))

    def write_bytes(self, path: str, pieces: list[bytes]) -> None:
        """In one step, and for good. The staging folder must be open."""
        draft = f"{STAGING}/draft"
        write_file(self.root, draft, pieces, 0o644)
        calls.flush(self.root, [draft])
        if calls.kind_of(self.root, path) == stat.S_IFDIR:
            delete(self.root, path)
        os.rename(draft, path, src_dir_fd=self.root, dst_dir_fd=self.root)
        calls.flush(self.root, dict.fromkeys([os.path.dirname(path), STATE_FOLDER, "."]))
