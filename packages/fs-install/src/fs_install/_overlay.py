"""Giving some files of installed entries new contents, without looking at their other files."""

from collections.abc import Mapping

from fs_install._entry import Content, Entry, Layout
from fs_install._errors import InstallError
from fs_install._installed import FilesOnDisk
from fs_install._record.shape import DIGEST_BYTES
from fs_install._system.permissions import is_ours_alone


class Overlay:
    """`contents` are by path, for entries that have this `layout`."""

    def __init__(self, layout: Layout, contents: Mapping[str, Content]) -> None:
        paths = layout.files
        if missing := contents.keys() - paths:
            raise InstallError(min(missing), "is shared, but the entry has no such file")
        if links := contents.keys() & {paths[index] for index in layout.shape.links}:
            raise InstallError(min(links), "is shared, but is a link in the entry")
        self._contents = [(i, contents[p]) for i, p in enumerate(paths) if p in contents]

    def on(self, root: int, entry: Entry) -> Entry | None:
        """The same object if nothing differs, and None if its other files can't be taken over."""
        old = entry.digests
        new = {i: c for i, c in self._contents if not old.startswith(c.digest, i * DIGEST_BYTES)}
        if not new:
            return entry
        if len(new) > 1:  # One file is swapped alone, but more need a new folder for all files.
            others = (s for index, s in enumerate(entry.layout.shape.files) if index not in new)
            if not all(is_ours_alone(root, entry.name + suffix) for suffix in others):
                return None
        digests = bytearray(old)
        for index, content in new.items():
            digests[index * DIGEST_BYTES : (index + 1) * DIGEST_BYTES] = content.digest
        assert isinstance(entry.contents, FilesOnDisk)
        return Entry(entry.name, entry.layout, entry.contents.but(new), bytes(digests), entry.key)
