"""Putting one staged change in place. These are the only writes that a reader can see."""

import errno
import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from fs_install._copying import copy_path
from fs_install._disk import system
from fs_install._disk.scan import OPEN_FOLDER
from fs_install._disk.steps import Outcome
from fs_install._disk.write import delete


def swap(folder: str, root: int, outcome: Outcome) -> bool:
    """Apply `outcome`, leaving the old part at `outcome.staged`. False if it took two steps."""
    if outcome.action == "create":
        system.rename_to_free_name(root, outcome.staged, root, outcome.name)
        return True
    try:
        return _swap_existing(folder, root, outcome)
    except PermissionError:
        # A read-only folder can neither be moved nor have a file moved into it.
        with suppress(OSError):
            _make_writable(root, outcome.name + outcome.part.rpartition("/")[0])
        return _swap_existing(folder, root, outcome)


def _swap_existing(folder: str, root: int, outcome: Outcome) -> bool:
    if outcome.action == "remove":
        return _retire(folder, root, outcome.name, outcome.staged)
    *steps, name = (outcome.name + outcome.part).split("/")
    parent = root
    try:
        parent = _descend(root, steps)
        return _replace(folder, root, outcome.staged, parent, name)
    except OSError as error:
        error.filename = outcome.name + outcome.part
        raise
    finally:
        if parent != root:
            os.close(parent)


def _make_writable(root: int, path: str) -> None:
    descriptor = _descend(root, path.split("/"))
    try:
        os.fchmod(descriptor, stat.S_IMODE(os.fstat(descriptor).st_mode) | stat.S_IRWXU)
    finally:
        os.close(descriptor)


def _descend(root: int, steps: Iterable[str]) -> int:
    """Open one folder after another, so that a planted link is not followed."""
    current = root
    for step in steps:
        above = current
        try:
            current = os.open(step, OPEN_FOLDER, dir_fd=above)
        finally:
            if above != root:
                os.close(above)
    return current


def _replace(folder: str, root: int, staged: str, parent: int, name: str) -> bool:
    try:
        system.exchange(root, staged, parent, name)
    except FileNotFoundError:  # A deleted file is being repaired.
        system.rename_to_free_name(root, staged, parent, name)
    except OSError as error:
        if error.errno not in system.UNSUPPORTED and error.errno != errno.EXDEV:
            raise
        if parent == root and (_is_folder(root, staged) or _is_folder(root, name)):
            _replace_in_two_steps(folder, root, name, staged)
            return False
        os.rename(staged, name, src_dir_fd=root, dst_dir_fd=parent)
    return True


def _replace_in_two_steps(folder: str, root: int, name: str, staged: str) -> None:
    retired = f"{staged}.old"
    _retire(folder, root, name, retired)
    try:
        _rename(root, staged, name)
    except OSError:
        _rename(root, retired, name)
        raise
    _rename(root, retired, staged)


def _retire(folder: str, root: int, name: str, retired: str) -> bool:
    try:
        _rename(root, name, retired)
    except FileNotFoundError:
        pass
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # overlayfs can't move a folder of its lower layer at all; it can only be taken apart.
        copy_path(f"{folder}/{name}", f"{folder}/{retired}")
        delete(root, name)
        return False
    return True


def _rename(root: int, old: str, new: str) -> None:
    os.rename(old, new, src_dir_fd=root, dst_dir_fd=root)


def _is_folder(parent: int, path: str) -> bool:
    return stat.S_ISDIR(os.lstat(path, dir_fd=parent).st_mode)
