"""The step after a wave of swaps: stamp what came in, and delete what went out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fs_install._record.litter import Litter
from fs_install._record.version import Version, pickled_by_position
from fs_install._stage.recheck import OldPart, delete_unedited
from fs_install._stage.scan import restamped


@pickled_by_position
class Placed(NamedTuple):
    """An entry that is now in place, after a swap of `part`."""

    name: str
    version: Version
    part: str


class Settled(NamedTuple):
    stamps: dict[str, bytes]
    edited: list[OldPart]


def settle(
    root: int,
    placed: Iterable[Placed],
    old_parts: Sequence[OldPart],
    litter: Litter,
    now: int,
) -> Settled:
    stamps = {new.name: restamped(root, *new, litter, now) for new in placed}
    return Settled(stamps, delete_unedited(root, old_parts, litter))
