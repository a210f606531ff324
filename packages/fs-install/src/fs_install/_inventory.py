"""What is in the folder now, and how much of it the record can vouch for."""

import os
from collections.abc import Callable, Mapping

from fs_install._disk.survey import survey
from fs_install._disk.version import Version
from fs_install._entry import STATE_FOLDER
from fs_install._pool import Pool
from fs_install._state import JOURNAL, RECORD, StateFolder

_SURVEYS = 32
_RECORD_BYTES_WORTH_WORKERS = 400_000  # About 13,000 paths.


class Inventory:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.recorded: dict[str, Version] = {}
        self.journal: dict[str, list[Version]] = {}
        """What unfinished installs were about to put in place."""
        self.keys: dict[str, str] = {}
        self.key_of_all = ""
        self._surveys: dict[str, Callable[[], set[str]]] = {}

    def load(self, root: int, state: StateFolder, pool: Pool) -> None:
        """Read the record, and start comparing it with the disk while the caller makes entries."""
        if state.size_of(RECORD) >= _RECORD_BYTES_WORTH_WORKERS:
            pool.start_workers()
        record = state.read(RECORD)
        versions, self.key_of_all = record.versions, record.key
        self.names = set(os.listdir(root)) - {STATE_FOLDER}
        # Only names that the folder lists are used, so no record can lead outside it.
        self.recorded = {name: version for name, version, _ in versions if name in self.names}
        self.keys = {name: key for name, _, key in versions}
        for name, version, _ in state.read(JOURNAL).versions:
            self.journal.setdefault(name, []).append(version)

        entries = [(name, shape, stamps) for name, (shape, _, stamps) in self.recorded.items()]
        size = len(entries) // _SURVEYS + 1
        for batch in (entries[start : start + size] for start in range(0, len(entries), size)):
            suspects = pool.submit(survey, batch)
            self._surveys.update(dict.fromkeys([name for name, _, _ in batch], suspects))

    def as_recorded(self, name: str) -> Version | None:
        """The recorded version, if that is exactly what is on disk."""
        suspects = self._surveys.get(name)
        return self.recorded[name] if suspects and name not in suspects() else None

    def is_all_made_from(self, key: str) -> bool:
        """Whether the last install had this key, and none of its entries was touched since."""
        return (
            key == self.key_of_all != ""
            and not self._lost_any
            and not self.journal
            and not any(suspects() for suspects in dict.fromkeys(self._surveys.values()))
        )

    def owned(self, name: str) -> list[Version]:
        recorded = [self.recorded[name]] if name in self.recorded else []
        return recorded + self.journal.get(name, [])

    def record_matches(self, keys: Mapping[str, str]) -> bool:
        """Whether the record has these keys, and no entry that is gone."""
        return not self._lost_any and keys.items() <= self.keys.items()

    @property
    def _lost_any(self) -> bool:
        """Whether the record has an entry that the folder no longer lists."""
        return len(self.recorded) != len(self.keys)
