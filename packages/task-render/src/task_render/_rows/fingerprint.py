"""Telling that files of rows are the same as on another day, without parsing them."""

import os
import stat
from collections.abc import Sequence
from hashlib import file_digest

from task_render._rows.files import STANDARD_INPUT, format_suffix

# Hashing more before the first row is read would hold up the refusal of a file past a limit.
_MOST_BYTES = 512 << 20


class Fingerprinter:
    def __init__(self) -> None:
        self._first_seen: list[tuple[int, int, int]] | None = None

    def of(self, paths: Sequence[str]) -> list[tuple[str, bytes]] | None:
        """Each file's suffix and hash.

        None for what can be read only once, and for files that were written since the first call,
        even if they were then put back: rows may have been read from them in between.
        """
        if not paths or STANDARD_INPUT in paths:
            return None
        try:
            statuses = list(map(os.stat, paths))
            seen = [(status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses]
            self._first_seen = self._first_seen or seen
            if (
                seen != self._first_seen
                or not all(stat.S_ISREG(status.st_mode) for status in statuses)
                or sum(status.st_size for status in statuses) > _MOST_BYTES
            ):
                return None
            return [(format_suffix(path), _digest(path)) for path in paths]
        except OSError:  # Reading the rows reports it.
            return None


def _digest(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        start = file.tell()
        digest = file_digest(file, "sha256").digest()
        file.seek(start)  # On macOS, all who open /dev/stdin share one position.
    return digest
