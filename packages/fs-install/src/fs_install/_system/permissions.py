"""Which permissions new files and folders get."""

import os
import stat
import struct
import sys
from contextlib import suppress

from fs_install._system.calls import OPEN_FOLDER, opened

# The tags of linux/posix_acl.h. A list that has a mask shows it as the group's permissions.
_ACL_OWNER, _ACL_GROUP, _ACL_MASK, _ACL_OTHERS = 0x01, 0x04, 0x10, 0x20
_ACL_ENTRY = struct.Struct("<HHI")  # A tag, permission bits and an id, after a 4-byte header.
_ACL, _DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"


def umask(folder: str | os.PathLike[str] | None = None) -> int:
    """The permission bits that new files don't get. The default ACL of `folder` overrides."""
    if sys.platform == "linux":
        with suppress(OSError):
            if folder is not None:
                return _mask_of_acl(os.getxattr(folder, _DEFAULT_ACL))
        # `os.umask` tells it only by changing it, for the other threads too.
        with suppress(OSError, IndexError), open("/proc/self/status", "rb", buffering=0) as status:
            return int(status.read(512).split(b"\nUmask:")[1].split()[0], 8)
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def _mask_of_acl(acl: bytes) -> int:
    granted: dict[int, int] = {tag: bits for tag, bits, _ in _ACL_ENTRY.iter_unpack(acl[4:])}
    group = granted.get(_ACL_MASK, granted[_ACL_GROUP])
    return 0o777 & ~(granted[_ACL_OWNER] << 6 | group << 3 | granted[_ACL_OTHERS])


def is_ours_alone(root: int, file: str) -> bool:
    """Another user's file may not be linked, and one with two names must not stay shared."""
    with suppress(OSError):
        status = os.lstat(file, dir_fd=root)
        return status.st_nlink == 1 and status.st_uid == os.geteuid()
    return False


def share_like_root(root: int, path: str) -> None:
    """Open the folder `path` to whoever may write to `root`, and have it pass on what `root` does.

    What is made in it then has the same group and permissions as if it were made in `root`.
    """
    outer = os.fstat(root)
    # Only its owner can change it.
    with suppress(PermissionError), opened(root, path, OPEN_FOLDER) as folder:
        if os.fstat(folder).st_gid != outer.st_gid:
            with suppress(OSError):  # Only a member can give it to a group.
                os.fchown(folder, -1, outer.st_gid)
        if sys.platform == "linux":
            _copy_acls(root, folder)
        mode = stat.S_IMODE(os.fstat(folder).st_mode)
        shared = mode & 0o777 & ~(0o022 & umask()) | outer.st_mode & (stat.S_ISGID | stat.S_ISVTX)
        shared |= stat.S_IRWXG if outer.st_mode & stat.S_IWGRP else 0
        shared |= stat.S_IRWXO if outer.st_mode & stat.S_IWOTH else 0
        if shared != mode:
            os.fchmod(folder, shared)


def _copy_acls(source: int, target: int) -> None:
    """Those whom `source` lets in get access, and so do those whom a new folder in it would."""
    with suppress(OSError):  # The file system may have none.
        has, had = os.listxattr(source), os.listxattr(target)
        acls = {name: os.getxattr(source, name) for name in (_DEFAULT_ACL, _ACL) if name in has}
        if acls:
            acls[_ACL] = _joined(list(acls.values()))
        for name in (_ACL, _DEFAULT_ACL):
            if name in acls:
                os.setxattr(target, name, acls[name])
            elif name in had:
                os.removexattr(target, name)


def _joined(acls: list[bytes]) -> bytes:
    """The last one, with the users and groups that any of them names."""
    granted: dict[tuple[int, int], int] = {}
    for tag, bits, who in (entry for acl in acls for entry in _ACL_ENTRY.iter_unpack(acl[4:])):
        is_replaced = tag in (_ACL_OWNER, _ACL_GROUP, _ACL_OTHERS)
        granted[tag, who] = bits if is_replaced else bits | granted.get((tag, who), 0)
    entries = (_ACL_ENTRY.pack(tag, bits, who) for (tag, who), bits in sorted(granted.items()))
    return acls[0][:4] + b"".join(entries)
