"""The paths and modes of an entry.

A *suffix* follows the entry's name in a path: `""` for the entry itself, `"/a/b"` inside it.
A link counts as a file, whose content is its target. Its mode has the bit `FILE` too.
"""

import os
import stat
from functools import cached_property
from struct import Struct

FILE, FOLDER = stat.S_IFREG, stat.S_IFDIR
LINK = stat.S_IFLNK | 0o777
"""The whole mode of every link."""
DIGEST_BYTES = 32

Nodes = tuple[tuple[str, int], ...]
"""`(suffix, st_mode)` of every file, link and folder, parents first."""


class Shape:
    """Entries that are alike share one, and so what is worked out from its nodes."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self.nodes == other.nodes

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Shape, (self.nodes,)

    @cached_property
    def _hash(self) -> int:
        return hash(self.nodes)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each suffix's place in `nodes`."""
        return {suffix: place for place, (suffix, _) in enumerate(self.nodes)}

    @cached_property
    def files(self) -> list[str]:
        return [suffix for suffix, mode in self.nodes if mode & FILE]

    @cached_property
    def links(self) -> frozenset[int]:
        """Their places in `files`."""
        modes = [mode for mode in self.modes if mode & FILE]
        return frozenset(place for place, mode in enumerate(modes) if mode == LINK)

    @cached_property
    def modes(self) -> list[int]:
        return [mode for _, mode in self.nodes]

    @cached_property
    def digests(self) -> Struct:
        """Splits the files' joined digests into one for each node, empty for a folder."""
        return Struct("".join([f"{DIGEST_BYTES * bool(mode & FILE)}s" for _, mode in self.nodes]))

    @cached_property
    def stamps(self) -> Struct:
        return Struct(f"<{len(self.nodes)}q")

    @cached_property
    def no_stamps(self) -> bytes:
        return bytes(self.stamps.size)

    def is_safe(self) -> bool:
        """Whether the nodes are files, links and folders in one tree, all inside its entry."""
        kinds: dict[str, int] = {}
        for suffix, mode in self.nodes:
            parent, slash, name = suffix.rpartition("/")
            is_child = slash and kinds.get(parent) == FOLDER and is_safe_name(name)
            is_known_kind = mode & ~0o777 in (FILE, FOLDER) or mode == LINK
            if suffix in kinds or (suffix and not is_child) or not is_known_kind:
                return False
            kinds[suffix] = mode & ~0o777
        return bool(kinds)


def node_mode(st_mode: int) -> int:
    """The kind and the permission bits. Those of a link mean nothing, and differ by system."""
    return LINK if stat.S_ISLNK(st_mode) else st_mode & ~0o7000


def masked_nodes(nodes: Nodes, mask: int) -> Nodes:
    """As they are installed: folders follow the umask, and their owner can write to them."""
    return tuple([(s, m if m & FILE else m & ~mask | stat.S_IRWXU) for s, m in nodes])


def digest_at(digests: bytes, index: int) -> bytes:
    start = index * DIGEST_BYTES
    return digests[start : start + DIGEST_BYTES]


def is_safe_name(name: str) -> bool:
    """Whether `name` can only mean a child of the folder that it is joined to."""
    try:
        name.isascii() or os.fsencode(name)
    except UnicodeEncodeError:
        return False
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name
