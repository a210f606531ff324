"""Telling whether a folder is as it was."""

import os
import stat
from collections.abc import Iterator
from hashlib import file_digest, sha256

from harbor_names import COMPOSE_FILE


def content_of(folder: str) -> str:
    """A hash of the names, modes and bytes of all that is in it."""
    hasher = sha256()
    for path, status in _walk(folder, "", frozenset()):
        content = b""
        if stat.S_ISLNK(status.st_mode):
            content = os.fsencode(os.readlink(folder + path))
        elif stat.S_ISREG(status.st_mode):
            with open(folder + path, "rb", buffering=0) as file:
                is_small = status.st_size < 1 << 18
                content = (
                    sha256(file.read()) if is_small else file_digest(file, "sha256")
                ).digest()
        hasher.update(repr((os.fsencode(path), status.st_mode, content)).encode())
    return hasher.hexdigest()


def stamp_of(folder: str) -> int:
    """Changes with a write in it, even one that is undone, unless the time is set back too."""
    # Not the ctime, which changes when Harbor links a file to upload it.
    statuses = _walk(folder, "", frozenset())
    return hash(tuple((p, s.st_ino, s.st_mode, s.st_size, s.st_mtime_ns) for p, s in statuses))


def _walk(top: str, path: str, above: frozenset[int]) -> Iterator[tuple[str, os.stat_result]]:
    """A link is given itself, and then what it leads to."""
    status = os.lstat(top + path) if path else os.stat(top)
    yield path, status
    if stat.S_ISLNK(status.st_mode) and _is_followed(top, path):
        yield path, (status := os.stat(top + path))
    if stat.S_ISDIR(status.st_mode) and status.st_ino not in above:
        for name in sorted(os.listdir(top + path), key=os.fsencode):
            yield from _walk(top, f"{path}/{name}", above | {status.st_ino})


def _is_followed(top: str, path: str) -> bool:
    """Harbor and the engine follow a link that stands for a whole part, such as `environment`."""
    is_part = path.count("/") == 1 or path.endswith(("/Dockerfile", f"/{COMPOSE_FILE}"))
    return is_part and os.path.exists(top + path)
