"""System calls that the standard library lacks: guarded renames and a whole-disk flush."""

import errno
import fcntl
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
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


def start_flushing(folder: str) -> None:
    """A head start for `flush`, which is the one that reports errors."""
    with suppress(OSError):
        # The kernel tells each open file of a write error once, so this needs one of its own.
        own = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            _call("syncfs", ".", own)
        finally:
            os.close(own)


def flush(root: int, paths: Iterable[str]) -> None:
    """Make these files and folders survive a power cut."""
    remaining = iter(paths)
    first = list(islice(remaining, _MOST_FLUSHED_SINGLY + 1))
    if len(first) > _MOST_FLUSHED_SINGLY and sys.platform == "linux":
        _call("syncfs", ".", root)
        return
    for path in chain(first, remaining):
        try:
            file = os.open(path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=root)
        except PermissionError:  # Only a descriptor can be flushed, and this one is not to be had.
            os.sync()
            continue
        try:
            os.fsync(file)
        except OSError as error:
            if error.errno not in UNSUPPORTED:  # Some file systems can't flush a folder.
                raise
        finally:
            os.close(file)
    if sys.platform == "darwin":
        with suppress(OSError):  # There `fsync` stops at the drive's cache.
            fcntl.fcntl(root, fcntl.F_FULLFSYNC)
