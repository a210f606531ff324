"""What a caller wants installed."""

import io
import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Self

import attrs

from fs_install._errors import InstallError, failing_as_install_error
from fs_install._record.paths import STATE_FOLDER
from fs_install._record.shape import FILE, FOLDER, Nodes, Shape, digest_at, is_safe_name

StrPath = str | os.PathLike[str]
_LARGEST_HELD_FILE = 1 << 20
_MOST_HELD_PER_ENTRY = 32 << 20


@attrs.frozen
class Content:
    """A file's bytes with their SHA-256, so that any number of entries share one hashing."""

    digest: bytes
    source: bytes | str = attrs.field(repr=False)
    """The bytes, or the path of a file that holds them."""
    size: int = attrs.field(default=0, eq=False)
    """For sharing out work; 0 if it is not known."""

    @classmethod
    def from_path(cls, path: StrPath, *, hold: int = _LARGEST_HELD_FILE) -> Self:
        """Hash a file, and hold it in memory if it has at most `hold` bytes.

        A larger one is copied when it is needed. The install fails if it has changed by then.
        """
        try:
            with io.FileIO(path) as file:
                if (size := os.fstat(file.fileno()).st_size) > hold:
                    return cls(file_digest(file, "sha256").digest(), os.path.abspath(path), size)
                data = file.readall()
        except OSError as error:
            raise InstallError(os.fspath(path), error.strerror or "", error.errno) from error
        return cls(sha256(data).digest(), data, len(data))

    def read(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else Path(self.source).read_bytes()


@attrs.frozen(cache_hash=True)
class Layout:
    """The paths and modes of an entry. Build one and share it when many entries are alike."""

    nodes: Nodes
    shape: Shape = attrs.field(init=False, eq=False, repr=False)
    files: tuple[str, ...] = attrs.field(init=False, eq=False)
    """Each file's path in the entry, in the order that contents are given. `""` is the entry."""

    @shape.default
    def _shape_of_nodes(self) -> Shape:
        return Shape(self.nodes)

    @files.default
    def _file_paths(self) -> tuple[str, ...]:
        return tuple([suffix[1:] for suffix in self.shape.files])

    def __attrs_post_init__(self) -> None:
        if not self.shape.is_safe():
            raise InstallError(str(self.files), "must be plain relative paths, none inside a file")

    @staticmethod
    def folder(paths: Iterable[tuple[str, int]]) -> "Layout":
        """A folder of `(relative path, mode)`. A mode with `stat.S_IFDIR` marks a folder.

        The path `""` is the folder itself.
        """
        nodes = {"": FOLDER | 0o777}
        for path, mode in paths:
            parent = ""
            for part in path.split("/")[:-1]:
                parent += f"/{part}"
                nodes.setdefault(parent, FOLDER | 0o777)
            kind = FOLDER if stat.S_ISDIR(mode) else FILE
            suffix = path and f"/{path}"
            if suffix in nodes and (kind | nodes[suffix]) & FILE:
                raise InstallError(path, "is given twice, or as both a file and a folder")
            nodes[suffix] = kind | mode & 0o777
        return shared_layout(tuple(nodes.items()))


shared_layout = lru_cache(maxsize=256)(Layout)


def lone_file(mode: int) -> Layout:
    return shared_layout((("", FILE | mode & 0o777),))


@lru_cache(maxsize=256)
def masked(layout: Layout, mask: int) -> Layout:
    """`layout` as it is installed: folders follow the umask, and their owner can write to them."""
    nodes = [(s, m if m & FILE else m & ~mask | stat.S_IRWXU) for s, m in layout.nodes]
    return shared_layout(tuple(nodes))


@attrs.frozen
class Entry:
    """One top-level file or folder. Make one with its class methods."""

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
        if len(contents) != len(layout.files):
            raise InstallError(name, "needs one content for each file of its layout")
        digests = [sha256(c).digest() if isinstance(c, bytes) else c.digest for c in contents]
        return cls(checked_name(name), layout, tuple(contents), b"".join(digests), key)

    @classmethod
    def file(cls, name: str, content: bytes | Content, *, mode: int = 0o644, key: str = "") -> Self:
        return cls.from_layout(name, lone_file(mode), [content], key)

    @classmethod
    def folder(
        cls,
        name: str,
        files: Mapping[str, bytes | Content],
        *,
        modes: Mapping[str, int] | None = None,
        key: str = "",
    ) -> Self:
        """A folder of `files` by relative path. A file that `modes` doesn't name gets 644.

        `modes` may name files and the folders above them. `"."` is the entry itself.
        """
        modes = modes or {}
        paths = [(path, modes.get(path, 0o644) & 0o777) for path in files]
        for path in sorted(modes.keys() - files.keys()):
            folder = "" if path == "." else path.rstrip("/")
            if folder and not any(file.startswith(f"{folder}/") for file in files):
                raise InstallError(f"{name}/{path}", "has a mode, but is no file or folder here")
            paths.append((folder, FOLDER | modes[path] & 0o777))
        return cls.from_layout(name, Layout.folder(paths), list(files.values()), key)

    @classmethod
    def from_path(cls, path: StrPath, name: str | None = None) -> Self:
        """A copy of an existing file or folder. Links and special files inside it are refused."""
        top = os.path.abspath(path)
        nodes, contents, room = [], [], _MOST_HELD_PER_ENTRY
        with failing_as_install_error(top):
            for suffix, mode in _walk(top, "", os.stat(top).st_mode):
                nodes.append((suffix, stat.S_IFMT(mode) | mode & 0o777))
                if stat.S_ISREG(mode):
                    content = Content.from_path(top + suffix, hold=min(room, _LARGEST_HELD_FILE))
                    room -= content.size if isinstance(content.source, bytes) else 0
                    contents.append(content)
        return cls.from_layout(
            os.path.basename(top) if name is None else name, shared_layout(tuple(nodes)), contents
        )

    def digest_of(self, index: int) -> bytes:
        """The SHA-256 of the file at `index` in `layout.files`."""
        return digest_at(self.digests, index)

    def read(self, path: str = "") -> bytes:
        """The bytes of one of `layout.files`."""
        content = self.contents[self.layout.files.index(path)]
        return content if isinstance(content, bytes) else content.read()


def sources_of(contents: Iterable[bytes | Content]) -> list[bytes | str]:
    """For each, its bytes or the path that they are copied from."""
    return [c if isinstance(c, bytes) else c.source for c in contents]


def checked_name(name: str) -> str:
    if not is_safe_name(name) or name.lower() == STATE_FOLDER:
        raise InstallError(name, "can't be the name of an entry")
    return name


def _walk(top: str, suffix: str, mode: int) -> Iterator[tuple[str, int]]:
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
        raise InstallError(top + suffix, "is a link or a special file; an entry holds neither")
    yield suffix, mode
    if stat.S_ISDIR(mode):
        for name in sorted(os.listdir(top + suffix)):
            yield from _walk(top, f"{suffix}/{name}", os.lstat(f"{top}{suffix}/{name}").st_mode)
