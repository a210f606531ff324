"""Errors. Each names a path and a cause, and pickles."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import attrs

_MOST_LISTED = 5
_MOST_CONFLICTS_LISTED = 20


class InstallError(Exception):
    """An install or a copy was refused or failed at `path`."""

    def __init__(self, path: str, reason: str, errno: int | None = None) -> None:
        super().__init__(path, reason, errno)
        self.path = path
        self.reason = reason
        self.errno = errno

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class LockTimeoutError(InstallError):
    """Someone else held the folder's lock for longer than the timeout."""


class NewerRecordError(InstallError):
    """The folder's record was written in a format that this version doesn't know."""


@attrs.frozen
class Conflict:
    """An entry that can't be replaced or removed without losing someone's work."""

    name: str
    edited: tuple[str, ...] = ()
    """The paths edited or added in the installer's own entry. Empty for a foreign entry."""
    reason: str = ""
    """Why it must stay, if it is neither edited nor foreign."""

    def __str__(self) -> str:
        if self.reason:
            return f"{self.name}: {self.reason}"
        if not self.edited:
            return f"{self.name}: is in the way, and there is no record that it was installed"
        more = len(self.edited) - _MOST_LISTED
        listed = ", ".join(self.edited[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
        return f"{listed}: edited or added since it was installed"


class ConflictError(InstallError):
    """Nothing was changed, because of `conflicts`."""

    def __init__(self, path: str, conflicts: tuple[Conflict, ...]) -> None:
        listed = "".join(f"\n  {conflict}" for conflict in conflicts[:_MOST_CONFLICTS_LISTED])
        if (more := len(conflicts) - _MOST_CONFLICTS_LISTED) > 0:
            listed += f"\n  and {more:,} more"
        super().__init__(path, f"move these away, or use force to discard them:{listed}")
        self.args = (path, conflicts)
        self.conflicts = conflicts


@contextmanager
def failing_as_install_error(folder: str) -> Iterator[None]:
    """Turn an `OSError`, whose path may be relative to `folder`, into an `InstallError`."""
    try:
        yield
    except OSError as error:
        name = error.filename if isinstance(error.filename, str) else "."
        path = os.path.normpath(os.path.join(folder, name))
        raise InstallError(path, error.strerror or str(error), error.errno) from error
