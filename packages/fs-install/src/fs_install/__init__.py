"""Make the top-level entries of a folder equal to a wanted set: atomically, under a lock, and
without destroying anything that the installer did not write.
"""

# A worker process needs only a few light modules of this package, and its start-up is a good part
# of a re-install.
lazy from fs_install._create import create
lazy from fs_install._entry import Content, Entry, Layout
lazy from fs_install._errors import (
    Conflict,
    ConflictError,
    InstallError,
    LockTimeoutError,
    NewerRecordError,
)
lazy from fs_install._install import install, plan
lazy from fs_install._installed import Installed
lazy from fs_install._mirror import mirror
lazy from fs_install._policy import Policy
lazy from fs_install._reading import copy_entry
lazy from fs_install._record.stamps import stamp_of_input
lazy from fs_install._report import Progress, Report
lazy from fs_install._system.permissions import umask
lazy from fs_install._transaction import Transaction, transaction
lazy from fs_install._within import is_within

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
