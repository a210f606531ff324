"""What is in the folder now, and how much of it the record can vouch for."""

import os
from collections.abc import Callable, Iterator, Mapping

from fs_install._disk.scan import survey
from fs_install._disk.version import Version
from fs_install._entry import STATE_FOLDER, Content, Entry, Layout
from fs_install._pool import Pool
from fs_install._state import JOURNAL, RECORD, StateFolder

_PATHS_PER_SURVEY = 4_000
_PATHS_WORTH_WORKERS = 15_000


class Installed(Mapping[str, Entry]):
    """Every top-level entry by name, foreign ones too."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.names: set[str] = set()
        self.recorded: dict[str, Version] = {}
        self.journal: dict[str, list[Version]] = {}
        """What unfinished installs were about to put in place."""
        self.record_is_exact = True
        self._surveys: dict[str, Callable[[], list[str]]] = {}
        self._layout: Layout | None = None

    def load(self, root: int, state: StateFolder, pool: Pool) -> None:
        """Read the record, and start comparing it with the disk while the caller makes entries."""
        versions = state.read(RECORD)
        if sum([len(version.nodes) for _, version in versions]) >= _PATHS_WORTH_WORKERS:
            pool.go_parallel()
        self.names = set(os.listdir(root)) - {STATE_FOLDER}
        self.recorded = {name: version for name, version in versions if name in self.names}
        self.record_is_exact = len(self.recorded) == len(versions)
        for name, version in state.read(JOURNAL):
            self.journal.setdefault(name, []).append(version)

        batch, paths = [], 0
        for count, (name, (nodes, _, stamps)) in enumerate(self.recorded.items(), 1):
            batch.append((name, nodes, stamps))
            paths += len(nodes)
            if paths >= _PATHS_PER_SURVEY or count == len(self.recorded):
                suspects = pool.submit(survey, batch)
                self._surveys.update(dict.fromkeys([name for name, _, _ in batch], suspects))
                batch, paths = [], 0

    def as_recorded(self, name: str) -> Version | None:
        """The recorded version, if that is exactly what is on disk."""
        suspects = self._surveys.get(name)
        return self.recorded[name] if suspects and name not in suspects() else None

    def owned(self, name: str) -> list[Version]:
        recorded = [self.recorded[name]] if name in self.recorded else []
        return recorded + self.journal.get(name, [])

    def __getitem__(self, name: str) -> Entry:
        if name not in self.names:
            raise KeyError(name)
        path = f"{self._folder}/{name}"
        version = self.as_recorded(name)
        if version is None:
            return Entry.from_path(path)
        if self._layout is None or self._layout.nodes is not version.nodes:
            self._layout = Layout(version.nodes)
        files = version.tree().items()
        contents = [Content(digest, path + suffix) for suffix, (_, digest, _) in files if digest]
        return Entry(name, self._layout, contents)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.names))

    def __len__(self) -> int:
        return len(self.names)
