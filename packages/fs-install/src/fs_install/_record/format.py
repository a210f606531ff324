"""The format of the record and the journal.

Line 1 is `{"format": 2, "crc32": ...}`, and will start every later format too. Line 2 is a JSON
index. The rest is each entry's digests and then its stamps, as raw bytes.
"""

import json
import os
import struct
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import BinaryIO

import attrs

from fs_install._errors import NewerRecordError
from fs_install._record.litter import Litter
from fs_install._record.shape import Outline, Shape, checked_shape, outline_of, outlined
from fs_install._record.version import Version
lazy from fs_install._record.format_1 import names_and_shapes

FORMAT = 2
_CHUNK_BYTES = 1 << 20
_ITEMS_PER_PIECE = 512


@attrs.frozen
class Record:
    versions: Sequence[tuple[str, Version]] = ()
    """Each with its entry's name. A journal may have several for one name."""
    owners: Sequence[str] = ()
    """The tool that installed each of `versions`."""
    keys: Mapping[str, str] = attrs.Factory(dict)
    key_of_all: str = ""
    format: int = FORMAT


@attrs.frozen
class Settings:
    """What stamps and keys take for granted. They are void under other settings."""

    litter: Litter
    """A folder's stamp says that it holds nothing but our files and litter."""
    umask: int
    """A key stands for an entry's modes too."""


def encode(record: Record, settings: Settings, file: BinaryIO) -> None:
    """Piece by piece, since the whole would be the largest thing in memory."""
    checksum = 0
    file.write(_header(checksum))
    for piece in chain(_json_pieces(_index(record, settings)), _body(record.versions)):
        checksum = zlib.crc32(piece, checksum)
        file.write(piece)
    file.seek(0)
    file.write(_header(checksum))


def _header(checksum: int) -> bytes:
    """Of one length for any checksum."""
    return b'{"format": %d, "crc32": %10d}\n' % (FORMAT, checksum)


def _index(record: Record, settings: Settings) -> dict[str, object]:
    names = [name for name, _ in record.versions]
    layouts: dict[Shape, int] = {}
    layout_of = [layouts.setdefault(shape, len(layouts)) for _, (shape, _, _) in record.versions]
    outlines: dict[Outline, int] = {}
    outline_of_layout = [outlines.setdefault(outline, len(outlines)) for outline, _ in layouts]
    return {
        "key": record.key_of_all,
        "litter": settings.litter,
        "umask": settings.umask,
        "outlines": [(known.parents, known.modes) for known in map(outlined, outlines)],
        "layouts": to_stored([shape.names for shape in layouts]),
        "outline_of": outline_of_layout,
        "names": to_stored(names),
        "keys": [record.keys.get(name, "") for name in names],
        "owners": list(record.owners),
        "layout_of": layout_of,
    }


def _json_pieces(index: Mapping[str, object]) -> Iterator[bytes]:
    for number, (name, value) in enumerate(index.items()):
        yield f'{", " if number else "{"}"{name}": '.encode()
        if not isinstance(value, list):
            yield json.dumps(value).encode()
            continue
        yield b"["
        for start in range(0, len(value), _ITEMS_PER_PIECE):
            items = json.dumps(value[start : start + _ITEMS_PER_PIECE])[1:-1]
            yield f"{', ' if start else ''}{items}".encode()
        yield b"]"
    yield b"}\n"


def _body(versions: Sequence[tuple[str, Version]]) -> Iterator[bytes]:
    for start in range(0, len(versions), _ITEMS_PER_PIECE):
        pieces = []
        for _, (shape, digests, stamps) in versions[start : start + _ITEMS_PER_PIECE]:
            pieces += [digests, stamps or bytes(shape.stamps.size)]
        yield b"".join(pieces)


def decode(file: BinaryIO, settings: Settings, path: str) -> Record:
    """What was encoded, or nothing if it is damaged: then no entry is known to be ours."""
    try:
        header = json.loads(file.readline())
        if header["format"] > FORMAT:
            reason = f"has format {header['format']}, and this version reads {FORMAT}; upgrade"
            raise NewerRecordError(path, reason)
        start, checksum = file.tell(), 0
        while chunk := file.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
        size = file.tell()
        file.seek(start)
        if header["crc32"] != checksum:
            return Record()
        return _record(file, size, settings, header["format"], path)
    except ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error:
        return Record()


def _record(file: BinaryIO, size: int, settings: Settings, version: int, path: str) -> Record:
    index = json.loads(file.readline())
    if version == 1:
        # It had no owners, and its stamps and keys say nothing about the modes of folders.
        index |= {"owners": [""] * len(index["names"]), "litter": None, "umask": None}
        names, shapes = names_and_shapes(index, os.path.dirname(os.path.dirname(path)))
    else:
        names = from_stored(index["names"])
        outlines = [outline_of(*map(tuple, both)) for both in index["outlines"]]
        stored = zip(index["outline_of"], from_stored(index["layouts"]), strict=True)
        shapes = [checked_shape(outlines[number], inside) for number, inside in stored]
    owners = list(map(sys.intern, index.pop("owners")))
    stamps_hold = index["litter"] == list(map(list, settings.litter))
    keys_hold = index["umask"] == settings.umask
    sizes = {shape.outline: (shape.digests.size, shape.stamps.size) for shape in shapes}
    versions, end, read = [], file.tell(), file.read
    for name, layout in zip(names, index["layout_of"], strict=True):
        digest_bytes, stamp_bytes = sizes[(shape := shapes[layout]).outline]
        digests, stamps = read(digest_bytes), read(stamp_bytes)
        versions.append((name, Version(shape, digests, stamps if stamps_hold else b"")))
        end += digest_bytes + stamp_bytes
    if end != size or len(owners) != len(names):
        raise ValueError
    keys = dict(zip(names, index["keys"], strict=True)) if keys_hold else {}
    return Record(versions, owners, keys, index["key"] if keys_hold else "", version)


def to_stored(paths: list[str]) -> list[str]:
    """Each path's bytes read as UTF-8, so that what is stored means the same in every locale."""
    if sys.getfilesystemencoding() == "utf-8":
        return paths
    return [os.fsencode(path).decode(errors="surrogateescape") for path in paths]


def from_stored(paths: list[str]) -> list[str]:
    if sys.getfilesystemencoding() == "utf-8":
        return paths
    return [os.fsdecode(path.encode(errors="surrogateescape")) for path in paths]
