"""Reading a folder that installs may be changing."""

import os
from pathlib import Path

from fs_install._copying import copy_path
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
        copy_path(f"{real}/{name}", target)
    return Path(destination)
