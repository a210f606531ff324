"""The paths and modes of an entry.

A *node* is one of its files, links or folders. A *suffix* follows the entry's name in a path: `""`
for the entry itself, `"/a/b"` inside it. A link counts as a file, whose content is its target. Its
mode has the bit `FILE` too.
"""

import os
import stat
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from struct import Struct, pack
from typing import NamedTuple

FILE, FOLDER = stat.S_IFREG, stat.S_IFDIR
LINK = stat.S_IFLNK | 0o777
"""The whole mode of every link."""
DIGEST_BYTES = 32

type Nodes = tuple[tuple[str, int], ...]
"""`(suffix, st_mode)` of every node, parents first."""
type Outline = bytes
"""A shape without its names: for each node, its folder's place among the nodes, and its mode."""
_OUTLINE_OF_NODE = Struct("=II")
_NO_CHILD = frozenset({"", ".", ".."})


class Shape(NamedTuple):
    """Every entry may have a shape of its own, so one is just these two values.

    What is worked out from them is kept for the last few shapes only.
    """

    outline: Outline
    names: str
    """The last name in each suffix, joined by slashes. The first is empty."""

    @staticmethod
    def of(nodes: Iterable[tuple[str, int]]) -> Shape:
        """Raises `ValueError` unless the nodes are one tree, all inside its entry."""
        suffixes, modes = zip(*nodes, strict=True)
        places = dict(zip(suffixes, count()))
        parents, _, names = zip(*[suffix.rpartition("/") for suffix in suffixes], strict=True)
        if not all(map(places.__contains__, parents)) or suffixes[0]:
            raise ValueError(suffixes)
        outline = outline_of(tuple(map(places.__getitem__, parents)), modes)
        return checked_shape(outline, "/".join(names))

    @property
    def nodes(self) -> Nodes:
        return _paths(self).nodes

    @property
    def suffixes(self) -> list[str]:
        return _paths(self).suffixes

    @property
    def places(self) -> dict[str, int]:
        """Each suffix's place in `nodes`."""
        return _paths(self).places

    @property
    def files(self) -> list[str]:
        return _paths(self).files

    @property
    def links(self) -> frozenset[int]:
        """Their places in `files`."""
        return outlined(self.outline).links

    @property
    def modes(self) -> Sequence[int]:
        return outlined(self.outline).modes

    @property
    def digests(self) -> Struct:
        """Splits the files' joined digests into one for each node, empty for a folder."""
        return outlined(self.outline).digests

    @property
    def stamps(self) -> Struct:
        return outlined(self.outline).stamps

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.outline) // _OUTLINE_OF_NODE.size

    def masked(self, umask: int) -> Shape:
        """As it is installed: folders follow the umask, and their owner can write to them."""
        outline = _masked(self.outline, umask)
        return self if outline == self.outline else Shape(outline, self.names)

    def __reduce__(self) -> tuple[object, ...]:
        return Shape, (self.outline, self.names)


class Outlined:
    """What follows from an outline. Raises `ValueError` unless that is of one tree."""

    def __init__(self, outline: Outline) -> None:
        self.parents, self.modes = zip(*_OUTLINE_OF_NODE.iter_unpack(outline), strict=True)
        for place, (parent, mode) in enumerate(zip(self.parents, self.modes, strict=True)):
            is_in_a_folder = parent < place and self.modes[parent] & ~0o777 == FOLDER
            is_known_kind = mode & ~0o777 in (FILE, FOLDER) or mode == LINK
            if not is_known_kind or (place and not is_in_a_folder):
                raise ValueError(place)
        of_files = [mode for mode in self.modes if mode & FILE]
        self.links = frozenset(place for place, mode in enumerate(of_files) if mode == LINK)
        self.digests = Struct("".join([f"{DIGEST_BYTES * bool(m & FILE)}s" for m in self.modes]))
        self.stamps = Struct(f"<{len(self.modes)}q")

    @cached_property
    def pattern(self) -> str:
        """For `str.format`, which makes the suffixes from the names, with a NUL between them."""
        suffixes = [""]
        for place, parent in enumerate(self.parents[1:], 1):
            suffixes.append(f"{suffixes[parent]}/{{{place}}}")
        return "\0".join(suffixes)


class _Paths:
    def __init__(self, shape: Shape) -> None:
        known = outlined(shape.outline)
        self._modes = known.modes
        self.suffixes = known.pattern.format(*shape.names.split("/")).split("\0")

    @cached_property
    def nodes(self) -> Nodes:
        return tuple(zip(self.suffixes, self._modes, strict=True))

    @cached_property
    def places(self) -> dict[str, int]:
        return {suffix: place for place, suffix in enumerate(self.suffixes)}

    @cached_property
    def files(self) -> list[str]:
        return [s for s, mode in zip(self.suffixes, self._modes, strict=True) if mode & FILE]


outlined = lru_cache(maxsize=32)(Outlined)
_paths = lru_cache(maxsize=8)(_Paths)


@lru_cache(maxsize=32)
def outline_of(parents: tuple[int, ...], modes: tuple[int, ...]) -> Outline:
    return pack(f"={2 * len(modes)}I", *chain.from_iterable(zip(parents, modes, strict=True)))


def checked_shape(outline: Outline, names: str) -> Shape:
    """Raises `ValueError` unless each node has a plain name, and one that no other has."""
    parents, each = outlined(outline).parents, names.split("/")
    is_plain = not each[0] and _NO_CHILD.isdisjoint(each[1:]) and _can_be_path(names)
    if not is_plain or len({*zip(parents, each, strict=True)}) != len(each):
        raise ValueError(names)
    return Shape(outline, names)


@lru_cache(maxsize=32)
def _masked(outline: Outline, umask: int) -> Outline:
    known = outlined(outline)
    modes = [mode if mode & FILE else mode & ~umask | stat.S_IRWXU for mode in known.modes]
    return outline_of(known.parents, tuple(modes))


def node_mode(st_mode: int) -> int:
    """The kind and the permission bits. Those of a link mean nothing, and differ by system."""
    return LINK if stat.S_ISLNK(st_mode) else st_mode & ~0o7000


def digest_at(digests: bytes, index: int) -> bytes:
    start = index * DIGEST_BYTES
    return digests[start : start + DIGEST_BYTES]


def is_safe_name(name: str) -> bool:
    """Whether `name` can only mean a child of the folder that it is joined to."""
    return name not in _NO_CHILD and "/" not in name and _can_be_path(name)


def _can_be_path(path: str) -> bool:
    try:
        return "\0" not in path and (path.isascii() or bool(os.fsencode(path)))
    except UnicodeEncodeError:
        return False
