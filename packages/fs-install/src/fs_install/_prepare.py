"""The first half of an install: compare each wanted entry with the disk, and stage what differs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from fs_install._disk.decide import only_changed_file
from fs_install._disk.steps import Job, Outcome, Patch, prepare
from fs_install._disk.version import Version
from fs_install._entry import Content, Entry, checked_name, sources_of
from fs_install._errors import Conflict, InstallError, failing_as_install_error
from fs_install._installed import Installed
from fs_install._inventory import Inventory
from fs_install._policy import Policy
from fs_install._pool import PATHS_PER_SWAP, Pool
from fs_install._report import Report, Reporter
from fs_install._state import STAGING, StateFolder

Entries = Iterable[Entry] | Callable[[Installed], Iterable[Entry]]
_BYTES_PER_PATH = 4_096  # So many bytes take about as long to write as one more file.


@attrs.frozen
class Changes:
    wanted: Mapping[str, str]
    """The key of each wanted entry."""
    key: str
    """The key of them all, if the folder will hold no other entry of ours."""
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


@attrs.frozen
class Preparation:
    folder: str
    state: StateFolder | None
    """Without one, nothing is staged."""
    inventory: Inventory
    policy: Policy
    pool: Pool
    reporter: Reporter
    _wanted: dict[str, str] = attrs.field(factory=dict, init=False)
    _kept: list[str] = attrs.field(factory=list, init=False)

    def run(self, entries: Entries, key_of_all: Callable[[], str]) -> Changes:
        """Entries stream through, so that memory holds only a few batches."""
        key = key_of_all()
        if is_settled := self.inventory.is_all_made_from(key):
            self._wanted.update(self.inventory.keys)
            entries = ()
        elif callable(entries):
            entries = entries(Installed(self.folder, self.inventory))
        outcomes: list[Outcome] = []
        batches = self.pool.batches(self._jobs(entries))
        for done in self.pool.map(prepare, self._with_staging(batches)):
            outcomes += done
            if self.state and self.pool.is_large:
                self.state.flush_early()
        self.reporter.tell("staging", len(self._wanted), len(self._wanted))
        # The entries may have been made from inputs that changed after the key was taken.
        key_holds = key and not self._kept and (is_settled or key_of_all() == key)
        return self._judged(outcomes, key if key_holds else "")

    def _jobs(self, entries: Iterable[Entry]) -> Iterator[tuple[Job | Patch, int]]:
        """What the record alone can't settle, each with its weight in paths."""
        wanted, inventory = self._wanted, self.inventory
        for entry in entries:
            name, nodes = entry.name, entry.layout.nodes
            if name in wanted:
                raise InstallError(f"{self.folder}/{name}", "is wanted twice")
            wanted[name] = entry.key
            current = inventory.as_recorded(name)
            if not current or current.digests != entry.digests or current.shape.nodes != nodes:
                yield self._change(entry, current)
            self.reporter.tell("staging", len(wanted))

        for name in sorted(inventory.names - wanted.keys()):
            path, owned = Path(self.folder, name), inventory.owned(name)
            if self.policy.keep(path):
                self._kept.append(name)
            elif owned or self.policy.claim(path):
                yield self._job(name, None, ()), len(owned[0].shape.nodes) if owned else 1

    def _change(self, entry: Entry, current: Version | None) -> tuple[Job | Patch, int]:
        name, shape = checked_name(entry.name), entry.layout.shape
        wanted = Version(shape, entry.digests, current.stamps if current else b"")
        if current and (part := only_changed_file(current, wanted)):
            contents = [entry.contents[shape.files.index(part)]]
            return Patch(name, wanted, part, *sources_of(contents)), _weight(
                PATHS_PER_SWAP, contents
            )
        return self._job(name, wanted, entry.contents), _weight(len(shape.nodes), entry.contents)

    def _job(self, name: str, wanted: Version | None, contents: Iterable[bytes | Content]) -> Job:
        inventory, sources = self.inventory, sources_of(contents)
        if name not in inventory.names:
            return Job(name, wanted, sources, (), "absent")
        current = inventory.as_recorded(name)
        return Job(
            name, wanted, sources, inventory.owned(name), "as recorded" if current else "unknown"
        )

    def _with_staging(self, batches: Iterable[list[Job | Patch]]) -> Iterator[tuple[object, ...]]:
        now = 0
        for number, jobs in enumerate(batches):
            if self.state and not number:
                with failing_as_install_error(self.folder):
                    self.state.open_staging(spread=self.pool.is_large)
                    now = self.state.clock()
            yield jobs, self.policy.litter, now, self.state and f"{STAGING}/{number}"

    def _judged(self, outcomes: Iterable[Outcome], key: str) -> Changes:
        settled, conflicts, to_save = [], [], []
        for outcome in outcomes:
            if outcome.conflicts:
                name = outcome.name
                is_recorded = name in self.inventory.recorded
                # A journal only tells what was meant to happen: this may be a stranger after all.
                if not (
                    is_recorded
                    or name in self._wanted
                    or self.policy.claim(Path(self.folder, name))
                ):
                    continue
                if name in self.policy.overwrite and self.inventory.owned(name):
                    to_save.append(name)
                else:
                    edited = outcome.conflicts if is_recorded else ()
                    conflicts.append(Conflict(name, tuple(name + suffix for suffix in edited)))
            settled.append(outcome)
        return Changes(self._wanted, key, settled, self._kept, conflicts, to_save)


def _weight(paths: int, contents: Iterable[bytes | Content]) -> int:
    size = sum([len(c) if isinstance(c, bytes) else c.size for c in contents])
    return paths + size // _BYTES_PER_PATH
