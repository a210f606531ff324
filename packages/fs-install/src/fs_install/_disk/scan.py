"""Looking at what is on disk, reading a file only when its stamp can't vouch for it.

`now` is the file system's clock, read before the look. A path changed at or after it could change
again within the same tick and keep its signature, so it gets no stamp (git's "racily clean" rule).
"""

import os
from collections.abc import Container, Sequence
from fnmatch import fnmatchcase
from hashlib import sha256
from stat import S_IFMT, S_ISDIR, S_ISREG

from fs_install._disk.shape import FOLDER
from fs_install._disk.survey import NO_STAMP, signature
from fs_install._disk.version import Stamps, Tree, Version

OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
CHUNK_BYTES = 1 << 16
# A new access time is one more block to flush. Only a path's owner may ask for none.
_UNNOTICED = getattr(os, "O_NOATIME", 0)


def scan(
    root: int,
    path: str,
    known: Sequence[Tree],
    vouching: Stamps,
    litter: tuple[str, ...],
    now: int,
) -> tuple[Tree, Stamps]:
    """What is at `path`, and the stamps that can be trusted. Follows no link.

    What none of the `known` trees has is listed, but neither read nor entered. `vouching` has the
    stamps of the first.
    """
    expected = {suffix for tree in known for suffix in tree}
    found: Tree = {}
    stamps: Stamps = {}
    pending = [""]
    while pending:
        suffix = pending.pop()
        try:
            status = os.lstat(path + suffix, dir_fd=root)
        except FileNotFoundError:
            continue
        mode, digest, stamp = status.st_mode, b"", hash(signature(status))
        vouched_for = stamp == vouching.get(suffix)
        if suffix in expected and S_ISDIR(mode):
            pending += _children(root, path, suffix, expected, litter)
        elif suffix in expected and S_ISREG(mode):
            digest = known[0][suffix][1] if vouched_for else _digest(root, path + suffix)
        found[suffix] = (FOLDER if S_ISDIR(mode) else S_IFMT(mode) | mode & 0o777, digest)
        if vouched_for or status.st_ctime_ns < now:
            stamps[suffix] = stamp
    return found, stamps


def restamped(
    root: int, name: str, version: Version, part: str, litter: tuple[str, ...], now: int
) -> bytes:
    """The stamps after `part` was swapped. Those lacking are taken where the disk agrees."""
    shape, stamps = version.shape, version.stamp_list()
    # A rename changes the signature of what it moves, and of the folder that it moves into.
    stamps[shape.index[part]] = stamps[shape.index[part.rpartition("/")[0]]] = NO_STAMP
    digests = shape.digests.unpack(version.digests)
    for index in [index for index, stamp in enumerate(stamps) if stamp == NO_STAMP]:
        (suffix, mode), digest = shape.nodes[index], digests[index]
        try:
            status = os.lstat(name + suffix, dir_fd=root)
            if digest:
                has_mode = status.st_mode == mode
                agrees = has_mode and _digest(root, name + suffix, _UNNOTICED) == digest
            else:
                children = _children(root, name, suffix, shape.index, litter, _UNNOTICED)
                agrees = all(map(shape.index.__contains__, children))
        except OSError:
            continue  # Without a stamp, the next install looks again.
        if agrees and status.st_ctime_ns < now:
            stamps[index] = hash(signature(status))
    return shape.stamps.pack(*stamps)


def _children(
    root: int,
    path: str,
    suffix: str,
    expected: Container[str],
    litter: tuple[str, ...],
    flags: int = 0,
) -> list[str]:
    folder = os.open(path + suffix, OPEN_FOLDER | flags, dir_fd=root)
    try:
        names = os.listdir(folder)
    finally:
        os.close(folder)
    return [
        child
        for name in names
        if (child := f"{suffix}/{name}") in expected or not _is_litter(name, litter)
    ]


def _is_litter(name: str, litter: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in litter)


def _digest(root: int, path: str, flags: int = 0) -> bytes:
    try:
        file = os.open(path, OPEN_FILE | flags, dir_fd=root)
    except PermissionError:
        return b""
    try:
        hasher = sha256()
        while chunk := os.read(file, CHUNK_BYTES):
            hasher.update(chunk)
        return hasher.digest()
    finally:
        os.close(file)
