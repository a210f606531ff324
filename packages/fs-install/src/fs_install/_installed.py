"""The caller's view of what a folder holds, while a transaction has it locked."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from fs_install._entry import Content, Entry, Layout, copy_of
from fs_install._errors import InstallError, failing_as_install_error
from fs_install._record.inventory import Inventory
from fs_install._record.shape import LINK, digest_at
from fs_install._record.version import Version


class Installed(Mapping[str, Entry]):
    """Every top-level entry by name, foreign ones too. Files are read only when they must be."""

    def __init__(self, folder: str, inventory: Inventory) -> None:
        self._folder, self._inventory = folder, inventory
        self.key_by_name: Mapping[str, str] = MappingProxyType(inventory.record.keys)
        """The key that each entry was installed with, whether it was touched since or not."""
        self.key_of_all = inventory.record.key_of_all
        """The key of the last commit."""

    def made_from(self, name: str, key: str) -> Entry | None:
        """The entry `name`, if it was installed with this `key` and has not been touched since.

        Wanting it again saves making it anew. That is only right if an equal key always means an
        equal entry, so the key must cover every input, the code that makes the entry included.
        """
        inventory = self._inventory
        version = key and inventory.record.keys.get(name) == key and inventory.as_recorded(name)
        return self._entry(name, version, key) if version else None

    def foreign(self) -> set[str]:
        """The names that no install is known to have written."""
        inventory = self._inventory
        return inventory.names - inventory.recorded.keys() - inventory.journal.keys()

    def __getitem__(self, name: str) -> Entry:
        if name not in self:
            raise KeyError(name)
        if version := self._inventory.as_recorded(name):
            return self._entry(name, version, "")
        entry = copy_of(path := f"{self._folder}/{name}", name)
        # A caller that installs no links would take a planted one's target for a file's bytes.
        ours = {node for owned in self._inventory.owned(name) for node in owned.shape.nodes}
        for suffix, mode in entry.layout.nodes:
            if mode == LINK and (suffix, mode) not in ours:
                raise InstallError(path + suffix, "is a link that no install wrote")
        return entry

    def _entry(self, name: str, version: Version, key: str) -> Entry:
        layout = _layout_of(version.shape)
        contents = FilesOnDisk(f"{self._folder}/{name}", layout, version.digests)
        return Entry(name, layout, contents, version.digests, key)

    def __contains__(self, name: object) -> bool:
        return name in self._inventory.names

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._inventory.names))

    def __len__(self) -> int:
        return len(self._inventory.names)


_layout_of = lru_cache(maxsize=32)(Layout)


class FilesOnDisk(Sequence[Content]):
    """Most installed entries are never read, so their contents are described on demand."""

    __slots__ = ("_digests", "_layout", "_others", "_path")

    def __init__(
        self, path: str, layout: Layout, digests: bytes, others: Mapping[int, Content] | None = None
    ) -> None:
        self._path, self._layout, self._digests, self._others = path, layout, digests, others or {}

    def but(self, others: Mapping[int, Content]) -> FilesOnDisk:
        """With `others` in place of the files at those indexes."""
        return FilesOnDisk(self._path, self._layout, self._digests, others)

    def sources(self) -> tuple[list[bytes | str], int]:
        """As `sources_of` gives them, and the size of those that are not on disk yet."""
        sources: list[bytes | str] = [self._path + suffix for suffix in self._layout.shape.files]
        size = 0
        for index, content in self._others.items():
            sources[index] = content.source
            size += content.size
        return sources, size

    def __len__(self) -> int:
        return len(self._layout.files)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        path, index = self._path + self._layout.shape.files[index], index % len(self)
        if index in self._layout.shape.links:
            with failing_as_install_error(path):
                return Content(digest_at(self._digests, index), os.fsencode(os.readlink(path)))
        return self._others.get(index) or Content(digest_at(self._digests, index), path)
