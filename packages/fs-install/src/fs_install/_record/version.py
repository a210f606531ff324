"""One version of an entry, in the compact form that is recorded and the open form to compare."""

import copyreg
from itertools import repeat
from typing import NamedTuple

from fs_install._record.shape import Shape, outlined
from fs_install._record.stamps import NO_STAMP

type Tree = dict[str, tuple[int, bytes]]
"""Suffix to `(st_mode, digest)`. The digest is empty for what is not a readable file or link."""
type Stamps = dict[str, int]
"""By suffix."""


def pickled_by_position[R: tuple[object, ...]](record: type[R]) -> type[R]:
    """A named tuple then takes half the time to pickle."""
    copyreg.pickle(record, lambda instance: (record, tuple(instance)))
    return record


@pickled_by_position
class Version(NamedTuple):
    shape: Shape
    digests: bytes
    """One for each file."""
    stamps: bytes = b""
    """One for each node, or none at all."""

    def tree(self) -> Tree:
        shape = self.shape
        facts = zip(shape.modes, shape.digests.unpack(self.digests), strict=True)
        return dict(zip(shape.suffixes, facts, strict=True))

    def facts_of(self, suffix: str) -> tuple[int, bytes]:
        """As in `tree`, or `(0, b"")` if it has no such path."""
        if (index := self.shape.places.get(suffix)) is None:
            return 0, b""
        known = outlined(self.shape.outline)
        return known.modes[index], known.digests.unpack(self.digests)[index]

    def stamp_list(self) -> list[int]:
        if not self.stamps:
            return [NO_STAMP] * self.shape.size
        return list(self.shape.stamps.unpack(self.stamps))

    def stamp_map(self) -> Stamps:
        return dict(zip(self.shape.suffixes, self.stamp_list(), strict=True))

    def with_stamps(self, stamps: Stamps) -> Version:
        shape = self.shape
        packed = shape.stamps.pack(*map(stamps.get, shape.suffixes, repeat(NO_STAMP)))
        return Version(shape, self.digests, packed)

    def without_stamps(self) -> Version:
        return Version(self.shape, self.digests)
