"""Reading a folder that installs may be changing."""

import os
import stat
from pathlib import Path
lazy import shutil

from fs_install._entry import StrPath, checked_name
from fs_install._errors import InstallError, failing_as_install_error
from fs_install._lock import Turn
from fs_install._report import Reporter


def copy_entry(
    folder: StrPath, name: str, destination: StrPath, *, timeout: float | None = None
) -> Path:
    """Copy one whole version of the entry `name` to `destination`, which must not exist.

    It waits for a running install, for at most `timeout` seconds, and installs wait for it.
    """
    real, target = os.path.realpath(folder), os.path.abspath(destination)
    checked_name(name)
    if Path(target).resolve().is_relative_to(Path(real, name)):
        raise InstallError(target, "lies inside the entry that is to be copied")
    with Turn(real, timeout, Reporter(None)).to_read(), failing_as_install_error(real):
        _copy(f"{real}/{name}", target)
    return Path(destination)


def _copy(source: str, target: str) -> None:
    """Copy a file, link or folder to a new path, following no link."""
    if stat.S_ISDIR(os.lstat(source).st_mode):
        shutil.copytree(source, target, symlinks=True)
    else:
        if os.path.lexists(target):
            raise InstallError(target, "already exists")
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
