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

from fs_install._commit.recheck import OldPart, delete_unedited
from fs_install._commit.swap import ASIDE
from fs_install._entry import STATE_FOLDER
from fs_install._record.format import FORMAT, from_stored, to_stored
from fs_install._record.state import JOURNAL, RECORD, STAGING, StateFolder
from fs_install._record.version import Version
from fs_install._stage.prepare import Change
from fs_install._system import calls
from fs_install._system.delete import delete
from fs_install._system.permissions import share_with_writers

_SWAPS = f"{STAGING}/swaps"
_SAVED = f"{STATE_FOLDER}/saved"
_LEFTOVER = "leftover-"


class CleanUp:
    def __init__(self, state: StateFolder) -> None:
        self._state, self._root = state, state.root
        self.saved: list[str] = []
        """Where edited parts were put."""

    def expect(self, swaps: Iterable[Change]) -> None:
        """Call it before the first swap, once the journal has the staged versions."""
        paths = [path for c in swaps if not c.conflicts for path in (c.name, c.part, c.staged)]
        if paths:
            self._state.write_bytes(_SWAPS, [json.dumps(to_stored(paths)).encode()])

    def all_checked(self) -> None:
        """Call it while the record still has the old versions."""
        with suppress(FileNotFoundError):
            os.unlink(_SWAPS, dir_fd=self._root)

    def save(self, edited: Sequence[OldPart]) -> None:
        if not edited:
            return
        if calls.kind_of(self._root, _SAVED) != stat.S_IFDIR:
            delete(self._root, _SAVED)
            os.mkdir(_SAVED, dir_fd=self._root)
        share_with_writers(self._root, _SAVED)
        changed = {STATE_FOLDER, _SAVED}
        for old in edited:
            place = _SAVED
            for step in f"{_unique_name()}/{old.name}{old.part}".split("/")[:-1]:
                changed.add(place := f"{place}/{step}")
                os.mkdir(place, dir_fd=self._root)
            place += f"/{os.path.basename(old.name + old.part)}"
            os.rename(old.path, place, src_dir_fd=self._root, dst_dir_fd=self._root)
            self.saved.append(place)
        calls.flush(self._root, changed)

    def clear_staging(self) -> None:
        """Afterwards there is no staging folder, and no edit that it held is lost."""
        if calls.kind_of(self._root, STAGING) == stat.S_IFDIR and not self._rescue_edits():
            self.saved.append(self._set_staging_aside("unchecked-"))
        delete(self._root, STAGING)
        if calls.kind_of(self._root, STAGING):
            self._set_staging_aside(_LEFTOVER)

    def leftovers(self) -> list[str]:
        """What is still there of earlier staging folders, after another try at deleting them."""
        names = self._state.names()
        paths = sorted(f"{STATE_FOLDER}/{name}" for name in names if name.startswith(_LEFTOVER))
        for path in paths:
            delete(self._root, path)
        return [path for path in paths if os.path.lexists(f"{self._state.folder}/{path}")]

    def _rescue_edits(self) -> bool:
        """Save the old parts that were edited. False if some may still be in the staging folder."""
        state = self._state
        try:
            if not (listed := state.read_bytes(_SWAPS)):
                # An install that wrote format 1 kept no list, so its old parts can't be told.
                return state.read(JOURNAL).format == FORMAT
            known: dict[str, list[Version]] = {}
            for name, version in (*state.read(RECORD).versions, *state.read(JOURNAL).versions):
                known.setdefault(name, []).append(version)
            paths = iter(from_stored(json.loads(listed)))
            old_parts = [
                OldPart(name, part, path, known.get(name, ()))
                for name, part, staged in zip(paths, paths, paths, strict=True)
                for path in (staged, staged + ASIDE)
            ]
            if not all(map(self._is_plain, old_parts)):
                return False
            self.save(
                delete_unedited(self._root, old_parts, state.settings.litter, is_local(state))
            )
            self.all_checked()
        except (OSError, ValueError, TypeError, AttributeError):
            return False
        return True

    def _is_plain(self, old: OldPart) -> bool:
        """Whether its paths stay where they belong, as those of a damaged list may not."""
        batch = os.path.dirname(old.path)
        return (
            os.path.dirname(batch) == STAGING
            and not {"", ".", ".."} & {*f"{old.path}/{old.name}{old.part}".split("/")}
            and calls.kind_of(self._root, batch) == stat.S_IFDIR
        )

    def _set_staging_aside(self, prefix: str) -> str:
        # Within its folder, anything can be renamed: it takes no space, and no rights to the thing.
        place = f"{STATE_FOLDER}/{prefix}{_unique_name()}"
        os.rename(STAGING, place, src_dir_fd=self._root, dst_dir_fd=self._root)
        return place


def is_local(state: StateFolder) -> bool:
    """Whether `calls.has_writer` can be believed here. Over a network it says yes of any file.

    Network file systems are those that can't exchange.
    """
    probes = [f"{STAGING}/{_unique_name()}" for _ in range(2)]
    try:
        for probe in probes:
            os.mkdir(probe, dir_fd=state.root)
        calls.exchange(state.root, probes[0], state.root, probes[1])
    except OSError:
        return False
    return True


def _unique_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(4).hex()}"
