"""Files and folders that rows name, under `--files`."""

import os
import stat
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from harbor_names import is_litter
from task_render._limits import FOLDERS_TOO_DEEP, MAX_FOLDER_DEPTH
from task_render._problems import refusal
from task_render._template.file import File
from task_render._template.folder import Identity
from task_render._template.names import from_disk, on_disk

_MOST_CACHED = 32


class Attachments:
    def __init__(self, folder: str, left_out: Collection[Identity]) -> None:
        if not os.path.isdir(folder):
            raise refusal("the --files folder does not exist.", folder, fix="Check the path.")
        self._shown, self._folder = folder, os.path.realpath(folder)
        self._inside = os.path.join(self._folder, "")
        self._left_out = left_out
        self.used: set[str] = set()
        """Every file and folder that a row has attached, by the path that led to it."""
        # Rows often share a folder, and a large one should be listed once.
        self._cached = lru_cache(_MOST_CACHED)(self._files)
        self._real_folder = lru_cache(_MOST_CACHED)(os.path.realpath)

    def files(self, value: object, file: str) -> list[File]:
        """What `value` names, at the path `""`, and all in it. Errors are about `file`."""
        if type(value) not in (str, int) or "\0" in str(value):
            fix = "Give the path as a string, or null for no file."
            raise refusal(f"{value!r:.80} is not a path.", file, fix=fix)
        return self._cached(str(value), file)

    def _files(self, name: str, file: str) -> list[File]:
        try:
            return list(self._walk(os.path.join(self._folder, on_disk(name)), "", (), name, file))
        except OSError as error:
            message = f"{name!r:.300} can't be read under {self._shown}: {error.strerror}."
            raise refusal(message, file, fix="Check the row's path, and --files.") from None

    def _walk(
        self, path: str, suffix: str, above: tuple[str, ...], name: str, file: str
    ) -> Iterator[File]:
        parent, leaf = os.path.split(path)
        # Resolving a whole path is slow, and neighbouring rows mostly share the folder.
        is_plain = leaf not in ("", ".", "..") and not os.path.islink(path)
        real = f"{self._real_folder(parent)}/{leaf}" if is_plain else os.path.realpath(path)
        shown = name + from_disk(suffix)
        if real == self._folder or not real.startswith(self._inside):
            message = f"{shown!r:.300} does not lead to something inside {self._shown}."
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
                        f"{real}/{child}", f"{suffix}/{child}", (*above, real), name, file
                    )
        else:
            raise refusal(f"{shown!r} is a special file.", file, fix="Attach a real file.")
