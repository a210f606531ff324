"""Copying a path whatever it is."""

import os
import stat

from fs_install._errors import InstallError


def copy_path(source: str, target: str) -> None:
    """Copy a file, link or folder to a new path, following no link."""
    import shutil

    if stat.S_ISDIR(os.lstat(source).st_mode):
        shutil.copytree(source, target, symlinks=True)
    else:
        if os.path.lexists(target):
            raise InstallError(target, "already exists")
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
