"""The folder that is mirrored, and which of its entries must be read again.

A copy's key holds the stamps of its original. So an unchanged original is known by one `lstat` of
each path, just as an untouched entry is.
"""

import os
from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

from fs_install._entry import checked_name
from fs_install._errors import InstallError, failing_as_install_error
from fs_install._record.inventory import Inventory, start_surveys
from fs_install._record.paths import STATE_FOLDER
from fs_install._record.version import Version
from fs_install._stage.original import Original, survey_originals, walk
from fs_install._system.pool import BYTES_PER_PATH, PATHS_PER_BATCH, Pool


class SourceFolder:
    """`path` has no links. `inventory` is that of the folder which is to equal it."""

    def __init__(self, path: str, inventory: Inventory, pool: Pool, umask: int) -> None:
        self._path, self._umask = path, umask
        # Another source's stamps mean nothing here.
        self._key_start = f"{sha256(os.fsencode(path)).hexdigest()[:8]}:"
        self.names = _entry_names(path)
        self._last_read = {
            name: version for name in self.names if (version := self._noted(name, inventory))
        }
        self._surveys = start_surveys(self._last_read, pool, survey_originals, path)

    def is_unchanged(self, name: str) -> bool:
        """Whether it is as it was when the recorded entry was read from it."""
        suspects = self._surveys.get(name)
        return suspects is not None and name not in suspects()

    def original(self, name: str) -> Original:
        return Original(os.path.join(self._path, name), self._umask, self._last_read.get(name))

    def key_of(self, stamps: bytes) -> str:
        return self._key_start + b2a_base64(stamps, newline=False).decode()

    def usual_weight(self, names: Sequence[str]) -> int:
        """The work that each of them is likely to be, from a look at one batch's worth."""
        weight = 0
        with failing_as_install_error(self._path):
            for count, name in enumerate(names, 1):
                for _, status in walk(os.path.join(self._path, name)):
                    weight += 1 + max(status.st_size - 1, 0) // BYTES_PER_PATH
                    if weight >= PATHS_PER_BATCH:
                        return weight // count
        return 1

    def _noted(self, name: str, inventory: Inventory) -> Version | None:
        recorded, key = inventory.recorded.get(name), inventory.record.keys.get(name)
        if recorded and isinstance(key, str) and key.startswith(self._key_start):
            with suppress(ValueError):
                stamps = a2b_base64(key.removeprefix(self._key_start))
                if len(stamps) == recorded.shape.stamps.size:
                    return Version(recorded.shape, recorded.digests, stamps)
        return None


def has_record(folder: str) -> bool:
    """Whether installs write to it."""
    path = os.path.join(folder, STATE_FOLDER)
    return os.path.isdir(path) and not os.path.islink(path)


def _entry_names(folder: str) -> list[str]:
    with failing_as_install_error(folder):
        names = sorted(os.listdir(folder))
    if STATE_FOLDER in names and has_record(folder):
        names.remove(STATE_FOLDER)
    try:
        return list(map(checked_name, names))
    except InstallError as error:
        reason = "has the name of the installer's own folder; rename it"
        raise InstallError(os.path.join(folder, error.path), reason) from None
