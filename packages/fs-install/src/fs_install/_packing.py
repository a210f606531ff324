"""Turning lists of files into entries, with no layout built and no content hashed twice."""

import stat
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from fs_install._entry import Content, Entry, Layout, lone_file, masked

File = tuple[str, int, bytes | Path | None]
"""A path in the entry, its permission bits, and its bytes, a file to copy, or None for a folder."""
_SMALL_BYTES = 4_096


class Packer:
    def __init__(self, umask: int) -> None:
        self._umask = umask
        self._on_disk: dict[Path, Content] = {}
        # What is in memory is remembered from one entry to the next only, or all of it would stay.
        self._in_memory: dict[int | Path, Content] = {}
        self._in_last_entry: dict[int | Path, Content] = {}

    def entry(self, name: str, files: Sequence[File], key: str) -> Entry:
        self._in_last_entry, self._in_memory = self._in_memory, {}
        # Small bytes are hashed in less time than it takes to look them up.
        contents = [
            source if type(source) is bytes and len(source) < _SMALL_BYTES else self.content(source)
            for _, _, source in files
            if source is not None
        ]
        paths = tuple([(path, mode, source is None) for path, mode, source in files])
        return Entry.from_layout(name, _layout(paths, self._umask), contents, key)

    def content(self, source: bytes | Path) -> Content:
        # While a `Content` is remembered it keeps its bytes alive, so no others can have their id.
        identity = id(source) if isinstance(source, bytes) else source
        content = self._in_memory.get(identity) or self._in_last_entry.get(identity)
        if isinstance(source, bytes):
            content = content or Content(sha256(source).digest(), source, len(source))
        else:
            content = content or self._on_disk.get(source)
            content = content or Content.from_path(source, hold=_SMALL_BYTES)
            if isinstance(content.source, str):
                self._on_disk[source] = content
        self._in_memory[identity] = content
        return content


@lru_cache(maxsize=256)
def _layout(paths: tuple[tuple[str, int, bool], ...], umask: int) -> Layout:
    match paths:
        case (("", mode, False),):
            return lone_file(mode)
    nodes = [(path, mode & 0o777 | stat.S_IFDIR * is_folder) for path, mode, is_folder in paths]
    return masked(Layout.folder(nodes), umask)
