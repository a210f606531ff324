"""System calls that the standard library lacks: guarded renames, flushes and a hint to ext4."""

import errno
import fcntl
import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from typing import Any
lazy import ctypes

OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
# A new access time is one more block to flush. Only a path's owner may ask for none.
UNNOTICED: int = getattr(os, "O_NOATIME", 0)
CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
CHUNK_BYTES = 1 << 16
UNSUPPORTED = frozenset({errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP})
# The function, its flag for exchanging and its flag for not replacing: linux/fs.h, sys/stdio.h.
_RENAME, _EXCHANGE, _NO_REPLACE = (
    ("renameatx_np", 2, 4) if sys.platform == "darwin" else ("renameat2", 2, 1)
)
# musl and old glibc have no function for this call, though the kernel has it: asm/unistd.h.
_RENAMEAT2_NUMBERS = {"x86_64": 316, "ppc64le": 357, "s390x": 347} | dict.fromkeys(
    ["aarch64", "riscv64", "loongarch64"], 276
)
# `syncfs` also waits for what other programs wrote, so a few paths are flushed one by one.
_MOST_FLUSHED_SINGLY = 48
# FS_IOC_GETFLAGS, FS_IOC_SETFLAGS and FS_TOPDIR_FL of linux/fs.h: what `chattr +T` uses.
_GET_FLAGS, _SET_FLAGS, _TOP_FOLDER = 0x80086601, 0x40086602, 0x20000


@cache
def _c_function(name: str) -> Any:
    """None if this Python or its C library has no way to call it."""
    try:
        libc = ctypes.CDLL(None, use_errno=True)
    except ImportError, OSError:
        return None
    number = sys.maxsize > 2**32 and _RENAMEAT2_NUMBERS.get(os.uname().machine)
    if name == "renameat2" and sys.platform == "linux" and number and not hasattr(libc, name):
        return lambda *arguments: libc.syscall(ctypes.c_long(number), *arguments)
    return getattr(libc, name, None)


def _call(name: str, path: str, *arguments: int | bytes) -> None:
    if (function := _c_function(name)) is None:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS), path)
    if function(*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)


def exchange(folder: int, path: str, other_folder: int, other: str) -> None:
    """Swap two paths in one step."""
    _call(_RENAME, other, folder, os.fsencode(path), other_folder, os.fsencode(other), _EXCHANGE)


def rename_to_free_name(folder: int, path: str, new_folder: int, new: str) -> None:
    """Rename, failing with `FileExistsError` rather than replacing."""
    try:
        _call(_RENAME, new, folder, os.fsencode(path), new_folder, os.fsencode(new), _NO_REPLACE)
        return
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
    try:
        os.link(path, new, src_dir_fd=folder, dst_dir_fd=new_folder, follow_symlinks=False)
    except OSError:  # A link never replaces, but folders and some file systems have none.
        if kind_of(new_folder, new):
            raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), new) from None
        os.rename(path, new, src_dir_fd=folder, dst_dir_fd=new_folder)
    else:
        os.unlink(path, dir_fd=folder)


def kind_of(folder: int, path: str) -> int | None:
    """Its `stat.S_IFMT`, or None if there is nothing at `path`."""
    try:
        return stat.S_IFMT(os.lstat(path, dir_fd=folder).st_mode)
    except FileNotFoundError:
        return None


@contextmanager
def opened(parent: int, path: str, flags: int = OPEN_FILE) -> Iterator[int]:
    descriptor = os.open(path, flags, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def open_below(root: int, folder: str) -> int:
    """Open one folder after another, so that a planted link is not followed."""
    current = root
    for step in folder.split("/"):
        above = current
        try:
            current = os.open(step, OPEN_FOLDER, dir_fd=above)
        finally:
            if above != root:
                os.close(above)
    return current


def link_target(folder: int, path: str) -> bytes:
    return os.fsencode(os.readlink(path, dir_fd=folder))


def has_writer(file: int) -> bool:
    """Whether a program has it open or mapped for writing. Over a network, any file may seem so."""
    if sys.platform == "linux":
        try:
            # The kernel grants a read lease only if none has. Until `file` is closed, a new writer
            # would then send us a signal, so pick one that is ignored by default.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return error.errno == errno.EAGAIN
    return False


def spread_children(parent: int, path: str) -> None:
    """Ask ext4 to put each new folder in `path` on a part of the disk of its own.

    Writers then share no bitmap or inode table with each other, or with a flush under way.
    """
    if sys.platform == "linux":
        with suppress(OSError), opened(parent, path) as folder:
            flags = int.from_bytes(fcntl.ioctl(folder, _GET_FLAGS, bytes(4)), sys.byteorder)
            fcntl.ioctl(folder, _SET_FLAGS, (flags | _TOP_FOLDER).to_bytes(4, sys.byteorder))


def start_flushing(root: int) -> None:
    """A head start for `flush`, which is the one that reports errors."""
    # The kernel tells each open file of a write error once, so `root` itself won't do.
    with suppress(OSError), opened(root, ".") as own:
        _call("syncfs", ".", own)


def flush(root: int, paths: Iterable[str]) -> None:
    """Make these files and folders survive a power cut."""
    remaining = iter(paths)
    first = list(islice(remaining, _MOST_FLUSHED_SINGLY + 1))
    if len(first) > _MOST_FLUSHED_SINGLY and sys.platform == "linux":
        try:
            _call("syncfs", ".", root)
        except OSError as error:
            if error.errno not in UNSUPPORTED and error.errno != errno.EPERM:  # A sandbox's filter.
                raise
            os.sync()
        return
    for path in chain(first, remaining):
        try:
            with opened(root, path) as file:
                os.fsync(file)
        except PermissionError:  # Only a descriptor can be flushed, and this one is not to be had.
            os.sync()
        except OSError as error:
            # Some file systems can't flush a folder, and someone may have deleted or replaced it.
            if error.errno not in {*UNSUPPORTED, errno.ENOENT, errno.ENOTDIR, errno.ELOOP}:
                raise
    if sys.platform == "darwin":
        with suppress(OSError):  # There `fsync` stops at the drive's cache.
            fcntl.fcntl(root, fcntl.F_FULLFSYNC)
