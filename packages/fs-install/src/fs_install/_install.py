"""`install` and `plan`: a whole transaction in one call."""

from collections.abc import Callable, Iterable

from fs_install._entry import Entry, StrPath, checked_entries
from fs_install._installed import Installed
from fs_install._policy import Policy
from fs_install._report import Progress, Report
from fs_install._transaction import DEFAULT_POLICY, Transaction, transaction

type Entries = Iterable[Entry] | Callable[[Installed], Iterable[Entry]]


def install(
    folder: StrPath,
    entries: Entries,
    *,
    key: Callable[[], str] = lambda: "",
    policy: Policy = DEFAULT_POLICY,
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

    The other keywords are those of `transaction`.
    """
    with transaction(
        folder, policy, force=force, jobs=jobs, timeout=timeout, progress=progress
    ) as out:
        return _commit_all(out, entries, key)


def plan(
    folder: StrPath,
    entries: Entries,
    *,
    key: Callable[[], str] = lambda: "",
    policy: Policy = DEFAULT_POLICY,
    force: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """What `install` would report or raise, with nothing written."""
    with transaction(
        folder, policy, dry_run=True, force=force, jobs=jobs, timeout=timeout, progress=progress
    ) as out:
        return _commit_all(out, entries, key)


def _commit_all(out: Transaction, entries: Entries, key_now: Callable[[], str]) -> Report:
    if out.reuse_all(key := key_now()):
        return out.commit(key)
    for entry in checked_entries(entries(out.installed) if callable(entries) else entries):
        out.add(entry)
    out.plan()
    # The entries may have been made from inputs that changed after the key was taken.
    return out.commit(key if key and key_now() == key else "")
