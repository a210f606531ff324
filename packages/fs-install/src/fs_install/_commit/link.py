"""The step that completes staged entries with the unchanged files of their old versions.

It waits for the commit, since a new name changes a file's ctime, and a refused install must not.
If such a file was edited meanwhile, the edit stays, as if it had been made after the swap.
"""

import errno
import os
import stat
from collections.abc import Iterable
from itertools import groupby

from fs_install._stage.prepare import Change
from fs_install._stage.write import copy_file
from fs_install._system import calls


def link_unchanged(root: int, changes: Iterable[Change]) -> None:
    for change in changes:
        try:
            for parent, suffixes in groupby(change.to_link, lambda path: path.rpartition("/")[0]):
                folder = calls.open_below(root, change.name + parent)
                try:
                    for suffix in suffixes:
                        _link(folder, suffix.rpartition("/")[2], root, change.staged + suffix)
                finally:
                    os.close(folder)
        except FileNotFoundError, NotADirectoryError:
            reason = "lost a file while it was being installed; try again"
            raise OSError(errno.ESTALE, reason, change.name) from None


def _link(folder: int, name: str, root: int, path: str) -> None:
    try:
        os.link(name, path, src_dir_fd=folder, dst_dir_fd=root, follow_symlinks=False)
    except OSError:  # Some file systems have no hard links.
        if calls.kind_of(folder, name) == stat.S_IFLNK:
            os.symlink(calls.link_target(folder, name), path, dir_fd=root)
        else:
            with calls.opened(folder, name) as file:
                copy_file(file, root, path)
