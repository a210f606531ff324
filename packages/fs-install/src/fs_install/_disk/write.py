"""Creating and deleting files where no reader looks."""

import errno
import os
import stat
from collections.abc import Iterable, Sequence

from fs_install._disk.scan import CHUNK_BYTES, OPEN_FOLDER, new_hasher, stamp_of
from fs_install._disk.version import FILE, Tree

Source = bytes | str
"""A file's bytes, or the path of a file to copy."""
_DELETING_THREADS = 8


def write_file(root: int, path: str, mode: int, source: Source, digest: bytes = b"") -> int:
    """Create a file and return its stamp. A copied file must hash to `digest`."""
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode & 0o777, dir_fd=root)
    try:
        if isinstance(source, bytes):
            _write_all(file, source)
        else:
            _copy(source, file, digest)
        status = os.fstat(file)
        if (status.st_mode ^ mode) & 0o777:  # The umask took bits away.
            os.fchmod(file, mode & 0o777)
            status = os.fstat(file)
        return stamp_of(status)
    except OSError as error:
        error.filename = error.filename or path
        raise
    finally:
        os.close(file)


def write_tree(root: int, path: str, tree: Tree, sources: Iterable[Source]) -> dict[str, int]:
    """Create `tree` at `path` and return the stamps of what lies inside it."""
    stamps, folders, remaining = {}, [], iter(sources)
    for suffix, (mode, digest, _) in tree.items():
        if mode & FILE:
            stamps[suffix] = write_file(root, path + suffix, mode, next(remaining), digest)
        else:
            os.mkdir(path + suffix, mode & 0o777 | stat.S_IRWXU, dir_fd=root)
            folders.append(suffix)
    for suffix in folders[1:]:
        stamps[suffix] = stamp_of(os.lstat(path + suffix, dir_fd=root))
    return stamps


def _write_all(file: int, data: bytes) -> None:
    written = os.write(file, data)
    while written < len(data):
        written += os.write(file, memoryview(data)[written:])


def _copy(source: str, target: int, digest: bytes) -> None:
    hasher = new_hasher()
    with open(source, "rb", buffering=0) as file:
        while chunk := file.read(CHUNK_BYTES):
            hasher.update(chunk)
            _write_all(target, chunk)
    if hasher.digest() != digest:
        raise OSError(errno.ESTALE, "changed while it was being installed; try again", source)


def delete_all(parent: int, paths: Sequence[str]) -> None:
    """Freeing a block often waits for the disk (`discard`, NFS), so threads overlap the waits."""

    def delete_each(some: Sequence[str]) -> None:
        for path in some:
            delete(parent, path)

    if len(paths) < 2 * _DELETING_THREADS:
        return delete_each(paths)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_DELETING_THREADS) as threads:
        shares = (paths[n::_DELETING_THREADS] for n in range(_DELETING_THREADS))
        list(threads.map(delete_each, shares))
    return None


def delete(parent: int, path: str) -> None:
    """Delete whatever is at `path`, if anything, following no link.

    `shutil.rmtree` stops at a read-only folder, and takes neither a file nor a link.
    """
    try:
        os.unlink(path, dir_fd=parent)
    except FileNotFoundError:
        pass
    except (IsADirectoryError, PermissionError):  # macOS gives the second for a folder.
        mode = os.lstat(path, dir_fd=parent).st_mode
        if not stat.S_ISDIR(mode):
            raise
        if mode & stat.S_IRWXU != stat.S_IRWXU:
            os.chmod(path, stat.S_IRWXU, dir_fd=parent)
        folder = os.open(path, OPEN_FOLDER, dir_fd=parent)
        try:
            for name in os.listdir(folder):
                delete(folder, name)
        finally:
            os.close(folder)
        os.rmdir(path, dir_fd=parent)
