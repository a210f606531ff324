"""The names that the package exports."""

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
from fs_install._mirror import mirror
from fs_install._policy import Policy
from fs_install._reading import copy_entry
from fs_install._record.stamps import stamp_of_input
from fs_install._report import Progress, Report
from fs_install._system.permissions import umask
from fs_install._transaction import Transaction, transaction
from fs_install._within import is_within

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
    "Transaction",
    "copy_entry",
    "create",
    "install",
    "is_within",
    "mirror",
    "plan",
    "stamp_of_input",
    "transaction",
    "umask",
]
