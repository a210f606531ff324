"""Creating files where no reader looks."""

import errno
import os
from collections.abc import Container, Iterable
from contextlib import suppress
from hashlib import sha256

from fs_install._record.shape import LINK
from fs_install._record.stamps import NO_STAMP, signature
from fs_install._record.version import Version
from fs_install._system.calls import CHUNK_BYTES, CREATE, link_target

type Source = bytes | str
"""A file's bytes or a link's target, or else the path of one to copy."""
_CHANGED = "changed while it was being installed; try again"


def write_file(root: int, path: str, source: Source, mode: int, digest: bytes) -> int:
    """Create a file or link and return its stamp. A copied one must hash to `digest`."""
    if mode == LINK:
        return _write_link(root, path, source, digest)
    mode &= 0o777
    file = os.open(path, CREATE, mode, dir_fd=root)
    try:
        if isinstance(source, bytes):
            _write_all(file, source)
        else:
            _copy(source, file, digest)
        status = os.fstat(file)
        if status.st_mode & 0o777 != mode:  # The umask took bits away.
            os.fchmod(file, mode)
            status = os.fstat(file)
        return hash(signature(status))
    except OSError as error:
        error.filename = error.filename or path
        raise
    finally:
        os.close(file)


def copy_file(original: int, root: int, path: str) -> None:
    """Create a file with the bytes and the mode that the open file `original` has."""
    mode = os.fstat(original).st_mode & 0o777
    with open(os.open(path, CREATE, mode, dir_fd=root), "wb", buffering=0) as file:
        while chunk := os.read(original, CHUNK_BYTES):
            _write_all(file.fileno(), chunk)
        with suppress(PermissionError):  # Some file systems have no modes.
            os.fchmod(file.fileno(), mode)


def write_tree(
    root: int, path: str, version: Version, sources: Iterable[Source], without: Container[str] = ()
) -> Version:
    """Create `version` at `path`, but for the files `without`. Gives it with its stamps."""
    shape, stamps, folders, remaining = version.shape, list[int](), [], iter(sources)
    for (suffix, mode), digest in zip(
        shape.nodes, shape.digests.unpack(version.digests), strict=True
    ):
        stamp = NO_STAMP
        if not digest:
            os.mkdir(path + suffix, mode & 0o777, dir_fd=root)
            folders.append((len(stamps), suffix, mode))
        elif suffix in without:
            next(remaining)
        else:
            stamp = write_file(root, path + suffix, next(remaining), mode, digest)
        stamps.append(stamp)
    for place, suffix, mode in folders:
        status = os.lstat(path + suffix, dir_fd=root)
        if missing := mode & ~status.st_mode:  # The umask took bits away.
            with suppress(PermissionError):  # Some file systems have no modes.
                os.chmod(path + suffix, status.st_mode & 0o7777 | missing, dir_fd=root)
            status = os.lstat(path + suffix, dir_fd=root)
        if not without:  # Or the folder is still to change.
            stamps[place] = hash(signature(status))
    return Version(shape, version.digests, shape.stamps.pack(*stamps))


def _write_link(root: int, path: str, source: Source, digest: bytes) -> int:
    target = source if isinstance(source, bytes) else link_target(root, source)
    if sha256(target).digest() != digest:
        raise OSError(errno.ESTALE, _CHANGED, source)
    try:
        os.symlink(target, path, dir_fd=root)
    except OSError as error:
        error.filename = path  # It names the target.
        raise
    return hash(signature(os.lstat(path, dir_fd=root)))


def _write_all(file: int, data: bytes) -> None:
    written = os.write(file, data)
    while written < len(data):
        written += os.write(file, memoryview(data)[written:])


def _copy(source: str, target: int, digest: bytes) -> None:
    hasher = sha256()
    with open(source, "rb", buffering=0) as file:
        while chunk := file.read(CHUNK_BYTES):
            hasher.update(chunk)
            _write_all(target, chunk)
    if hasher.digest() != digest:
        raise OSError(errno.ESTALE, _CHANGED, source)
