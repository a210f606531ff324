"""Looking at what is on disk, reading a file only when its stamp can't vouch for it.

`now` is the file system's clock, read before the look. A path changed at or after it could change
again within the same tick and keep its signature, so it gets no stamp (git's "racily clean" rule).
"""

import io
import os
from collections.abc import Callable, Container, Sequence
from hashlib import sha256
from stat import S_ISDIR, S_ISREG

from fs_install._record.litter import Litter
from fs_install._record.shape import LINK, node_mode
from fs_install._record.stamps import NO_STAMP, signature
from fs_install._record.version import Stamps, Tree, Version
from fs_install._system.calls import CHUNK_BYTES, OPEN_FILE, OPEN_FOLDER, UNNOTICED, link_target

LARGEST_HELD_FILE = 1 << 20
_UNREADABLE = b"?"
"""In place of a digest. No version has it, so what can't be read counts as edited."""


def scan(
    root: int,
    path: str,
    known: Sequence[Tree],
    vouching: Stamps,
    litter: Litter,
    now: int,
    is_in_use: Callable[[int], bool] | None = None,
) -> tuple[Tree, Stamps]:
    """What is at `path`, and the stamps that can be trusted. Follows no link.

    Only paths that one of the `known` trees has are read or entered. Others are just listed.
    `vouching` has the stamps of `known[0]`: a file that still has its stamp is not read again.
    A file that `is_in_use` is reported as unreadable, and so counts as edited.
    """
    expected = {suffix for tree in known for suffix in tree}
    found: Tree = {}
    stamps: Stamps = {}
    pending = [""]
    while pending:
        suffix, mode, digest = pending.pop(), 0, b""
        try:
            status = os.lstat(path + suffix, dir_fd=root)
            mode, stamp = node_mode(status.st_mode), hash(signature(status))
            is_vouched_for = stamp == vouching.get(suffix)
            if suffix in expected and S_ISDIR(mode):
                pending += _children(root, path, suffix, expected, litter)
            elif suffix in expected and S_ISREG(mode) and is_vouched_for:
                digest = known[0][suffix][1]
            elif suffix in expected and S_ISREG(mode):
                digest = _digest(root, path + suffix, 0, is_in_use)
            elif suffix in expected and mode == LINK:
                digest = digest_of_link(root, path + suffix)
        except FileNotFoundError:
            continue
        except PermissionError:
            found[suffix] = (mode, _UNREADABLE)
            continue
        found[suffix] = (mode, digest)
        if is_vouched_for or status.st_ctime_ns < now:
            stamps[suffix] = stamp
    return found, stamps


def restamped(root: int, name: str, version: Version, part: str, litter: Litter, now: int) -> bytes:
    """The stamps after `part` was swapped. Those lacking are taken where the disk agrees."""
    shape, stamps = version.shape, version.stamp_list()
    places, nodes = shape.places, shape.nodes
    # A rename changes the signature of what it moves, and of the folder that it moves into.
    stamps[places[part]] = stamps[places[part.rpartition("/")[0]]] = NO_STAMP
    digests = shape.digests.unpack(version.digests)
    for index in [index for index, stamp in enumerate(stamps) if stamp == NO_STAMP]:
        (suffix, mode), digest = nodes[index], digests[index]
        try:
            status = os.lstat(name + suffix, dir_fd=root)
            if mode == LINK:
                agrees = digest_of_link(root, name + suffix) == digest
            elif digest:
                has_mode = status.st_mode == mode
                agrees = has_mode and _digest(root, name + suffix, UNNOTICED) == digest
            else:
                # The mode of a whole new entry was just set. If it differs all the same, the file
                # system has no modes, and staging the entry again would not help.
                has_mode = not part or status.st_mode & 0o777 == mode & 0o777
                children = _children(root, name, suffix, places, litter, UNNOTICED)
                agrees = has_mode and all(map(places.__contains__, children))
        except OSError:
            continue  # Without a stamp, the next install looks again.
        if agrees and status.st_ctime_ns < now:
            stamps[index] = hash(signature(status))
    return shape.stamps.pack(*stamps)


def _children(
    root: int, path: str, suffix: str, expected: Container[str], litter: Litter, flags: int = 0
) -> list[str]:
    folder = os.open(path + suffix, OPEN_FOLDER | flags, dir_fd=root)
    try:
        return [
            child
            for name in os.listdir(folder)
            if (child := f"{suffix}/{name}") in expected or not litter.matches(folder, name)
        ]
    finally:
        os.close(folder)


def _digest(
    root: int, path: str, flags: int, is_in_use: Callable[[int], bool] | None = None
) -> bytes:
    file = os.open(path, OPEN_FILE | flags, dir_fd=root)
    try:
        return _UNREADABLE if is_in_use and is_in_use(file) else digest_of(file)
    finally:
        os.close(file)


def read_file(path: str, flags: int, hold: int, size: int) -> tuple[bytes, bytes | None]:
    """Its SHA-256, and its bytes too if the `size` that it claims is at most `hold`."""
    file = os.open(path, flags)
    try:
        if size > hold:
            return digest_of(file), None
        data = os.read(file, size + 1)
        if len(data) != size:  # It is changing, or is of a kind that doesn't know its size.
            data += io.FileIO(file, closefd=False).readall() or b""
        return sha256(data).digest(), data
    except OSError as error:
        error.filename = path
        raise
    finally:
        os.close(file)


def digest_of_link(root: int, path: str) -> bytes:
    return sha256(link_target(root, path)).digest()


def digest_of(file: int) -> bytes:
    hasher = sha256()
    while chunk := os.read(file, CHUNK_BYTES):
        hasher.update(chunk)
    return hasher.digest()
