"""Telling that files of rows are the same as on another day, without parsing them."""

import os
import stat
from collections.abc import Sequence
from hashlib import file_digest

from task_render._rows.files import STANDARD_INPUT, Signature, signature_of

# Hashing more before the first row is read would hold up the refusal of a file past a limit.
_MOST_BYTES = 512 << 20


def fingerprints(paths: Sequence[str], read: Sequence[Signature]) -> list[tuple[bytes, bytes]]:
    """Each file's name, which tells its format and is its rows' `row_file`, and its hash.

    There are none for what can be read only once, or if the files are not those that were `read`.
    """
    try:
        statuses = [] if STANDARD_INPUT in paths else list(map(os.stat, paths))
        are_files = statuses and all(stat.S_ISREG(status.st_mode) for status in statuses)
        if not are_files or sum(status.st_size for status in statuses) > _MOST_BYTES:
            return []
        signatures, digests = zip(*map(_hashed, paths), strict=True)
    except OSError:  # Reading the rows reports it.
        return []
    if read and signatures != tuple(read):
        return []
    return list(zip([os.fsencode(os.path.basename(path)) for path in paths], digests, strict=True))


def _hashed(path: str) -> tuple[Signature, bytes]:
    with open(path, "rb", buffering=0) as file:
        start = file.tell()
        digest = file_digest(file, "sha256").digest()
        file.seek(start)  # On macOS, all who open /dev/stdin share one position.
        return signature_of(file.fileno()), digest
