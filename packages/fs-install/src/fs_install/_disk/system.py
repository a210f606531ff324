"""System calls that the standard library lacks: guarded renames, flushes and a hint to ext4."""

import errno
import fcntl
import os
import sys
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from typing import Any

UNSUPPORTED = frozenset({errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP})
# The function, its flag for exchanging and its flag for not replacing: linux/fs.h, sys/stdio.h.
_RENAME, _EXCHANGE, _NO_REPLACE = (
    ("renameatx_np", 2, 4) if sys.platform == "darwin" else ("renameat2", 2, 1)
)
# `syncfs` also waits for what other programs wrote, so a few paths are flushed one by one.
_MOST_FLUSHED_SINGLY = 48
# FS_IOC_GETFLAGS, FS_IOC_SETFLAGS and FS_TOPDIR_FL of linux/fs.h: what `chattr +T` uses.
_GET_FLAGS, _SET_FLAGS, _TOP_FOLDER = 0x80086601, 0x40086602, 0x20000


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, path: str, *arguments: int | bytes) -> None:
    call = getattr(_libc(), function, None)
    if call is None or call(*arguments):
        import ctypes

        code = errno.ENOSYS if call is None else ctypes.get_errno()
        raise OSError(code, os.strerror(code), path)


def exchange(folder: int, path: str, other_folder: int, other: str) -> None:
    """Swap two paths in one step."""
    _call(_RENAME, other, folder, os.fsencode(path), other_folder, os.fsencode(other), _EXCHANGE)


def rename_to_free_name(folder: int, path: str, new_folder: int, new: str) -> None:
    """Rename, failing with `FileExistsError` rather than replacing."""
    try:
        _call(_RENAME, new, folder, os.fsencode(path), new_folder, os.fsencode(new), _NO_REPLACE)
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
        if exists(new_folder, new):
            raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), new) from None
        os.rename(path, new, src_dir_fd=folder, dst_dir_fd=new_folder)


def exists(folder: int, path: str) -> bool:
    try:
        os.lstat(path, dir_fd=folder)
    except FileNotFoundError:
        return False
    return True


def spread_children(parent: int, path: str) -> None:
    """Ask ext4 to put each new folder in `path` on a part of the disk of its own.

    Writers then share no bitmap or inode table with each other, or with a flush under way.
    """
    if sys.platform == "linux":
        with suppress(OSError), _opened(parent, path) as folder:
            flags = array("L", [0])
            fcntl.ioctl(folder, _GET_FLAGS, flags)
            flags[0] |= _TOP_FOLDER
            fcntl.ioctl(folder, _SET_FLAGS, flags)


@contextmanager
def _opened(parent: int, path: str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def start_flushing(root: int) -> None:
    """A head start for `flush`, which is the one that reports errors."""
    # The kernel tells each open file of a write error once, so `root` itself won't do.
    with _opened(root, ".") as own:
        _call("syncfs", ".", own)


def flush(root: int, paths: Iterable[str]) -> None:
    """Make these files and folders survive a power cut."""
    remaining = iter(paths)
    first = list(islice(remaining, _MOST_FLUSHED_SINGLY + 1))
    if len(first) > _MOST_FLUSHED_SINGLY and sys.platform == "linux":
        _call("syncfs", ".", root)
        return
    for path in chain(first, remaining):
        try:
            with _opened(root, path) as file:
                os.fsync(file)
        except PermissionError:  # Only a descriptor can be flushed, and this one is not to be had.
            os.sync()
        except OSError as error:
            if error.errno not in UNSUPPORTED:  # Some file systems can't flush a folder.
                raise
    if sys.platform == "darwin":
        with suppress(OSError):  # There `fsync` stops at the drive's cache.
            fcntl.fcntl(root, fcntl.F_FULLFSYNC)
