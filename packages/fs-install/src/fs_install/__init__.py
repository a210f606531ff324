"""Make the top-level entries of a folder equal to a wanted set: atomically, under a lock, and
without destroying anything that the installer did not write.
"""

from fs_install._create import create
from fs_install._entry import Content, Entry, Layout
from fs_install._errors import (
    Conflict,
    ConflictError,
    InstallError,
    LockTimeoutError,
    NewerRecordError,
)
from fs_install._install import install, plan
from fs_install._installed import Installed
from fs_install._policy import Policy
from fs_install._reading import copy_entry
from fs_install._report import Progress, Report

__all__ = [
    "Conflict",
    "ConflictError",
    "Content",
    "Entry",
    "InstallError",
    "Installed",
    "Layout",
    "LockTimeoutError",
    "NewerRecordError",
    "Policy",
    "Progress",
    "Report",
    "copy_entry",
    "create",
    "install",
    "plan",
]
