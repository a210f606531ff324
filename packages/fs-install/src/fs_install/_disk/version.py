"""One version of an entry, in the compact form that is recorded and the open form that is compared.

A *suffix* follows the entry's name in a path: `""` for the entry itself, `"/a/b"` inside it.
A *stamp* is a hash of a path's `stat` signature. While it is the same, so are a file's bytes and
mode, and a folder has no unknown child.
"""

import stat
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

FILE, FOLDER = stat.S_IFREG, stat.S_IFDIR
DIGEST_BYTES = 32
STAMP_BYTES = 8
NO_STAMP = 0

Nodes = tuple[tuple[str, int], ...]
"""`(suffix, st_mode)` of every file and folder, parents first."""
Tree = dict[str, tuple[int, bytes, int]]
"""Suffix to `(st_mode, digest, stamp)`. The digest is empty for what is not a readable file."""


class Version(NamedTuple):
    nodes: Nodes
    digests: bytes
    """One for each file."""
    stamps: bytes = b""
    """One for each node, or none at all."""

    def stamp_list(self) -> list[int]:
        count = len(self.nodes)
        return list(struct.unpack(f"<{count}q", self.stamps)) if self.stamps else [NO_STAMP] * count

    def with_stamps(self, stamps: Iterable[int]) -> "Version":
        return Version(self.nodes, self.digests, struct.pack(f"<{len(self.nodes)}q", *stamps))

    def tree(self, only: str = "") -> Tree:
        """The open form: of the whole entry, or of the one file with the suffix `only`."""
        places, digests, stamps = _places(self.nodes), self.digests, self.stamp_list()
        if only:
            places = {only: places[only]} if only in places else {}
        return {suffix: (mode, digests[at], stamps[n]) for suffix, (mode, at, n) in places.items()}


@lru_cache(maxsize=64)
def _places(nodes: Nodes) -> dict[str, tuple[int, slice, int]]:
    """Each suffix's mode, the place of its digest and the index of its stamp."""
    places, end = {}, 0
    for index, (suffix, mode) in enumerate(nodes):
        start, end = end, end + DIGEST_BYTES if mode & FILE else end
        places[suffix] = (mode, slice(start, end), index)
    return places


def is_safe_name(name: str) -> bool:
    """Whether `name` can only mean a child of the folder that it is joined to."""
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name


def is_safe_tree(nodes: Nodes) -> bool:
    """Whether `nodes` are files and folders that form one tree, all inside its entry."""
    kinds: dict[str, int] = {}
    for suffix, mode in nodes:
        parent, slash, name = suffix.rpartition("/")
        is_child = slash and kinds.get(parent) == FOLDER and is_safe_name(name)
        if suffix in kinds or (suffix and not is_child) or mode & ~0o777 not in (FILE, FOLDER):
            return False
        kinds[suffix] = mode & ~0o777
    return bool(kinds)
