"""Emptying the staging folder without losing an edit, after this install or a killed one.

While old parts may lie there unchecked, the folder holds a list of the swaps. With that list any
install can check them.
"""

import json
import os
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from fs_install._record.format import from_stored, to_stored
from fs_install._record.paths import (
    ASIDE,
    JOURNAL,
    RECORD,
    SAVED,
    STAGING,
    STATE_FOLDER,
    SWAPS,
    TAKEN,
)
from fs_install._record.shape import is_safe_name
from fs_install._record.state import StateFolder
from fs_install._record.version import Version
from fs_install._stage.prepare import Change
from fs_install._stage.recheck import Deleter, OldPart, flush_swaps
from fs_install._stage.write import write_file
from fs_install._system import calls
from fs_install._system.delete import delete
from fs_install._system.permissions import share_like_root

_LEFTOVER = f"{STATE_FOLDER}/leftover-"
_UNCHECKED = f"{STATE_FOLDER}/unchecked-"
_UNTOLD = f"{STATE_FOLDER}/untold-"
"""Such a file holds the path of a saved copy, until a report has named that."""


class CleanUp:
    def __init__(self, state: StateFolder) -> None:
        self._state, self._root = state, state.root
        self.saved: list[str] = []
        """Where this install has put edited parts."""

    def expect(self, swaps: Iterable[Change]) -> None:
        """Call it before the first swap, once the journal has the staged versions."""
        if listed := [to_stored([c.name, c.part, c.staged]) for c in swaps if not c.conflicts]:
            self._state.write_bytes(SWAPS, json.dumps(listed).encode())

    def all_checked(self) -> None:
        """Drop the list. Do so before the record forgets the old versions, which a check needs."""
        with suppress(FileNotFoundError):
            os.unlink(SWAPS, dir_fd=self._root)

    def save(self, edited: Sequence[OldPart]) -> None:
        if not edited:
            return
        if calls.kind_of(self._root, SAVED) != stat.S_IFDIR:
            delete(self._root, SAVED)
            os.mkdir(SAVED, dir_fd=self._root)
        share_like_root(self._root, SAVED)
        changed = {STATE_FOLDER, SAVED}
        for old in edited:
            place = SAVED
            for step in f"{_unique_name()}/{old.name}{old.part}".split("/")[:-1]:
                changed.add(place := f"{place}/{step}")
                os.mkdir(place, dir_fd=self._root)
            place += f"/{os.path.basename(old.name + old.part)}"
            changed.add(self._note_untold(place))
            os.rename(old.path, place, src_dir_fd=self._root, dst_dir_fd=self._root)
            self.saved.append(place)
        calls.flush(self._root, changed)

    def clear_staging_of_earlier_install(self) -> None:
        """It may have been killed. If it wrote format 1, it kept no list of what it swapped out."""
        is_there = calls.kind_of(self._root, STAGING) == stat.S_IFDIR
        if is_there and self._state.read(JOURNAL).format == 1:
            self._save_staging()
        self.clear_staging()

    def clear_staging(self) -> None:
        """Afterwards there is no staging folder, and no edit that it held is lost."""
        if calls.kind_of(self._root, STAGING) == stat.S_IFDIR:
            try:
                self._check_listed_parts()
            except OSError, ValueError, TypeError, AttributeError:  # Or the list is damaged.
                self._save_staging()
        delete(self._root, STAGING)
        if calls.kind_of(self._root, STAGING):
            self._move_staging(_LEFTOVER + _unique_name())

    def leftovers(self) -> list[str]:
        """What is still there of earlier staging folders, after another try at deleting them."""
        for path in (paths := self._state.paths(_LEFTOVER)):
            delete(self._root, path)
        return [path for path in paths if self._exists(path)]

    def take_untold(self) -> list[str]:
        """The saved copies that no report has named, this install's last. The caller names them."""
        notes = self._state.paths(_UNTOLD)
        noted = [os.fsdecode(self._state.read_bytes(note)) for note in notes]
        earlier = [path for path in set(noted) - {"", *self.saved} if self._exists(path)]
        for note in notes:
            delete(self._root, note)
        return sorted(earlier) + self.saved

    def _check_listed_parts(self) -> None:
        state, old_parts = self._state, []
        if not (listed := state.read_bytes(SWAPS)):
            return
        known: dict[str, list[Version]] = {}
        for name, version in (*state.read(RECORD).versions, *state.read(JOURNAL).versions):
            known.setdefault(name, []).append(version)
        for name, part, staged in map(from_stored, json.loads(listed)):
            batch = os.path.dirname(staged)
            if (
                not all(map(is_safe_name, f"{staged}/{name}{part}".split("/")))
                or os.path.dirname(batch) != STAGING
                or calls.kind_of(self._root, batch) != stat.S_IFDIR
            ):
                raise ValueError(f"{staged} leads out of the staging folder")
            for path in (staged, staged + ASIDE):
                old_parts.append(OldPart(name, TAKEN, path + TAKEN, known.get(name, ())))
                old_parts.append(OldPart(name, part, path, known.get(name, ())))
        flush_swaps(self._root, old_parts)
        deleter = Deleter(self._root, state.settings.litter, os.close)
        for old in old_parts:  # One by one, since taking a folder apart needs the first name again.
            self.save(deleter.edits_in(old))
        self.all_checked()

    def _save_staging(self) -> None:
        place = _UNCHECKED + _unique_name()
        with suppress(OSError):  # The disk may be full.
            self._note_untold(place)
        self._move_staging(place)
        self.saved.append(place)

    def _move_staging(self, place: str) -> None:
        # Within its folder, anything can be renamed: it takes no space, and no rights to the thing.
        os.rename(STAGING, place, src_dir_fd=self._root, dst_dir_fd=self._root)

    def _note_untold(self, place: str) -> str:
        write_file(self._root, note := _UNTOLD + _unique_name(), os.fsencode(place), 0o644, b"")
        return note

    def _exists(self, path: str) -> bool:
        return os.path.lexists(f"{self._state.folder}/{path}")


def _unique_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(4).hex()}"
