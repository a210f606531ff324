"""`mirror`: making one folder equal to another."""

import errno
import os
import stat
from collections.abc import Callable
from contextlib import ExitStack

from fs_install._entry import StrPath
from fs_install._errors import InstallError
from fs_install._lock import Turn
from fs_install._policy import Policy
from fs_install._report import Progress, Report, Reporter
from fs_install._transaction import transaction
from fs_install._within import is_within
lazy from fs_install._source import has_record

_NOTHING_FOREIGN = Policy(claim=lambda _: True)


def mirror(
    source: StrPath,
    folder: StrPath,
    *,
    policy: Policy = _NOTHING_FOREIGN,
    dry_run: bool = False,
    force: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """Install a copy of each entry of `source` in `folder`, and remove the others.

    By default all that no install wrote, and that `source` lacks, is a conflict. The other keywords
    are those of `transaction`.
    """
    source, folder = _checked_paths(os.fsdecode(source), os.fsdecode(folder))
    mode = os.stat(source).st_mode & 0o777 | stat.S_IRWXU  # It may be all that hides the files.
    writing = transaction(
        folder,
        policy,
        dry_run=dry_run,
        force=force,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
        mode=mode,
    )
    # An install into the source could otherwise swap an entry while it is being read.
    reading = Turn(source, timeout, Reporter(progress)).to_read()
    with ExitStack() as locks:
        # Everyone locks in the order of the paths, so two opposite mirrors can't block each other.
        if source < folder and has_record(source):
            locks.enter_context(reading)
        out = locks.enter_context(writing)
        if source > folder and has_record(source):
            locks.enter_context(reading)
        out._add_copies(source)
        return out.commit()


def _checked_paths(source: str, folder: str) -> tuple[str, str]:
    """Both without links."""
    for path, role in ((source, "source"), (folder, "folder")):
        if not path:
            raise InstallError('""', f"is no path; name the {role}, or give . for the current one")
        if os.path.exists(path) and not os.path.isdir(path):
            raise InstallError(path, f"is a file; the {role} must be a folder", errno.ENOTDIR)
    try:
        os.stat(source)
    except OSError as error:
        raise InstallError(
            source, f"{error.strerror}; check the source's path", error.errno
        ) from error
    source, folder = os.path.realpath(source), os.path.realpath(folder)
    if is_within(source, folder):
        overlap = "is the source" if is_within(folder, source) else "holds the source"
    elif is_within(folder, source):
        overlap = "lies inside the source"
    else:
        return source, folder
    raise InstallError(folder, f"{overlap}; give a folder of its own, such as one beside it")
