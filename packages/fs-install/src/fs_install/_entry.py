"""What a caller wants installed."""

import os
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import accumulate
from typing import Self, cast

import attrs

from fs_install._arguments import checked_mode, checked_text, wrong_content, wrong_type
from fs_install._errors import InstallError, failing_as_install_error
from fs_install._record.paths import STATE_FOLDER
from fs_install._record.shape import (
    DIGEST_BYTES,
    FILE,
    FOLDER,
    LINK,
    Nodes,
    Shape,
    digest_at,
    is_safe_name,
)
from fs_install._stage.scan import LARGEST_HELD_FILE, read_file
lazy from fs_install._stage.original import read

type StrPath = str | os.PathLike[str]


@attrs.frozen
class Content:
    """A file's bytes with their SHA-256, so that any number of entries share one hashing."""

    digest: bytes
    source: bytes | str = attrs.field(repr=False)
    """The bytes, or the path of a file that holds them."""
    size: int = attrs.field(default=0, eq=False)
    """For sharing out work; 0 if it is not known."""

    @classmethod
    def from_path(cls, path: StrPath, *, hold: int = LARGEST_HELD_FILE) -> Self:
        """Hash a file, and hold it in memory if it has at most `hold` bytes.

        A larger one is copied when it is needed. The install fails if it has changed by then.
        """
        try:
            size = os.stat(path).st_size
            digest, data = read_file(os.fspath(path), os.O_RDONLY, hold, size)
        except OSError as error:
            raise InstallError(os.fspath(path), error.strerror or "", error.errno) from error
        return (
            cls(digest, os.path.abspath(path), size)
            if data is None
            else cls(digest, data, len(data))
        )

    def read(self, most: int | None = None) -> bytes:
        if isinstance(self.source, bytes):
            return self.source[:most]
        with open(self.source, "rb") as file:
            return file.read(most)


def _shape_of(nodes: Shape | Collection[tuple[str, int]]) -> Shape:
    try:
        return nodes if isinstance(nodes, Shape) else Shape.of(nodes)
    except ValueError:
        paths = tuple([suffix[1:] for suffix, _ in cast(Nodes, nodes) if suffix])
        raise InstallError(str(paths), "must be plain relative paths, none inside a file") from None


@attrs.frozen
class Layout:
    """The paths and modes of an entry. Build one and share it when many entries are alike."""

    shape: Shape = attrs.field(converter=_shape_of, alias="nodes")

    @property
    def nodes(self) -> Nodes:
        return self.shape.nodes

    @property
    def files(self) -> tuple[str, ...]:
        """The path of each file and link, in the order of the contents. `""` is the entry."""
        return _file_paths(self.shape)

    @staticmethod
    def folder(paths: Iterable[tuple[str, int]]) -> Layout:
        """A folder of `(relative path, mode)`. A mode with `stat.S_IFDIR` marks a folder.

        One with `stat.S_IFLNK` marks a link, whose content is its target. The path `""` is
        the folder itself.
        """
        checked = []
        for item in paths:
            if not isinstance(item, tuple | list) or len(item) != 2:
                raise wrong_type("each path", "(path, mode)", item, 'write [("a.txt", 0o644)]')
            checked.append((checked_text("a path", item[0]), checked_mode(*item)))
        return folder_layout(checked)


def folder_layout(paths: Iterable[tuple[str, int]]) -> Layout:
    """`Layout.folder`, for paths and modes that are known to be of the right types."""
    nodes = {"": FOLDER | 0o777}
    for path, mode in paths:
        suffix = path and f"/{path}"
        if (parent := suffix.rpartition("/")[0]) not in nodes:
            for above in accumulate([f"/{name}" for name in parent.split("/")[1:]]):
                nodes.setdefault(above, FOLDER | 0o777)
        kind = FOLDER if stat.S_ISDIR(mode) else FILE
        if suffix in nodes and (kind | nodes[suffix]) & FILE:
            raise InstallError(path, "is given twice, or as both a file and a folder")
        nodes[suffix] = LINK if stat.S_ISLNK(mode) else kind | mode & 0o777
    return Layout(nodes.items())


@lru_cache(maxsize=8)
def _file_paths(shape: Shape) -> tuple[str, ...]:
    return tuple([suffix[1:] for suffix in shape.files])


@lru_cache
def lone_file(mode: int) -> Layout:
    return Layout([("", FILE | mode & 0o777)])


@attrs.frozen
class Entry:
    """One top-level file, link or folder. Make one with its class methods."""

    name: str
    layout: Layout
    contents: Sequence[bytes | Content] = attrs.field(repr=False, eq=False)
    digests: bytes = attrs.field(repr=False)
    """The raw SHA-256 of each file, joined."""
    key: str = attrs.field(default="", eq=False)
    """Stands for all that the entry was made from. See `Installed.made_from`."""

    @classmethod
    def from_layout(
        cls, name: str, layout: Layout, contents: Sequence[bytes | Content], key: str = ""
    ) -> Self:
        """An entry with one of `contents` for each of `layout.files`."""
        if not isinstance(layout, Layout):
            raise wrong_type("a layout", "a Layout", layout, "make one with Layout.folder")
        if isinstance(contents, str | bytes | dict) or not hasattr(contents, "__len__"):
            raise wrong_type("contents", "a list", contents, "give one for each of layout.files")
        if len(contents) * DIGEST_BYTES != layout.shape.digests.size:
            raise InstallError(name, "needs one content for each file of its layout")
        held = tuple(contents)
        digests = [sha256(c).digest() if isinstance(c, bytes) else _digest(name, c) for c in held]
        entry = cls(checked_name(name), layout, held, b"".join(digests), checked_text("a key", key))
        for index in layout.shape.links:
            (target,) = sources_of([held[index]])
            if not isinstance(target, bytes) or not target or b"\0" in target:
                path = f"{name}{layout.shape.files[index]}"
                raise InstallError(path, "is a link, so its content must be the path that it names")
        return entry

    @classmethod
    def file(cls, name: str, content: bytes | Content, *, mode: int = 0o644, key: str = "") -> Self:
        return cls.from_layout(name, lone_file(checked_mode(name, mode)), [content], key)

    @classmethod
    def link(cls, name: str, target: StrPath, *, key: str = "") -> Self:
        """A symbolic link. `target` is written as it is, and need not exist."""
        return cls.from_layout(name, Layout([("", LINK)]), [_target(target)], key)

    @classmethod
    def folder(
        cls,
        name: str,
        files: Mapping[str, bytes | Content],
        *,
        modes: Mapping[str, int] | None = None,
        links: Mapping[str, StrPath] | None = None,
        key: str = "",
    ) -> Self:
        """A folder of `files` by relative path. A file that `modes` doesn't name gets 644.

        `modes` may name files and the folders above them. `"."` is the entry itself. `links` has
        the target of each symbolic link.
        """
        modes, links = modes or {}, links or {}
        for what, given in (("files", files), ("modes", modes), ("links", links)):
            if not isinstance(given, Mapping):
                raise wrong_type(f"the {what} of {name!r}", "a dict", given, "key them by path")
            for path in given:
                checked_text(f"a path in {name!r}", path)
        modes = {path: checked_mode(path, mode) & 0o777 for path, mode in modes.items()}
        paths = [(path, modes.get(path, 0o644)) for path in files]
        paths += [(path, LINK) for path in links]
        for path in sorted(modes.keys() - files.keys()):
            folder = "" if path == "." else path.rstrip("/")
            if folder and not any(file.startswith(f"{folder}/") for file in (*files, *links)):
                raise InstallError(f"{name}/{path}", "has a mode, but is no file or folder here")
            paths.append((folder, FOLDER | modes[path]))
        contents = [*files.values(), *map(_target, links.values())]
        return cls.from_layout(name, Layout.folder(paths), contents, key)

    @classmethod
    def from_path(cls, path: StrPath, name: str | None = None) -> Entry:
        """A copy of the file or folder that `path` leads to. Links inside it stay links."""
        top = os.path.abspath(path)
        name = os.path.basename(top) if name is None else name
        with failing_as_install_error(top):
            real = os.path.realpath(top, strict=True) if os.path.islink(top) else top
        return copy_of(real, name)

    def digest_of(self, index: int) -> bytes:
        """The SHA-256 of the file at `index` in `layout.files`."""
        return digest_at(self.digests, index)

    def read(self, path: str = "") -> bytes:
        """The bytes of one of `layout.files`. Those of a link are its target."""
        content = self.contents[self.layout.files.index(path)]
        return content if isinstance(content, bytes) else content.read()


def sources_of(contents: Iterable[bytes | Content]) -> list[bytes | str]:
    """For each, its bytes or the path that they are copied from."""
    return [c if isinstance(c, bytes) else c.source for c in contents]


def checked_name(name: str) -> str:
    if not is_safe_name(checked_text("a name", name)) or name.lower() == STATE_FOLDER:
        raise InstallError(name, "can't be the name of an entry")
    return name


def checked_entry(entry: Entry) -> Entry:
    if not isinstance(entry, Entry):
        fix = "make one with Entry.file, Entry.folder or Entry.from_path"
        raise wrong_type("an entry", "an Entry", entry, fix)
    checked_name(entry.name)
    return entry


def checked_entries(entries: Iterable[Entry]) -> Iterable[Entry]:
    if isinstance(entries, Entry) or entries is None:
        raise wrong_type("entries", "an iterable", entries, "give a list of them")
    return entries


def copy_of(path: str, name: str) -> Entry:
    """Follows no link, not even `path` itself."""
    with failing_as_install_error(path):
        nodes, _, contents = read(path, {})
    return Entry.from_layout(name, Layout(nodes), [Content(*c) for c in contents])


def _digest(name: str, content: Content) -> bytes:
    if not isinstance(content, Content):
        raise wrong_content(f"a content of {name!r}", "bytes or a Content", content)
    return content.digest


def _target(target: StrPath) -> bytes:
    if not isinstance(target, str | bytes | os.PathLike):
        raise wrong_type("a link's target", "a str or a Path", target)
    return os.fsencode(target)
