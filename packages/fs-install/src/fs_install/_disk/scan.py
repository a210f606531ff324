"""Looking at what is on disk, reading a file only when its stamp can't vouch for it.

`now` is the file system's clock, read before the look. A path changed at or after it could change
again within the same tick and keep its signature, so it gets no stamp (git's "racily clean" rule).
"""

import os
import struct
from collections.abc import Callable, Container, Sequence
from functools import cache
from operator import attrgetter
from stat import S_IFMT, S_ISDIR, S_ISREG
from typing import Any

from fs_install._disk.version import NO_STAMP, Nodes, Tree, Version

OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
CHUNK_BYTES = 1 << 16
_signature = attrgetter("st_ino", "st_size", "st_ctime_ns", "st_mtime_ns")


def stamp_of(status: os.stat_result) -> int:
    return hash(_signature(status))


def survey(root: int, entries: Sequence[tuple[str, Nodes, bytes]]) -> set[str]:
    """The names among `(name, nodes, stamps)` that may not be as recorded. Reads no file."""
    suspects = set()
    lstat = os.lstat
    for name, nodes, stamps in entries:
        try:
            current = [hash(_signature(lstat(name + suffix, dir_fd=root))) for suffix, _ in nodes]
        except OSError:
            current = []
        if not current or struct.pack(f"<{len(current)}q", *current) != stamps:
            suspects.add(name)
    return suspects


def scan(
    root: int, path: str, versions: Sequence[Tree], litter: tuple[str, ...], now: int, top: str = ""
) -> Tree:
    """What is at `path`, which stands for the suffix `top`. Follows no link.

    What none of `versions` has is listed, but neither read nor entered.
    """
    expected = {suffix for version in versions for suffix in version}
    cached = versions[0] if versions else {}
    found: Tree = {}
    pending = [top]
    while pending:
        suffix = pending.pop()
        place = path + suffix[len(top) :]
        try:
            status = os.lstat(place, dir_fd=root)
        except FileNotFoundError:
            continue
        mode, digest, stamp = status.st_mode, b"", stamp_of(status)
        _, cached_digest, cached_stamp = cached.get(suffix, (0, b"", NO_STAMP))
        if suffix in expected and S_ISDIR(mode):
            pending += _children(root, place, suffix, expected, litter)
        elif suffix in expected and S_ISREG(mode):
            digest = cached_digest if stamp == cached_stamp else _digest(root, place)
        trusted = stamp == cached_stamp or status.st_ctime_ns < now
        found[suffix] = (S_IFMT(mode) | mode & 0o777, digest, stamp if trusted else NO_STAMP)
    return found


def restamped(root: int, name: str, version: Version, litter: tuple[str, ...], now: int) -> bytes:
    """The stamps of `version`, with those it lacks filled in where the disk agrees with it."""
    tree, stamps = version.tree(), []
    for suffix, (mode, digest, stamp) in tree.items():
        try:
            if stamp == NO_STAMP:
                status = os.lstat(name + suffix, dir_fd=root)
                if digest:
                    agrees = status.st_mode == mode and _digest(root, name + suffix) == digest
                else:
                    children = _children(root, name + suffix, suffix, tree, litter)
                    agrees = all(child in tree for child in children)
                stamp = stamp_of(status) if agrees and status.st_ctime_ns < now else NO_STAMP
        except OSError:
            pass  # Someone is changing it. Without a stamp, the next install looks again.
        stamps.append(stamp)
    return version.with_stamps(stamps).stamps


def _children(
    root: int, path: str, suffix: str, expected: Container[str], litter: tuple[str, ...]
) -> list[str]:
    folder = os.open(path, OPEN_FOLDER, dir_fd=root)
    try:
        names = os.listdir(folder)
    finally:
        os.close(folder)
    return [
        child
        for name in names
        if (child := f"{suffix}/{name}") in expected or not _matcher(litter)(name)
    ]


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from fnmatch import fnmatchcase

    return lambda name: any(fnmatchcase(name, pattern) for pattern in patterns)


def new_hasher() -> Any:
    import hashlib  # It loads OpenSSL, which a survey has no use for.

    return hashlib.sha256()


def _digest(root: int, path: str) -> bytes:
    try:
        file = os.open(path, OPEN_FILE, dir_fd=root)
    except PermissionError:
        return b""
    try:
        hasher = new_hasher()
        while chunk := os.read(file, CHUNK_BYTES):
            hasher.update(chunk)
        return bytes(hasher.digest())
    finally:
        os.close(file)
