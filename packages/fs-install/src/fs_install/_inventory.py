"""What is in the folder now, and how much of it the record can vouch for."""

import os
from collections.abc import Callable, Mapping, Sequence

from fs_install._disk.steps import Job
from fs_install._disk.survey import survey
from fs_install._disk.version import Version
from fs_install._entry import STATE_FOLDER
from fs_install._pool import Pool
from fs_install._state import JOURNAL, RECORD, StateFolder

_PATHS_PER_SURVEY = 4_000
_RECORD_BYTES_WORTH_WORKERS = 400_000  # About 13,000 paths.


class Inventory:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.recorded: dict[str, Version] = {}
        self.journal: dict[str, list[Version]] = {}
        """What unfinished installs were about to put in place."""
        self.keys: dict[str, str] = {}
        self._lost_any = False
        self._surveys: dict[str, Callable[[], set[str]]] = {}
        self._last_survey: object = None
        self._suspects: set[str] = set()

    def load(self, root: int, state: StateFolder, pool: Pool) -> None:
        """Read the record, and start comparing it with the disk while the caller makes entries."""
        if state.size_of(RECORD) >= _RECORD_BYTES_WORTH_WORKERS:
            pool.start_workers()
        versions = state.read(RECORD)
        self.names = set(os.listdir(root)) - {STATE_FOLDER}
        # Only names that the folder lists are used, so no record can lead outside it.
        self.recorded = {name: version for name, version, _ in versions if name in self.names}
        self.keys = {name: key for name, _, key in versions}
        self._lost_any = len(self.recorded) < len(versions)
        for name, version, _ in state.read(JOURNAL):
            self.journal.setdefault(name, []).append(version)

        batch, paths = [], 0
        for count, (name, (shape, _, stamps)) in enumerate(self.recorded.items(), 1):
            batch.append((name, shape, stamps))
            paths += len(shape.nodes)
            if paths >= _PATHS_PER_SURVEY or count == len(self.recorded):
                suspects = pool.submit(survey, batch)
                self._surveys.update(dict.fromkeys([name for name, _, _ in batch], suspects))
                batch, paths = [], 0

    def as_recorded(self, name: str) -> Version | None:
        """The recorded version, if that is exactly what is on disk."""
        if suspects := self._surveys.get(name):
            if suspects is not self._last_survey:
                self._last_survey, self._suspects = suspects, suspects()
            if name not in self._suspects:
                return self.recorded[name]
        return None

    def owned(self, name: str) -> list[Version]:
        recorded = [self.recorded[name]] if name in self.recorded else []
        return recorded + self.journal.get(name, [])

    def job(self, name: str, wanted: Version | None, sources: Sequence[bytes | str]) -> Job:
        if name not in self.names:
            return Job(name, wanted, sources, (), "absent")
        state = self.as_recorded(name)
        return Job(name, wanted, sources, self.owned(name), "as recorded" if state else "unknown")

    def record_matches(self, keys: Mapping[str, str]) -> bool:
        """Whether the record has these keys, and no entry that is gone."""
        return not self._lost_any and keys.items() <= self.keys.items()
