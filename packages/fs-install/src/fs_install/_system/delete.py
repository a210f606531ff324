"""Deleting as much of a tree as can be deleted."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from fs_install._system.calls import OPEN_FOLDER, opened

# Each level keeps a descriptor open, in each thread.
_DEEPEST = 100
# Freeing a block often waits for the device (`discard`, NFS). More waits at once gain little.
_THREADS = 4
_PATHS_WORTH_THREADS = 16


def delete(parent: int, path: str, depth: int = 0) -> None:
    """Delete whatever is at `path`, following no link. What can't be deleted is left, silently.

    `shutil.rmtree` stops at a read-only folder, and takes neither a file nor a link.
    """
    with suppress(OSError):
        try:
            os.unlink(path, dir_fd=parent)
        except (IsADirectoryError, PermissionError):  # macOS gives the second for a folder.
            mode = os.lstat(path, dir_fd=parent).st_mode
            if stat.S_ISDIR(mode) and depth < _DEEPEST:
                with suppress(PermissionError):  # Another user's folder may go if it is empty.
                    if mode & stat.S_IRWXU != stat.S_IRWXU:
                        os.chmod(path, stat.S_IRWXU, dir_fd=parent)
                    with opened(parent, path, OPEN_FOLDER) as folder:
                        for name in os.listdir(folder):
                            delete(folder, name, depth + 1)
                os.rmdir(path, dir_fd=parent)


def delete_all(parent: int, paths: Sequence[str]) -> None:
    def delete_each(share: Sequence[str]) -> None:
        for path in share:
            delete(parent, path)

    if len(paths) < _PATHS_WORTH_THREADS:
        delete_each(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as threads:
        for share in (paths[start::_THREADS] for start in range(_THREADS)):
            try:
                threads.submit(delete_each, share)
            except RuntimeError:  # There is no thread to be had.
                delete_each(share)
