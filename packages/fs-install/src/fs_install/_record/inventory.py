"""What is in the folder now, and how much of it the record can vouch for."""

import os
from collections.abc import Callable, Collection, Mapping

from fs_install._record.format import FORMAT, Record
from fs_install._record.paths import JOURNAL, RECORD, STATE_FOLDER
from fs_install._record.stamps import survey
from fs_install._record.state import StateFolder
from fs_install._record.version import Version
from fs_install._system.pool import Pool

_SURVEYS = 32
_RECORD_BYTES_WORTH_WORKERS = 400_000  # About 13,000 paths.


def start_surveys(
    versions: Mapping[str, Version], pool: Pool, step: Callable[..., set[str]], *arguments: object
) -> dict[str, Callable[[], set[str]]]:
    """Share out a `survey`. Each name gets a function that waits for the suspects of its share."""
    entries = [(name, shape, stamps) for name, (shape, _, stamps) in versions.items()]
    size, surveys = len(entries) // _SURVEYS + 1, {}
    for batch in (entries[start : start + size] for start in range(0, len(entries), size)):
        suspects = pool.submit(step, *arguments, batch)
        surveys.update(dict.fromkeys([name for name, _, _ in batch], suspects))
    return surveys


class Inventory:
    """`names` are in the folder. `owner` is the tool that is installing."""

    def __init__(self, names: Collection[str], record: Record, journal: Record, owner: str) -> None:
        self.names, self.record = set(names) - {STATE_FOLDER}, record
        # Only names that the folder lists are used, so no record can lead outside it.
        self.recorded = {name: version for name, version in record.versions if name in self.names}
        self.owner = owner
        # A record that names no owner at all is taken over.
        heir = "" if any(record.owners) else owner
        self._is_taken_over = bool(heir and record.versions)
        self.recorded_owners = {
            name: by or heir for (name, _), by in zip(record.versions, record.owners, strict=True)
        }
        self.journal: dict[str, dict[Version, str]] = {}
        """The versions that unfinished installs staged, each with its owner."""
        for (name, version), by in zip(journal.versions, journal.owners, strict=True):
            self.journal.setdefault(name, {})[version] = by or heir
        self._surveys: dict[str, Callable[[], set[str]]] = {}

    @classmethod
    def load(cls, state: StateFolder, pool: Pool, owner: str) -> Inventory:
        """Read the record, and start comparing it with the disk while the caller makes entries."""
        if state.size_of(RECORD) >= _RECORD_BYTES_WORTH_WORKERS:
            pool.start_workers()
        inventory = cls(os.listdir(state.root), state.read(RECORD), state.read(JOURNAL), owner)
        inventory._surveys = start_surveys(inventory.recorded, pool, survey)
        return inventory

    def as_recorded(self, name: str) -> Version | None:
        """The recorded version, if that is exactly what is on disk."""
        suspects = self._surveys.get(name)
        return self.recorded[name] if suspects and name not in suspects() else None

    def is_all_made_from(self, key: str) -> bool:
        """Whether the last install had this key, and none of its entries was touched since."""
        return (
            key == self.record.key_of_all != ""
            and not self._lost_any
            and not self.journal
            and not any(suspects() for suspects in dict.fromkeys(self._surveys.values()))
        )

    def adopt(self, name: str, version: Version) -> None:
        """As if an unfinished install had left it, so the next one knows it too after a kill."""
        self.journal.setdefault(name, {}).setdefault(version, self.owner)

    def owned(self, name: str) -> list[Version]:
        """Every version that an install may have left there, the recorded one first."""
        versions = [self.recorded[name]] if name in self.recorded else []
        versions += self.journal.get(name, ())
        return versions

    def owner_of(self, name: str, index: int) -> str:
        """Who installed the version at `index` in `owned`. What none did is the installer's."""
        recorded = [self.recorded_owners[name]] if name in self.recorded else []
        return [*recorded, *self.journal.get(name, {}).values(), self.owner][index]

    def record_says(self, keys: Mapping[str, str], key_of_all: str) -> bool:
        """Whether the record has these keys and the right owners, and no entry that is gone."""
        return (
            self.record.format == FORMAT
            and not self._lost_any
            and keys.items() <= self.record.keys.items()
            and key_of_all in ("", self.record.key_of_all)
            and not self._is_taken_over
        )

    @property
    def _lost_any(self) -> bool:
        """Whether the record has an entry that the folder no longer lists."""
        return len(self.recorded) != len(self.record.versions)
