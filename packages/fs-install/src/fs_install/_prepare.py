"""The first half of an install: compare each wanted entry with the disk, and stage what differs."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from fs_install._disk.steps import Job, Outcome, prepare
from fs_install._disk.version import Version
from fs_install._entry import Entry, checked_name
from fs_install._errors import Conflict, InstallError, failing_as_install_error
from fs_install._inventory import Inventory
from fs_install._policy import Policy
from fs_install._pool import Pool
from fs_install._report import Report, Reporter
from fs_install._state import STAGING, StateFolder

_PATHS_PER_BATCH = 1_500
_BYTES_PER_PATH = 4_096  # So many bytes take about as long to write as one more file.


@attrs.frozen
class Changes:
    wanted: Mapping[str, str]
    """The key of each wanted entry."""
    outcomes: Sequence[Outcome]
    """For every entry that the record alone could not settle."""
    kept: Sequence[str]
    conflicts: Sequence[Conflict]
    to_save: Sequence[str]

    def report(self) -> Report:
        names: dict[str, list[str]] = {"create": [], "update": [], "remove": [], "none": []}
        for outcome in self.outcomes:
            names[outcome.action].append(outcome.name)
        changed = {*names["create"], *names["update"]}
        return Report(
            created=tuple(names["create"]),
            updated=tuple(names["update"]),
            unchanged=tuple([name for name in self.wanted if name not in changed]),
            removed=tuple(names["remove"]),
            kept=tuple(self.kept),
        )


class Batches:
    """Hands jobs to the pool a batch at a time, so that memory holds only a few batches."""

    def __init__(
        self, folder: str, pool: Pool, litter: tuple[str, ...], state: StateFolder | None
    ) -> None:
        """Without `state` nothing is staged."""
        self._folder, self._pool, self._litter, self._state = folder, pool, litter, state
        self._jobs: list[Job] = []
        self._weight = self._submitted = self._now = 0
        self._running: deque[Callable[[], list[Outcome]]] = deque()
        self._outcomes: list[Outcome] = []

    def add(self, job: Job, weight: int) -> None:
        if self._weight >= _PATHS_PER_BATCH:
            self._pool.go_parallel()
            self._submit()
        self._jobs.append(job)
        self._weight += weight

    def finish(self) -> list[Outcome]:
        if self._jobs:
            self._submit()
        self._collect(leaving=0)
        return self._outcomes

    def _submit(self) -> None:
        if self._state and not self._submitted:
            with failing_as_install_error(self._folder):
                self._state.open_staging()
                self._now = self._state.clock()
        staging = f"{STAGING}/{self._submitted}" if self._state else None
        result = self._pool.submit(prepare, self._jobs, self._litter, self._now, staging)
        self._running.append(result)
        if self._state and self._pool.depth:
            self._state.flush_early()
        self._jobs, self._weight, self._submitted = [], 0, self._submitted + 1
        self._collect(leaving=self._pool.depth)

    def _collect(self, leaving: int) -> None:
        while len(self._running) > leaving:
            self._outcomes += self._running.popleft()()


def prepare_changes(
    folder: str,
    entries: Iterable[Entry],
    inventory: Inventory,
    policy: Policy,
    batches: Batches,
    reporter: Reporter,
) -> Changes:
    wanted: dict[str, str] = {}
    for entry in entries:
        name = entry.name
        if name in wanted:
            raise InstallError(f"{folder}/{name}", "is wanted twice")
        wanted[name] = entry.key
        current = inventory.as_recorded(name)
        if not current or current.digests != entry.digests or current.nodes != entry.layout.nodes:
            size = sum([len(c) if isinstance(c, bytes) else c.size for c in entry.contents])
            job = _job(
                checked_name(name),
                Version(entry.layout.nodes, entry.digests),
                entry.sources(),
                inventory,
            )
            batches.add(job, len(entry.layout.nodes) + size // _BYTES_PER_PATH)
        reporter.tell("staging", len(wanted))

    kept = []
    for name in sorted(inventory.names - wanted.keys()):
        path, owned = Path(folder, name), inventory.owned(name)
        if policy.keep(path):
            kept.append(name)
        elif owned or policy.claim(path):
            batches.add(_job(name, None, [], inventory), len(owned[0].nodes) if owned else 1)
    outcomes = batches.finish()
    reporter.tell("staging", len(wanted), len(wanted))

    settled, conflicts, to_save = [], [], []
    for outcome in outcomes:
        name = outcome.name
        if outcome.conflicts and name in inventory.recorded:
            if name in policy.overwrite:
                to_save.append(name)
            else:
                conflicts.append(Conflict(name, tuple(name + s for s in outcome.conflicts)))
        elif outcome.conflicts:
            # A journal only tells what was meant to happen: this may be a stranger after all.
            if name not in wanted and not policy.claim(Path(folder, name)):
                continue
            if name in policy.overwrite and name in inventory.journal:
                to_save.append(name)
            else:
                conflicts.append(Conflict(name))
        settled.append(outcome)
    return Changes(wanted, settled, kept, conflicts, to_save)


def _job(
    name: str, wanted: Version | None, sources: Sequence[bytes | str], inventory: Inventory
) -> Job:
    if name not in inventory.names:
        return Job(name, wanted, sources, (), "absent")
    owned = inventory.owned(name)
    return Job(
        name, wanted, sources, owned, "as recorded" if inventory.as_recorded(name) else "unknown"
    )
