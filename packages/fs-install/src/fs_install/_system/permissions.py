"""Which permissions new files and folders get."""

import os
import stat
import struct
import sys
from contextlib import suppress

# The tags of linux/posix_acl.h. A list that has a mask shows it as the group's permissions.
_ACL_OWNER, _ACL_GROUP, _ACL_MASK, _ACL_OTHERS = 0x01, 0x04, 0x10, 0x20


def umask(folder: str | os.PathLike[str] | None = None) -> int:
    """The permission bits that new files don't get. The default ACL of `folder` overrides."""
    if sys.platform == "linux":
        with suppress(OSError):
            if folder is not None:
                return _mask_of_acl(os.getxattr(folder, "system.posix_acl_default"))
        # `os.umask` tells it only by changing it, for the other threads too.
        with suppress(OSError, IndexError), open("/proc/self/status", "rb", buffering=0) as status:
            return int(status.read(512).split(b"\nUmask:")[1].split()[0], 8)
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def _mask_of_acl(acl: bytes) -> int:
    granted: dict[int, int] = {tag: bits for tag, bits, _ in struct.iter_unpack("<HHI", acl[4:])}
    group = granted.get(_ACL_MASK, granted[_ACL_GROUP])
    return 0o777 & ~(granted[_ACL_OWNER] << 6 | group << 3 | granted[_ACL_OTHERS])


def share_with_writers(root: int, path: str) -> None:
    """Open the folder `path` to whoever may write to `root`, so that no user locks another out."""
    outer, mode = os.fstat(root).st_mode, stat.S_IMODE(os.lstat(path, dir_fd=root).st_mode)
    shared = mode | outer & stat.S_ISVTX
    shared |= stat.S_IRWXG if outer & stat.S_IWGRP else 0
    shared |= stat.S_IRWXO if outer & stat.S_IWOTH else 0
    if shared != mode:
        with suppress(PermissionError):  # Only its owner can.
            os.chmod(path, shared, dir_fd=root)
