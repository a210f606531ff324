"""The caller's view of what a folder holds, while a transaction has it locked."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from fs_install._entry import Content, Entry, Layout, shared_layout
from fs_install._record.inventory import Inventory
from fs_install._record.shape import Shape, digest_at
from fs_install._record.version import Version


class Installed(Mapping[str, Entry]):
    """Every top-level entry by name, foreign ones too. Files are read only when they must be."""

    def __init__(self, folder: str, inventory: Inventory) -> None:
        self._folder, self._inventory = folder, inventory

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
        return Entry.from_path(f"{self._folder}/{name}")

    def _entry(self, name: str, version: Version, key: str) -> Entry:
        layout = _layout_of(version.shape)
        contents = _FilesOnDisk(self._folder, name, layout, version.digests)
        return Entry(name, layout, contents, version.digests, key)

    def __contains__(self, name: object) -> bool:
        return name in self._inventory.names

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._inventory.names))

    def __len__(self) -> int:
        return len(self._inventory.names)


@lru_cache(maxsize=256)
def _layout_of(shape: Shape) -> Layout:
    return shared_layout(shape.nodes)


class _FilesOnDisk(Sequence[Content]):
    """Most installed entries are never read, so their contents are described on demand."""

    __slots__ = ("_digests", "_folder", "_layout", "_name")

    def __init__(self, folder: str, name: str, layout: Layout, digests: bytes) -> None:
        self._folder, self._name, self._layout, self._digests = folder, name, layout, digests

    def __len__(self) -> int:
        return len(self._layout.files)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        path = f"{self._folder}/{self._name}/{self._layout.files[index]}".rstrip("/")
        return Content(digest_at(self._digests, index % len(self)), path)
