"""Files and folders that rows name, under `--files`."""

import os
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from harbor_names import is_litter
from task_render._limits import FOLDERS_TOO_DEEP, MAX_FOLDER_DEPTH
from task_render._problems import ParameterizedError, refusal
from task_render._template.file import File
from task_render._template.folder import Identity
from task_render._template.names import from_disk, on_disk

type Stamp = Callable[[os.stat_result], int]
"""Gives a number that changes whenever the path does, or 0 if there is none."""
_IN_THE_FOLDER, _ANYWHERE = "f", "p"
_MOST_FILES_CACHED = 30_000


class _Found(NamedTuple):
    suffix: str
    """What follows the attachment's own path."""
    real: str
    mode: int


class Attachments:
    """`folder` is `--files`, if that is given. `umask` is for the files that rows hold.

    A *reference* is the name that a row gives, behind a letter that says where to look for it.
    """

    def __init__(
        self, folder: str | None, left_out: Collection[Identity], umask: int, stamp: Stamp
    ) -> None:
        if folder is not None and not os.path.isdir(folder):
            raise refusal("the --files folder does not exist.", folder, fix="Check the path.")
        self._folder, self._left_out, self.umask, self._stamp = folder, left_out, umask, stamp
        self.asked_for: list[str] = []
        """The references of the row that was rendered last."""
        self.used: dict[str, set[str]] = {}
        """The names of all that rows have attached, by the path that led to their folder."""
        self.links: set[str] = set()
        """The paths among those that may end in a link."""
        self._stamps: dict[str, int] = {}
        # Rows often share a folder, and a large one should be listed once.
        self._cached: dict[str, list[File]] = {}
        self._files_cached = 0
        self._real_folder = lru_cache(os.path.realpath)

    def files(self, value: object, file: str) -> list[File]:
        """What `value` names, at the path `""`, and all in it. Errors are about `file`."""
        self.asked_for.append(reference := self._reference(value, file))
        if reference not in self._cached:
            if self._files_cached > _MOST_FILES_CACHED:
                self._cached, self._files_cached = {}, 0
            self._cached[reference] = [
                File(suffix, mode & 0o777, None if stat.S_ISDIR(mode) else Path(real))
                for suffix, real, mode in self._find(reference, file, must_open=True)
            ]
            self._files_cached += len(self._cached[reference])
        return self._cached[reference]

    def stamp(self, references: Sequence[str]) -> int:
        """Changes if any file or folder of theirs does. It is 0 if that can't be told."""
        try:
            for reference in references:
                if reference not in self._stamps:
                    self._find(reference, "", must_open=False)
        except ParameterizedError:  # Rendering the row reports it.
            return 0
        return _combined([self._stamps[reference] for reference in references])

    def _reference(self, value: object, file: str) -> str:
        if not (type(value) in (str, int) or isinstance(value, Path)) or "\0" in str(value):
            fix = "Give bytes, the path as a string, or null for no file."
            raise refusal(f"{value!r:.80} is not a path.", file, fix=fix)
        # Only Python can give a `Path`, so no file of rows can lead outside the folder.
        if isinstance(value, Path) and (value.is_absolute() or self._folder is None):
            return _ANYWHERE + from_disk(str(value))
        if self._folder is None:
            fix = "Say where the rows' files are, with --files DIR or files in taskmint.toml."
            raise refusal("this attaches a file, and there is no folder of files.", file, 1, fix)
        return _IN_THE_FOLDER + (from_disk(str(value)) if isinstance(value, Path) else str(value))

    def _find(self, reference: str, file: str, *, must_open: bool) -> list[_Found]:
        """Parents first. `must_open` makes an unreadable file fail here, with the row named."""
        name, folder = reference[1:], None if reference[0] == _ANYWHERE else self._folder
        found, stamps = [], []
        try:
            for suffix, real, status in self._walk(name, folder, file):
                found.append(_Found(suffix, real, status.st_mode))
                stamps.append(self._stamp(status))
                if must_open and stat.S_ISREG(status.st_mode):
                    os.close(os.open(real, os.O_RDONLY))
        except OSError as error:
            under = f" under {folder}" if folder else ""
            message = f"{name!r:.300} can't be read{under}: {error.strerror}."
            raise refusal(message, file, fix="Check the row's path, and --files.") from None
        # Two images of a disk may make up the same inodes and times, so the place counts too.
        stamps.append(crc32(os.fsencode(found[0].real)) + 1)
        # The first stays, since a stamp must be from before any reading of the files.
        self._stamps.setdefault(reference, _combined(stamps))
        return found

    def _walk(
        self, name: str, folder: str | None, file: str
    ) -> Iterator[tuple[str, str, os.stat_result]]:
        """With no `folder`, what is in `name` must stay inside `name`."""
        top = on_disk(name)
        if not top.startswith("/"):
            top = f"{self._real_folder(folder) if folder else os.getcwd()}/{top}"
        inside = self._real_folder(folder or top).rstrip("/") + "/"
        pending = [(top, "", tuple[str, ...]())]
        while pending:
            path, suffix, above = pending.pop()
            parent, _, leaf = path.rpartition("/")
            real, status = self._resolved(path, parent or "/", leaf)
            if (folder or suffix) and (real == inside or not real.startswith(inside)):
                shown = name + from_disk(suffix)
                message = f"{shown!r:.300} does not lead to something inside {folder or name}."
                fix = "Put the file in that folder, and name it from there."
                raise refusal(message, file, fix=fix)
            if real in above or len(above) > MAX_FOLDER_DEPTH:
                message = f"in {name!r}, {FOLDERS_TOO_DEEP}"
                raise refusal(message, file, fix="Flatten them, or unlink the loop.")
            status = status or os.stat(real)
            if (status.st_dev, status.st_ino) in self._left_out:
                if suffix:
                    continue
                message = f"{name!r} holds every row's answer."
                raise refusal(message, file, fix="Attach another file.")
            self.used.setdefault(parent or "/", set()).add(leaf)
            if stat.S_ISDIR(status.st_mode):
                children = (c for c in sorted(os.listdir(real), reverse=True) if not is_litter(c))
                pending += [(f"{real}/{c}", f"{suffix}/{c}", (*above, real)) for c in children]
            elif not stat.S_ISREG(status.st_mode):
                message = f"{name + from_disk(suffix)!r} is a special file."
                raise refusal(message, file, fix="Attach a real file.")
            yield suffix, real, status

    def _resolved(self, path: str, parent: str, leaf: str) -> tuple[str, os.stat_result | None]:
        """The real path, and its status if that is known by then."""
        # Resolving a whole path is slow, and neighbouring rows mostly share the folder.
        if leaf not in ("", ".", ".."):
            real = f"{self._real_folder(parent).rstrip('/')}/{leaf}"
            try:
                if not stat.S_ISLNK((status := os.lstat(real)).st_mode):
                    return real, status
            except OSError:  # Whether it would lie outside the folder is the first thing to tell.
                return real, None
        self.links.add(path)
        return os.path.realpath(path), None


def _combined(stamps: list[int]) -> int:
    return hash(tuple(stamps)) if all(stamps) else 0
