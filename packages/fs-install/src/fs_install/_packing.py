"""Turning lists of files into entries, with no layout built and no content hashed twice."""

import stat
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from fs_install._arguments import checked_mode, checked_text, wrong_content, wrong_type
from fs_install._entry import Content, Entry, Layout, folder_layout, lone_file
from fs_install._errors import failing_as_install_error
from fs_install._record.shape import Shape
from fs_install._record.stamps import signature
lazy from fs_install._overlay import Overlay

type File = tuple[str, int, bytes | Path | None]
"""A path in the entry, its permission bits, and its bytes, a file to copy, or None for a folder."""
_FILES_EXAMPLE = 'write [("a.txt", 0o644, b"text")]'
_SMALL_BYTES = 4_096
_LARGE_BYTES = 1 << 18
_MOST_FILES_HELD = 1_000
_MOST_REMEMBERED = 32


class Packer:
    def __init__(self, umask: int) -> None:
        self._umask = umask
        self._in_keys: dict[Path, Content] = {}
        self._large: dict[tuple[Path, object], Content] = {}
        """Files that are slow to hash again, each with the signature that it had before."""
        # The rest is remembered from one entry to the next only, or all of it would stay in memory.
        self._in_this_entry: dict[int | Path, Content] = {}
        self._in_last_entry: dict[int | Path, Content] = {}
        self._overlays: dict[tuple[Shape, int], tuple[Overlay, tuple[File, ...]]] = {}
        """By a shape and the `id` of some files, which it keeps alive."""

    def entry(self, name: str, files: Sequence[File], key: str) -> Entry:
        self._in_last_entry, self._in_this_entry = self._in_this_entry, {}
        if not isinstance(files, (list, Sequence)):  # A list is quicker to tell.
            raise wrong_type(f"the files of {name!r}", "a list", files, _FILES_EXAMPLE)
        try:
            paths = tuple([(path, mode, source is None) for path, mode, source in files])
        except TypeError, ValueError:
            message = f"each file of {name!r} must be (path, mode, content); {_FILES_EXAMPLE}"
            raise TypeError(message) from None
        layout = _layout(paths, self._umask)
        # Small bytes are hashed in less time than it takes to look them up.
        contents = [
            source if type(source) is bytes and len(source) < _SMALL_BYTES else self.content(source)
            for _, _, source in files
            if source is not None
        ]
        return Entry.from_layout(name, layout, contents, key)

    def overlay(self, layout: Layout, files: tuple[File, ...]) -> Overlay:
        overlay = self._overlays.get((layout.shape, id(files)))
        if overlay is None:
            if len(self._overlays) == _MOST_REMEMBERED:
                self._overlays.clear()
            contents = {
                path: self.content(c, is_in_key=True) for path, _, c in files if c is not None
            }
            overlay = Overlay(layout, contents), files
            self._overlays[layout.shape, id(files)] = overlay
        return overlay[0]

    def content(self, source: bytes | Path, *, is_in_key: bool = False) -> Content:
        if not isinstance(source, bytes | Path):
            raise wrong_content("a content", "bytes or a Path", source)
        # While a `Content` is remembered it keeps its bytes alive, so no others can have their id.
        identity = id(source) if isinstance(source, bytes) else source
        content = self._in_this_entry.get(identity) or self._in_last_entry.get(identity)
        if isinstance(source, bytes):
            content = content or Content(sha256(source).digest(), source, len(source))
        else:
            content = self._in_keys.get(source) or content or self._read(source)
            if is_in_key:
                self._in_keys[source] = content
        self._in_this_entry[identity] = content
        return content

    def _read(self, path: Path) -> Content:
        with failing_as_install_error(str(path)):
            status = path.stat()
        if status.st_size < _LARGE_BYTES:
            has_room = len(self._in_this_entry) < _MOST_FILES_HELD
            return Content.from_path(path, hold=_SMALL_BYTES * has_room)
        if (version := (path, signature(status))) not in self._large:
            self._large[version] = Content.from_path(path, hold=0)
        return self._large[version]


@lru_cache(maxsize=_MOST_REMEMBERED)
def _layout(paths: tuple[tuple[str, int, bool], ...], umask: int) -> Layout:
    for path, mode, _ in paths:
        if type(path) is not str or type(mode) is not int:
            checked_mode(checked_text("a path", path), mode)
    match paths:
        case (("", mode, False),):
            return lone_file(mode)
    nodes = [(path, mode & 0o777 | stat.S_IFDIR * is_folder) for path, mode, is_folder in paths]
    return Layout(folder_layout(nodes).shape.masked(umask))
