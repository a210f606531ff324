"""Gathers the entries that may need a change into batches, and has each batch prepared."""

from collections.abc import Callable

from fs_install._entry import Entry, sources_of
from fs_install._errors import failing_as_install_error
from fs_install._installed import FilesOnDisk
from fs_install._record.inventory import Inventory
from fs_install._record.paths import STAGING
from fs_install._record.version import Version
from fs_install._stage.area import StagingArea
from fs_install._stage.clock import clock
from fs_install._stage.prepare import Change, Job, OnDisk, prepare
from fs_install._system.pool import BYTES_PER_PATH, PATHS_PER_BATCH, Pool
lazy from fs_install._stage.original import Original


class Stager:
    """Entries stream through it, so that memory holds only a few batches."""

    def __init__(self, area: StagingArea, inventory: Inventory, pool: Pool, dry_run: bool) -> None:
        self._area, self._inventory, self._pool, self._dry_run = area, inventory, pool, dry_run
        self._jobs: list[Job] = []
        self._weight = self._now = 0
        self._batches: list[Callable[[], list[Change]]] = []

    def want(self, entry: Entry) -> None:
        shape = entry.layout.shape.masked(self._area.state.settings.umask)
        current = self._inventory.as_recorded(entry.name)
        if current is None or current.digests != entry.digests or current.shape != shape:
            if type(contents := entry.contents) is FilesOnDisk:
                sources, size = contents.sources()
            else:
                sources = sources_of(contents)
                size = sum([len(c) if isinstance(c, bytes) else c.size for c in contents])
            job = self._job(entry.name, Version(shape, entry.digests), sources, current)
            self._add(job, shape.size + size // BYTES_PER_PATH)

    def copy(self, name: str, original: Original, weight: int) -> None:
        """Whoever prepares its batch reads it too, so its bytes never pass through a pipe."""
        job = self._job(name, None, [], self._inventory.as_recorded(name))
        self._add(job._replace(original=original), weight)

    def remove(self, name: str) -> None:
        job = self._job(name, None, [], self._inventory.as_recorded(name))
        self._add(job, job.owned[0].shape.size if job.owned else 1)

    def finish(self) -> list[Change]:
        if self._jobs:
            self._prepare_batch(is_large=bool(self._batches))
        return [change for batch in self._batches for change in batch()]

    def _job(
        self, name: str, wanted: Version | None, sources: list[bytes | str], current: Version | None
    ) -> Job:
        inventory = self._inventory
        if name not in inventory.names:
            return Job(name, wanted, sources, (), OnDisk.ABSENT)
        on_disk = OnDisk.AS_RECORDED if current else OnDisk.UNKNOWN
        return Job(name, wanted, sources, inventory.owned(name), on_disk)

    def _add(self, job: Job, weight: int) -> None:
        if self._weight >= PATHS_PER_BATCH:
            self._prepare_batch(is_large=True)
        self._jobs.append(job)
        self._weight += weight

    def _prepare_batch(self, *, is_large: bool) -> None:
        area, state = self._area, self._area.state
        if not self._dry_run and not self._batches:
            with failing_as_install_error(state.folder):
                area.open(is_large=is_large)
                self._now = clock(state.root)
        folder = f"{STAGING}/{len(self._batches)}"
        arguments = (self._jobs, state.settings.litter, self._now, folder, self._dry_run)
        self._batches.append(self._pool.feed(prepare, *arguments, is_large=is_large))
        self._jobs, self._weight = [], 0
        if is_large and not self._dry_run:
            area.flush_early()
