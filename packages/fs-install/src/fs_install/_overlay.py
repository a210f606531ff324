"""Giving some files of installed entries new contents, without looking at their other files."""

from collections.abc import Mapping
from operator import ne

from fs_install._entry import Content, Entry, Layout
from fs_install._errors import InstallError
from fs_install._installed import FilesOnDisk
from fs_install._record.shape import DIGEST_BYTES
from fs_install._system.permissions import is_ours_alone


class Overlay:
    """`contents` are by path, for entries that have this `layout`."""

    def __init__(self, layout: Layout, contents: Mapping[str, Content]) -> None:
        if missing := contents.keys() - layout.files:
            raise InstallError(min(missing), "is shared, but the entry has no such file")
        if links := contents.keys() & {layout.files[index] for index in layout.shape.links}:
            raise InstallError(min(links), "is shared, but is a link in the entry")
        self._layout = layout
        self._contents = {i: contents[p] for i, p in enumerate(layout.files) if p in contents}
        # With digests as one integer, laying these over an entry's takes just an AND and an OR.
        zeros, ones = bytes(DIGEST_BYTES), b"\xff" * DIGEST_BYTES
        self._to_keep = int.from_bytes(
            b"".join(zeros if p in contents else ones for p in layout.files)
        )
        new = (contents[path].digest if path in contents else zeros for path in layout.files)
        self._digests = int.from_bytes(b"".join(new))

    def on(self, entry: Entry) -> Entry:
        """The same object, if nothing differs."""
        old = int.from_bytes(entry.digests)
        if (new := old & self._to_keep | self._digests) == old:
            return entry
        assert isinstance(entry.contents, FilesOnDisk)
        contents, digests = entry.contents.but(self._contents), new.to_bytes(len(entry.digests))
        return Entry(entry.name, self._layout, contents, digests, entry.key)


def can_take_over(root: int, old: Entry, new: Entry) -> bool:
    """Whether `new` can be installed with no content for the files that it shares with `old`."""
    shape = old.layout.shape
    before, after = shape.digests.unpack(old.digests), shape.digests.unpack(new.digests)
    if sum(map(ne, before, after)) == 1:  # Only that file is swapped.
        return True
    same = (
        s for s, was, digest in zip(shape.index, before, after, strict=True) if was == digest != b""
    )
    return all(is_ours_alone(root, old.name + suffix) for suffix in same)
