"""`install` and `plan`: lock, look, prepare and, for an install, commit."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from fs_install._commit import commit
from fs_install._entry import STATE_FOLDER, StrPath
from fs_install._errors import Conflict, ConflictError, failing_as_install_error
from fs_install._inventory import Inventory
from fs_install._lock import Turn
from fs_install._policy import Policy
from fs_install._pool import Pool
from fs_install._prepare import Entries, Preparation
from fs_install._report import Progress, Report, Reporter
from fs_install._state import StateFolder
from fs_install._sweeper import Sweeper
from fs_install._workspace import Workspace

_DEFAULT_POLICY = Policy()


def install(
    folder: StrPath,
    entries: Entries,
    *,
    key: Callable[[], str] = lambda: "",
    policy: Policy = _DEFAULT_POLICY,
    force: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """Make the installer's entries in `folder` equal to `entries`.

    `entries` is read once, lazily, under the lock; an exception from it changes nothing. It may be
    a function, which is given what the folder holds now, by name.

    `key` gives a string that stands for all that `entries` is made from, or "". If the last install
    had the same and none of its entries was touched, `entries` is not read at all.

    `force` discards what would otherwise raise `ConflictError`. `jobs` is the number of worker
    processes for a large install, and 1 means none. `timeout` limits the wait for the lock.
    """
    real, reporter = os.path.realpath(folder), Reporter(progress)
    with Turn(real, timeout, reporter).to_write() as root:
        return _run(real, root, entries, key, policy, force, jobs, reporter, write=True)


def plan(
    folder: StrPath,
    entries: Entries,
    *,
    key: Callable[[], str] = lambda: "",
    policy: Policy = _DEFAULT_POLICY,
    force: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """What `install` would report or raise, with nothing written."""
    real, reporter = os.path.realpath(folder), Reporter(progress)
    with Turn(real, timeout, reporter).to_read() as root:
        return _run(real, root, entries, key, policy, force, jobs, reporter, write=False)


def _run(
    folder: str,
    root: int | None,
    entries: Entries,
    key: Callable[[], str],
    policy: Policy,
    force: bool,
    jobs: int | None,
    reporter: Reporter,
    *,
    write: bool,
) -> Report:
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    # With no folder every entry is absent, so no step ever touches the descriptor.
    pool = Pool(folder, -1, 1) if root is None else Pool(folder, root, jobs)
    inventory, state = Inventory(), None
    with ExitStack() as cleanup:
        if root is not None:
            with failing_as_install_error(folder):
                state = StateFolder(folder, root, policy.litter)
            if state.is_obstructed and not force:
                raise ConflictError(folder, (Conflict(STATE_FOLDER),))
            cleanup.callback(state.close_staging)
            cleanup.callback(pool.stop)
            with failing_as_install_error(folder):
                inventory.load(root, state, pool)
        state = state if write else None
        changes = Preparation(folder, state, inventory, policy, pool, reporter).run(entries, key)
        if changes.conflicts and not force:
            raise ConflictError(folder, tuple(changes.conflicts))
        if root is None or state is None:
            return changes.report()
        sweeper = Sweeper(root)
        cleanup.callback(sweeper.finish)
        with failing_as_install_error(folder):
            work = Workspace(folder, root, state, inventory, policy.litter, pool, sweeper, reporter)
            return commit(work, changes)
