"""Putting one staged change in place. These are the only writes that a reader can see."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from fs_install import _system
from fs_install._disk.scan import OPEN_FOLDER
from fs_install._disk.steps import Outcome
from fs_install._disk.write import delete


def swap(folder: str, root: int, outcome: Outcome) -> bool:
    """Apply `outcome`, leaving the old part at `outcome.staged`. False if it took two steps."""
    if outcome.action == "create":
        _system.rename_to_free_name(root, outcome.staged, root, outcome.name)
        return True
    if outcome.action == "remove":
        return _retire(folder, root, outcome.name, outcome.staged)
    with _parent_of(root, outcome.name + outcome.part) as (parent, name):
        try:
            _system.exchange(root, outcome.staged, parent, name)
        except FileNotFoundError:  # A deleted file is being repaired.
            _system.rename_to_free_name(root, outcome.staged, parent, name)
        except OSError as error:
            if error.errno not in _system.UNSUPPORTED and error.errno != errno.EXDEV:
                error.filename = outcome.name + outcome.part
                raise
            if _is_folder(root, outcome.staged) or _is_folder(parent, name):
                _replace_in_two_steps(folder, root, outcome.name, outcome.staged)
                return False
            os.rename(outcome.staged, name, src_dir_fd=root, dst_dir_fd=parent)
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
        import shutil

        shutil.copytree(f"{folder}/{name}", f"{folder}/{retired}", symlinks=True)
        delete(root, name)
        return False
    return True


def _rename(root: int, old: str, new: str) -> None:
    os.rename(old, new, src_dir_fd=root, dst_dir_fd=root)


def _is_folder(parent: int, path: str) -> bool:
    return stat.S_ISDIR(os.lstat(path, dir_fd=parent).st_mode)


@contextmanager
def _parent_of(root: int, path: str) -> Iterator[tuple[int, str]]:
    """Open the folder that holds `path` step by step, so that a planted link is not followed."""
    *folders, name = path.split("/")
    opened = [root]
    try:
        for step in folders:
            opened.append(os.open(step, OPEN_FOLDER, dir_fd=opened[-1]))
        yield opened[-1], name
    finally:
        for descriptor in opened[1:]:
            os.close(descriptor)
