"""The step after a wave of swaps: stamp what came in, and check what went out before deleting it.

An entry is compared with the record long before its swap, and someone may edit it in between.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fs_install._record.version import Version, pickled_by_position
from fs_install._stage.decide import unexplained
from fs_install._stage.scan import restamped, scan
from fs_install._system import calls
from fs_install._system.delete import delete_all


@pickled_by_position
class OldPart(NamedTuple):
    """What was at `name + part`, and is now at `path`."""

    name: str
    part: str
    path: str
    known: Sequence[Version]
    """The versions of its entry that are ours to delete."""
    is_forfeit: bool = False
    """Whether it was in conflict, and the caller chose to discard it."""


class Settled(NamedTuple):
    stamps: dict[str, bytes]
    edited: list[OldPart]


def settle(
    root: int,
    placed: Iterable[tuple[str, Version, str]],
    old_parts: Sequence[OldPart],
    litter: tuple[str, ...],
    now: int,
    is_local: bool,
) -> Settled:
    """`placed` has the name, version and swapped part of each entry that is now in place."""
    stamps = {
        name: restamped(root, name, version, part, litter, now) for name, version, part in placed
    }
    return Settled(stamps, delete_unedited(root, old_parts, litter, is_local))


def delete_unedited(
    root: int, old_parts: Sequence[OldPart], litter: tuple[str, ...], is_local: bool
) -> list[OldPart]:
    """Gives those that were edited, and leaves them where they are."""
    # An old part must outlive any power cut that could undo its swap.
    calls.flush(root, {(old.name + old.part).rpartition("/")[0] or "." for old in old_parts})
    edited, worthless = [], []
    for old in old_parts:
        if not old.is_forfeit and _is_edited(root, old, litter, is_local):
            edited.append(old)
        else:
            worthless.append(old.path)
    delete_all(root, worthless)
    return edited


def _is_edited(root: int, old: OldPart, litter: tuple[str, ...], is_local: bool) -> bool:
    """By its bytes and not by stamps, since a write through `mmap` may change no timestamp."""
    known = [version.tree() for version in old.known]
    if old.part:
        known = [{"": tree[old.part]} for tree in known if old.part in tree]
    # A file that a program has open for writing is about to be edited.
    found, _ = scan(root, old.path, known, {}, litter, 0, calls.has_writer if is_local else None)
    return bool(unexplained(found, known))
