"""The installer's own folder: the record, the journal, staged changes and saved copies."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress

from fs_install import _record
from fs_install._chores import Chores
from fs_install._copying import copy_path
from fs_install._disk import system
from fs_install._disk.scan import OPEN_FILE
from fs_install._disk.write import delete, write_file
from fs_install._entry import STATE_FOLDER

RECORD = f"{STATE_FOLDER}/record"
JOURNAL = f"{STATE_FOLDER}/journal"
STAGING = f"{STATE_FOLDER}/staging"
_SAVED = f"{STATE_FOLDER}/saved"
_GITIGNORE = f"{STATE_FOLDER}/.gitignore"
# Longer than a kernel tick. A file system with coarser times is not waited for.
_LONGEST_TICK_SECONDS = 0.015


class StateFolder:
    """Nothing is written until `open_staging` is called."""

    def __init__(self, folder: str, root: int, litter: tuple[str, ...]) -> None:
        self._folder, self._root, self._litter = folder, root, litter
        self._kind = self._kind_of(STATE_FOLDER)
        self._staging_is_open = False
        self._undo_creation = False
        self._early_flush = Chores()

    @property
    def is_obstructed(self) -> bool:
        """Whether a file or a link has taken its name."""
        return self._kind not in (None, stat.S_IFDIR)

    def needs_mending(self) -> bool:
        """Whether an earlier install did not finish, or the folder has been tampered with."""
        return self._kind is not None and (
            self.is_obstructed
            or any(map(self._kind_of, (STAGING, JOURNAL)))
            or not self._kind_of(_GITIGNORE)
        )

    def size_of(self, path: str) -> int:
        is_file = self._kind == stat.S_IFDIR and self._kind_of(path) == stat.S_IFREG
        return os.lstat(path, dir_fd=self._root).st_size if is_file else 0

    def read(self, path: str) -> _record.Record:
        if not self.size_of(path):
            return _record.Record()
        with open(os.open(path, OPEN_FILE, dir_fd=self._root), "rb") as file:
            return _record.decode(file.read(), self._litter, f"{self._folder}/{path}")

    def open_staging(self, *, spread: bool = False) -> None:
        """`spread` is for several processes that will each write into a folder of their own."""
        if self._staging_is_open:
            return
        self._staging_is_open, self._undo_creation = True, self._kind != stat.S_IFDIR
        if self._undo_creation:
            delete(self._root, STATE_FOLDER)
            os.mkdir(STATE_FOLDER, dir_fd=self._root)
        delete(self._root, STAGING)
        os.mkdir(STAGING, dir_fd=self._root)
        if spread:
            system.spread_children(self._root, STAGING)
        if not self._kind_of(_GITIGNORE):
            self._replace(_GITIGNORE, [b"*\n"])

    def flush_early(self) -> None:
        """Let the disk work on what is staged while more is being written."""
        if self._early_flush.is_idle:
            self._early_flush.start(lambda: system.start_flushing(self._root))

    def hold(self) -> None:
        """From now on the folder knows of entries, so it must stay whatever happens."""
        self._undo_creation = False

    def close_staging(self) -> None:
        self._early_flush.wait()
        if self._staging_is_open:
            with suppress(OSError):  # The next install clears what this one can't.
                delete(self._root, STATE_FOLDER if self._undo_creation else STAGING)

    def clock(self) -> int:
        """The time that the file system would give a change made now."""
        os.utime(STAGING, dir_fd=self._root)
        return os.lstat(STAGING, dir_fd=self._root).st_ctime_ns

    def clock_after(self, moment: int) -> int:
        """The clock, after a short wait for it to pass `moment`. It may not have."""
        deadline = time.monotonic() + _LONGEST_TICK_SECONDS
        while (now := self.clock()) <= moment and time.monotonic() < deadline:
            time.sleep(0.001)
        return now

    def write(self, path: str, versions: Iterable[_record.Recorded], key: str = "") -> None:
        self._replace(path, _record.encode(versions, key, self._litter))

    def delete(self, path: str) -> None:
        delete(self._root, path)

    def save_by_copying(self, name: str) -> str:
        """Where the copy of the entry `name` is."""
        place = self._place_for_saving(name)
        copy_path(f"{self._folder}/{name}", f"{self._folder}/{place}")
        return place

    def save_by_moving(self, retired: str, path: str) -> str:
        """Where `retired`, which was at `path` before its swap, is now."""
        place = self._place_for_saving(path)
        os.rename(retired, place, src_dir_fd=self._root, dst_dir_fd=self._root)
        return place

    def _place_for_saving(self, path: str) -> str:
        """A new place for a copy of `path`, with the folders above it made."""
        if self._kind_of(_SAVED) != stat.S_IFDIR:
            delete(self._root, _SAVED)
        place = f"{_SAVED}/{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"
        place = f"{place}/{path}"
        os.makedirs(os.path.dirname(f"{self._folder}/{place}"))
        return place

    def _replace(self, path: str, pieces: list[bytes]) -> None:
        draft = f"{STAGING}/draft"
        write_file(self._root, draft, pieces, 0o644)
        system.flush(self._root, [draft])
        if self._kind_of(path) == stat.S_IFDIR:
            delete(self._root, path)
        os.rename(draft, path, src_dir_fd=self._root, dst_dir_fd=self._root)
        system.flush(self._root, [STATE_FOLDER, "."])

    def _kind_of(self, path: str) -> int | None:
        with suppress(FileNotFoundError):
            return stat.S_IFMT(os.lstat(path, dir_fd=self._root).st_mode)
        return None
