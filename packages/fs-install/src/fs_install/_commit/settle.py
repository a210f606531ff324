"""The step after a wave of swaps: delete what went out, and stamp what came in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fs_install._record.litter import Litter
from fs_install._record.version import Version, pickled_by_position
from fs_install._stage.clock import clock, clock_after
from fs_install._stage.recheck import Deleter, OldPart, flush_swaps
from fs_install._stage.scan import restamped
from fs_install._system.closer import Closer


@pickled_by_position
class Placed(NamedTuple):
    """An entry that is now in place, after a swap of `part`."""

    name: str
    version: Version
    part: str


class Settled(NamedTuple):
    stamps: list[bytes]
    """Those of each placed entry, in order."""
    edited: list[OldPart]


def settle(
    root: int, placed: Iterable[Placed], old_parts: Sequence[OldPart], litter: Litter
) -> Settled:
    flush_swaps(root, old_parts)
    with Closer() as closer:
        deleter = Deleter(root, litter, closer.close)
        edited = [edited for old in old_parts for edited in deleter.edits_in(old)]
        # Stamps come second, since a file that both versions share is changed by losing a name.
        now = clock_after(root, clock(root))
        return Settled([restamped(root, *new, litter, now) for new in placed], edited)
