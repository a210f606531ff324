"""Deleting as much of a tree as can be deleted."""

import os
import stat
from contextlib import suppress

from fs_install._system.calls import OPEN_FOLDER, opened

# Each level keeps a descriptor open, in each thread.
_DEEPEST = 100


def delete(parent: int, path: str, depth: int = 0) -> None:
    """Delete whatever is at `path`, following no link. What can't be deleted is left, silently.

    `shutil.rmtree` stops at a read-only folder, and takes neither a file nor a link.
    """
    with suppress(OSError):
        try:
            os.unlink(path, dir_fd=parent)
        except IsADirectoryError, PermissionError:  # macOS gives the second for a folder.
            mode = os.lstat(path, dir_fd=parent).st_mode
            if stat.S_ISDIR(mode) and depth < _DEEPEST:
                with suppress(PermissionError):  # Another user's folder may go if it is empty.
                    if mode & stat.S_IRWXU != stat.S_IRWXU:
                        os.chmod(path, stat.S_IRWXU, dir_fd=parent)
                    with opened(parent, path, OPEN_FOLDER) as folder:
                        for name in os.listdir(folder):
                            delete(folder, name, depth + 1)
                os.rmdir(path, dir_fd=parent)
