"""Putting one staged change in place. These are the only writes that a reader can see.

Nothing is ever replaced or deleted here. The old part is moved into the staging folder.
"""

import errno
import os
import stat
from contextlib import suppress
from enum import Enum, auto

from fs_install._record.paths import ASIDE
from fs_install._stage.prepare import Action, Change
from fs_install._system import calls


class Steps(Enum):
    """How many a swap took. Between several, a reader can find the entry missing or partial."""

    ONE = auto()
    SEVERAL = auto()


def swap(root: int, change: Change) -> Steps:
    if change.action is Action.CREATE:
        calls.rename_to_free_name(root, change.staged, root, change.name)
        return Steps.ONE
    try:
        return _swap_existing(root, change)
    except PermissionError:
        # A read-only folder can neither be moved nor have a file moved into it.
        with suppress(OSError):
            _make_writable(root, change.name + change.part.rpartition("/")[0])
        return _swap_existing(root, change)


def _swap_existing(root: int, change: Change) -> Steps:
    if change.action is Action.REMOVE:
        return _move_out(root, change.name, root, change.staged)
    path = change.name + change.part
    folder, _, name = path.rpartition("/")
    parent = root
    try:
        parent = calls.open_below(root, folder) if folder else root
        return _replace(root, change.staged, parent, name)
    except OSError as error:
        error.filename = path
        raise
    finally:
        if parent != root:
            os.close(parent)


def _make_writable(root: int, path: str) -> None:
    mode = os.lstat(path, dir_fd=root).st_mode
    if stat.S_ISDIR(mode):
        os.chmod(path, stat.S_IMODE(mode) | stat.S_IRWXU, dir_fd=root, follow_symlinks=False)


def _replace(root: int, staged: str, parent: int, name: str) -> Steps:
    try:
        calls.exchange(root, staged, parent, name)
    except FileNotFoundError:  # A deleted file is being repaired.
        calls.rename_to_free_name(root, staged, parent, name)
    except OSError as error:
        if error.errno not in calls.UNSUPPORTED and error.errno != errno.EXDEV:
            raise
        _move_out(parent, name, root, staged + ASIDE)
        try:
            calls.rename_to_free_name(root, staged, parent, name)
        except OSError:
            with suppress(OSError):
                calls.rename_to_free_name(root, staged + ASIDE, parent, name)
            raise
        return Steps.SEVERAL
    return Steps.ONE


def _move_out(parent: int, name: str, root: int, target: str) -> Steps:
    try:
        os.rename(name, target, src_dir_fd=parent, dst_dir_fd=root)
    except FileNotFoundError:
        pass
    except OSError as error:
        if error.errno != errno.EXDEV or calls.kind_of(parent, name) != stat.S_IFDIR:
            raise
        # overlayfs can't move a folder of its lower layer at all; it can only be taken apart.
        with calls.opened(parent, name, calls.OPEN_FOLDER) as folder:
            if os.fstat(folder).st_dev != os.fstat(parent).st_dev:  # A mount point.
                raise
            os.mkdir(target, dir_fd=root)
            for child in os.listdir(folder):
                _move_out(folder, child, root, f"{target}/{child}")
        os.rmdir(name, dir_fd=parent)
        return Steps.SEVERAL
    return Steps.ONE
