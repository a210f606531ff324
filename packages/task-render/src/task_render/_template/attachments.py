"""Files and folders that rows name, under `--files`."""

import os
import stat
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from harbor_names import is_litter
from task_render._limits import FOLDERS_TOO_DEEP, MAX_FOLDER_DEPTH
from task_render._problems import refusal
from task_render._template.file import File
from task_render._template.folder import Identity
from task_render._template.names import from_disk, on_disk

_MOST_CACHED = 32


class _Search(NamedTuple):
    name: str
    """As the row gives it."""
    file: str
    """The template's file that asks for it."""
    folder: str | None
    inside: str
    """What every real path must start with."""


class Attachments:
    """`folder` is `--files`, if that is given. `umask` is for the files that rows hold."""

    def __init__(self, folder: str | None, left_out: Collection[Identity], umask: int) -> None:
        if folder is not None and not os.path.isdir(folder):
            raise refusal("the --files folder does not exist.", folder, fix="Check the path.")
        self._folder, self._left_out, self.umask = folder, left_out, umask
        self.used: set[str] = set()
        """Every file and folder that a row has attached, by the path that led to it."""
        # Rows often share a folder, and a large one should be listed once.
        self._cached = lru_cache(_MOST_CACHED)(self._files)
        self._real_folder = lru_cache(_MOST_CACHED)(os.path.realpath)

    def files(self, value: object, file: str) -> list[File]:
        """What `value` names, at the path `""`, and all in it. Errors are about `file`."""
        if not (type(value) in (str, int) or isinstance(value, Path)) or "\0" in str(value):
            fix = "Give bytes, the path as a string, or null for no file."
            raise refusal(f"{value!r:.80} is not a path.", file, fix=fix)
        # Only Python can give a `Path`, so no file of rows can lead outside the folder.
        if isinstance(value, Path) and (value.is_absolute() or self._folder is None):
            return self._cached(from_disk(str(value)), None, file)
        if self._folder is None:
            fix = "Say where the rows' files are, with --files DIR or files in taskmint.toml."
            raise refusal("this attaches a file, and there is no folder of files.", file, 1, fix)
        name = from_disk(str(value)) if isinstance(value, Path) else str(value)
        return self._cached(name, self._folder, file)

    def _files(self, name: str, folder: str | None, file: str) -> list[File]:
        """With no `folder`, what is in `name` must stay inside `name`."""
        path = os.path.join(self._real_folder(folder) if folder else os.getcwd(), on_disk(name))
        inside = os.path.join(self._real_folder(folder or path), "")
        try:
            return list(self._walk(path, "", (), _Search(name, file, folder, inside)))
        except OSError as error:
            under = f" under {folder}" if folder else ""
            message = f"{name!r:.300} can't be read{under}: {error.strerror}."
            raise refusal(message, file, fix="Check the row's path, and --files.") from None

    def _walk(
        self, path: str, suffix: str, above: tuple[str, ...], search: _Search
    ) -> Iterator[File]:
        name, file, folder, inside = search
        parent, leaf = os.path.split(path)
        # Resolving a whole path is slow, and neighbouring rows mostly share the folder.
        is_plain = leaf not in ("", ".", "..") and not os.path.islink(path)
        real = f"{self._real_folder(parent)}/{leaf}" if is_plain else os.path.realpath(path)
        shown = name + from_disk(suffix)
        if (folder or suffix) and (real == inside or not real.startswith(inside)):
            message = f"{shown!r:.300} does not lead to something inside {folder or name}."
            raise refusal(message, file, fix="Put the file in that folder, and name it from there.")
        if real in above or len(above) > MAX_FOLDER_DEPTH:
            raise refusal(
                f"in {name!r}, {FOLDERS_TOO_DEEP}", file, fix="Flatten them, or unlink the loop."
            )
        status = os.stat(real)
        if (status.st_dev, status.st_ino) in self._left_out:
            if suffix:
                return
            raise refusal(f"{name!r} holds every row's answer.", file, fix="Attach another file.")
        self.used.add(path)
        if stat.S_ISREG(status.st_mode):
            os.close(os.open(real, os.O_RDONLY))  # So that it fails here, with the row named.
            yield File(suffix, status.st_mode & 0o777, Path(real))
        elif stat.S_ISDIR(status.st_mode):
            yield File(suffix, status.st_mode & 0o777, None)
            for child in sorted(os.listdir(real)):
                if not is_litter(child):
                    yield from self._walk(
                        f"{real}/{child}", f"{suffix}/{child}", (*above, real), search
                    )
        else:
            raise refusal(f"{shown!r} is a special file.", file, fix="Attach a real file.")
