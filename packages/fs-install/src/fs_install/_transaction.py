"""One install, driven by its caller: lock the folder, say what is wanted, and commit."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import attrs

from fs_install._arguments import checked_text
from fs_install._commit.commit import commit
from fs_install._entry import Entry, StrPath, checked_entry
from fs_install._errors import Conflict, ConflictError, InstallError, failing_as_install_error
from fs_install._installed import Installed
from fs_install._lock import NO_FOLDER, Turn
from fs_install._packing import File, Packer
from fs_install._policy import Policy
from fs_install._record.format import Record, Settings
from fs_install._record.inventory import Inventory
from fs_install._record.litter import Litter
from fs_install._record.paths import STATE_FOLDER
from fs_install._record.state import StateFolder
from fs_install._record.version import Version
from fs_install._report import Progress, Report, Reporter
from fs_install._stage.area import StagingArea
from fs_install._stage.judge import Plan, judge
from fs_install._stage.stager import Stager
from fs_install._system.calls import kind_of
from fs_install._system.permissions import umask
from fs_install._system.pool import Pool
lazy from fs_install._source import SourceFolder

DEFAULT_POLICY = Policy()
_STUCK = "belongs to another user, who must first share it with you (chgrp -R, chmod -R g+w)"


@contextmanager
def transaction(
    folder: StrPath,
    policy: Policy = DEFAULT_POLICY,
    *,
    dry_run: bool = False,
    force: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    mode: int = 0o777,
) -> Iterator[Transaction]:
    """Lock `folder` for one install. Nothing in it changes unless the block calls `commit`.

    `force` discards what would otherwise raise `ConflictError`. `jobs` is the number of worker
    processes for a large install, and 1 means none. `timeout` limits the wait for the lock.
    `mode` is for `mkdir`, if there is no such folder.
    """
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    real, reporter = os.path.realpath(folder), Reporter(progress)
    turn = Turn(real, timeout, reporter)
    with turn.to_read() if dry_run else turn.to_write(mode) as root, ExitStack() as stack:
        litter = Litter(policy.litter, policy.litter_files)
        state = StateFolder(real, root, Settings(litter, umask(real)))
        pool, area = Pool(real, root, 1 if root == NO_FOLDER else jobs), StagingArea(state)
        stack.push(lambda _, error, __: _tell_of_saved_edits(error, area))
        stack.callback(area.close)
        stack.callback(pool.stop)
        inventory = Inventory((), Record(), Record(), policy.owner)
        if root != NO_FOLDER:  # In a dry run there may be none.
            with failing_as_install_error(real):
                if not force and not state.exists and kind_of(root, STATE_FOLDER):
                    raise ConflictError(real, (Conflict(STATE_FOLDER),))
                inventory = Inventory.load(state, pool, policy.owner)
        out = Transaction(area, inventory, pool, reporter, policy, dry_run, force)
        stack.callback(out._end)
        yield out


def _tell_of_saved_edits(error: BaseException | None, area: StagingArea) -> None:
    if error and (saved := [f"{area.state.folder}/{place}" for place in area.clean_up.saved]):
        error.add_note(f"edited files were saved as {', '.join(saved)}")


class Transaction:
    """Collects the wanted entries. Those of ours that it is not told of are removed."""

    def __init__(
        self,
        area: StagingArea,
        inventory: Inventory,
        pool: Pool,
        reporter: Reporter,
        policy: Policy,
        dry_run: bool,
        force: bool,
    ) -> None:
        self.umask = area.state.settings.umask
        """The permission bits that new files in this folder don't get."""
        self.installed = Installed(area.state.folder, inventory)
        self._folder, self._area, self._inventory = area.state.folder, area, inventory
        self._pool, self._reporter, self._policy = pool, reporter, policy
        self._dry_run, self._force = dry_run, force
        self._packer, self._stager = Packer(self.umask), Stager(area, inventory, pool, dry_run)
        self._wanted: dict[str, str] = {}
        self._to_keep: set[str] = set()
        self._source: SourceFolder | None = None
        self._plan: Plan | None = None
        self._is_open = True

    def put(self, name: str, files: Sequence[File], key: str = "") -> Entry:
        """Want the entry that has these `(path, mode, content)`.

        A content is bytes, a `Path` to copy, or None for a folder. The path `""` is the entry.
        """
        entry = self._packer.entry(name, files, key)
        self._want(name, key, to_stage=entry)
        return entry

    def add(self, entry: Entry) -> None:
        """Want an entry that is already made."""
        self._want(checked_entry(entry).name, entry.key, to_stage=entry)

    def reuse(self, name: str, key: str, shared: tuple[File, ...] = ()) -> Entry | None:
        """Want the installed entry again, if it was made from `key` and is untouched.

        It takes the contents of the `shared` files, which the key therefore need not cover.
        """
        entry = installed = self.installed.made_from(name, key)
        if installed and shared:
            overlay = self._packer.overlay(installed.layout, shared)
            entry = overlay.on(self._area.state.root, installed)
        if entry:
            self._want(name, key, to_stage=None if entry is installed else entry)
        return entry

    def set_key(self, name: str, key: str) -> None:
        """Give a wanted entry another key, such as one that holds what was learned from it."""
        self._check_open()
        if name not in self._wanted:
            raise InstallError(f"{self._folder}/{name}", "is not wanted, so it can't get a key")
        self._wanted[name] = checked_text("a key", key)

    def reuse_all(self, key: str) -> bool:
        """Want every entry again, if the last commit had this `key` and all are untouched."""
        self._check_open()
        if is_settled := not self._wanted and self._inventory.is_all_made_from(key):
            self._wanted.update(self._inventory.record.keys)
        return is_settled

    def adopt(self, entry: Entry) -> None:
        """Count this version of a foreign entry as ours, so that it may be replaced or removed."""
        self._check_open()
        self._inventory.adopt(checked_entry(entry).name, Version(entry.layout.shape, entry.digests))

    def keep(self, names: Iterable[str]) -> None:
        """Leave these entries as they are, if they are not wanted."""
        self._check_open()
        self._to_keep.update([names] if isinstance(names, str) else names)

    def digest(self, content: bytes | Path) -> bytes:
        """Its SHA-256, for use in a key. What is later `put` from the same file has this hash."""
        return self._packer.content(content, is_in_key=True).digest

    def plan(self) -> Report:
        """What `commit` would do, conflicts or not. Nothing more can be wanted after this."""
        return self._finished_plan().report()

    def commit(self, key: str = "") -> Report:
        """Make the changes, or raise `ConflictError` and make none. A dry run only reports them.

        `key` stands for all that the entries were made from. See `reuse_all`.
        """
        key = checked_text("a key", key)
        plan, area = self._finished_plan(), self._area
        self._end()
        if plan.conflicts and not self._force:
            raise ConflictError(self._folder, tuple(plan.conflicts))
        if stuck := [change.name for change in plan.changes if change.is_stuck]:
            raise InstallError(f"{self._folder}/{stuck[0]}", _STUCK)
        if self._dry_run:
            return plan.report()
        with failing_as_install_error(self._folder):
            key = "" if plan.kept else key
            not_atomic = commit(plan, key, area, self._inventory, self._pool, self._reporter)
            area.close()
            leftovers, saved = area.clean_up.leftovers(), area.clean_up.take_untold()
        return attrs.evolve(
            plan.report(),
            saved=tuple(Path(self._folder, place) for place in saved),
            not_atomic=tuple(not_atomic),
            leftovers=tuple(Path(self._folder, place) for place in leftovers),
        )

    def _add_copies(self, folder: str) -> None:
        """Want a copy of each entry of `folder`. `mirror` has checked and locked that."""
        inventory, to_read = self._inventory, []
        self._source = source = SourceFolder(folder, inventory, self._pool, self.umask)
        for name in source.names:
            if source.is_unchanged(name) and inventory.as_recorded(name):
                self._want(name, inventory.record.keys[name])
            else:
                to_read.append(name)
        weight = source.usual_weight(to_read)
        for name in to_read:
            self._want(name, "")  # Its key is known once it is read.
            self._stager.copy(name, source.original(name), weight)

    def _want(self, name: str, key: str, to_stage: Entry | None = None) -> None:
        self._check_open()
        if name in self._wanted:
            raise InstallError(f"{self._folder}/{name}", "is wanted twice")
        self._is_open = False  # For good if staging fails, since earlier entries fail with it.
        self._wanted[name] = key
        self._reporter.tell("staging", len(self._wanted))
        if to_stage:
            self._stager.want(to_stage)
        self._is_open = True

    def _finished_plan(self) -> Plan:
        if self._plan is None:
            self._check_open()
            self._is_open = False
            inventory, policy, kept = self._inventory, self._policy, []
            for name in sorted(inventory.names - self._wanted.keys()):
                if name in self._to_keep or policy.keep(Path(self._folder, name)):
                    kept.append(name)
                elif inventory.owned(name) or policy.claim(Path(self._folder, name)):
                    self._stager.remove(name)
            changes, conflicts = judge(self._stager.finish(), inventory, policy, self._folder)
            if source := self._source:
                read = (change for change in changes if change.original_stamps)
                self._wanted |= {c.name: source.key_of(c.original_stamps) for c in read}
            self._plan = Plan(self._wanted, kept, changes, conflicts)
            self._reporter.tell("staging", len(self._wanted), len(self._wanted))
        return self._plan

    def _check_open(self) -> None:
        if not self._is_open:
            raise RuntimeError("this transaction is planned, failed or has ended; start a new one")

    def _end(self) -> None:
        self._is_open, self._plan = False, None
