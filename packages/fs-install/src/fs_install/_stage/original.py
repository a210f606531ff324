"""Reading an *original*: a file, link or folder that an entry is to be a copy of."""

import errno
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import NamedTuple

from fs_install._record.shape import Nodes, Shape, node_mode
from fs_install._record.stamps import NO_STAMP, stamp_of_input, survey
from fs_install._record.version import Version, pickled_by_position
from fs_install._stage.scan import LARGEST_HELD_FILE, read_file
from fs_install._stage.write import Source
from fs_install._system.calls import OPEN_FILE, OPEN_FOLDER, UNNOTICED, opened

_MOST_HELD_PER_ENTRY = 32 << 20
_SPECIAL = "is a pipe, socket or device, which can't be copied; move it away"


class Reading(NamedTuple):
    nodes: Nodes
    stamps: list[int]
    """One for each node. It was taken before the node was read."""
    contents: list[tuple[bytes, Source, int]]
    """The digest, source and size of each file and link."""


@pickled_by_position
class Original(NamedTuple):
    path: str
    umask: int
    last_read: Version | None
    """What was last installed from it, with the stamps that the original had then."""

    def version(self) -> tuple[Version, list[Source]]:
        """The entry that copies it, with the original's stamps, and the sources of its files."""
        known = {}
        if last := self.last_read:
            digests = last.shape.digests.unpack(last.digests)
            known = dict(zip(last.stamp_list(), digests, strict=True))
        nodes, stamps, contents = read(self.path, known)
        shape = _installed_shape(nodes, self.umask)
        joined = b"".join([digest for digest, _, _ in contents])
        sources = [source for _, source, _ in contents]
        return Version(shape, joined, shape.stamps.pack(*stamps)), sources


def survey_originals(
    root: int, folder: str, entries: Sequence[tuple[str, Shape, bytes]]
) -> set[str]:
    """The step that does a `survey` of the originals in `folder`."""
    with opened(root, folder, OPEN_FOLDER) as originals:
        return survey(originals, entries)


def read(top: str, known: Mapping[int, bytes]) -> Reading:
    """All that is at `top`. A file whose stamp has a `known` digest is not opened."""
    nodes, stamps, room = [], [], _MOST_HELD_PER_ENTRY
    contents: list[tuple[bytes, Source, int]] = []
    now, user = time.time_ns(), os.geteuid()
    for suffix, status in walk(top):
        mode, size, path = status.st_mode, status.st_size, top + suffix
        stamp = stamp_of_input(status, now)
        nodes.append((suffix, node_mode(mode)))
        stamps.append(stamp)
        if S_ISREG(mode) and stamp != NO_STAMP and stamp in known:
            contents.append((known[stamp], path, size))
        elif S_ISREG(mode):
            flags = OPEN_FILE | UNNOTICED * (status.st_uid == user)
            digest, data = read_file(path, flags, min(room, LARGEST_HELD_FILE), size)
            room -= len(data or b"")
            contents.append((digest, path if data is None else data, size))
        elif S_ISLNK(mode):
            target = os.fsencode(os.readlink(path))
            contents.append((sha256(target).digest(), target, size))
        elif not S_ISDIR(mode):
            raise OSError(errno.EINVAL, _SPECIAL, path)
    return Reading(tuple(nodes), stamps, contents)


def walk(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """Each suffix with its status, parents first and by name. Follows no link."""
    pending, user = [""], os.geteuid()
    while pending:
        suffix = pending.pop()
        status = os.lstat(top + suffix)
        yield suffix, status
        if S_ISDIR(status.st_mode):
            folder = os.open(top + suffix, OPEN_FOLDER | UNNOTICED * (status.st_uid == user))
            try:
                pending += [f"{suffix}/{name}" for name in sorted(os.listdir(folder), reverse=True)]
            except OSError as error:
                error.filename = top + suffix
                raise
            finally:
                os.close(folder)


@lru_cache(maxsize=8)
def _installed_shape(nodes: Nodes, umask: int) -> Shape:
    return Shape.of(nodes).masked(umask)
