"""Writing entries once, for their new owner to edit: no record, no lock and no replacing."""

import os
from collections.abc import Iterable

from fs_install._entry import Entry, StrPath, checked_entries, checked_entry, sources_of
from fs_install._errors import Conflict, ConflictError, failing_as_install_error
from fs_install._record.version import Version
from fs_install._stage.write import write_tree
from fs_install._system.calls import kind_of
from fs_install._system.permissions import umask


def create(folder: StrPath, entries: Iterable[Entry]) -> None:
    """Add `entries` to `folder`. If any name is taken, raise `ConflictError` and add none."""
    path, new = os.path.abspath(folder), list(map(checked_entry, checked_entries(entries)))
    with failing_as_install_error(path):
        os.makedirs(path, exist_ok=True)
        root = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            if taken := [Conflict(entry.name) for entry in new if kind_of(root, entry.name)]:
                raise ConflictError(path, tuple(taken))
            for entry in new:
                version = Version(entry.layout.shape.masked(umask(path)), entry.digests)
                write_tree(root, entry.name, version, sources_of(entry.contents))
        finally:
            os.close(root)
