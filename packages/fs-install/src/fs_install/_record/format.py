"""The format of the record and the journal. No I/O.

Line 1 is `{"format": 2, "crc32": ...}`, and will start every later format too. Line 2 is a JSON
index. The rest is each entry's digests and then its stamps, as raw bytes.
"""

import json
import os
import struct
import sys
import zlib
from collections.abc import Mapping, Sequence

import attrs

from fs_install._errors import NewerRecordError
from fs_install._record.litter import Litter
from fs_install._record.shape import Outline, Shape, checked_shape, outline_of, outlined
from fs_install._record.version import Version

FORMAT = 2
_PIECES_PER_CHECKSUM = 512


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


def encode(record: Record, settings: Settings) -> list[bytes]:
    """The pieces of the file. Joined, they would be the largest thing in memory."""
    layouts: dict[Shape, int] = {}
    names, layout_of, body = [], [], []
    for name, (shape, digests, stamps) in record.versions:
        names.append(name)
        layout_of.append(layouts.setdefault(shape, len(layouts)))
        body += [digests, stamps or bytes(shape.stamps.size)]
    outlines: dict[Outline, int] = {}
    outline_of_layout = [outlines.setdefault(outline, len(outlines)) for outline, _ in layouts]
    index = {
        "key": record.key_of_all,
        "litter": settings.litter,
        "umask": settings.umask,
        "outlines": [(known.parents, known.modes) for known in map(outlined, outlines)],
        "layouts": to_stored([shape.names for shape in layouts]),
        "outline_of": outline_of_layout,
        "names": to_stored(names),
        "keys": [record.keys.get(name, "") for name in names],
        "owners": record.owners,
        "layout_of": layout_of,
    }
    rest, checksum = [json.dumps(index).encode(), b"\n", *body], 0
    for start in range(0, len(rest), _PIECES_PER_CHECKSUM):
        checksum = zlib.crc32(b"".join(rest[start : start + _PIECES_PER_CHECKSUM]), checksum)
    return [json.dumps({"format": FORMAT, "crc32": checksum}).encode(), b"\n", *rest]


def decode(data: bytes, settings: Settings, path: str) -> Record:
    """What was encoded, or nothing if it is damaged: then no entry is known to be ours."""
    try:
        index_start = data.find(b"\n") + 1 or len(data)
        header = json.loads(data[:index_start])
        if header["format"] > FORMAT:
            reason = f"has format {header['format']}, and this version reads {FORMAT}; upgrade"
            raise NewerRecordError(path, reason)
        if header["crc32"] != zlib.crc32(memoryview(data)[index_start:]):
            return Record()
        return _record(data, index_start, settings, header["format"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error):
        return Record()


def _record(data: bytes, index_start: int, settings: Settings, version: int) -> Record:
    end = data.index(b"\n", index_start) + 1
    index = json.loads(data[index_start:end])
    if version == 1:
        # It had no owners, and its stamps and keys say nothing about the modes of folders.
        index |= {"owners": [""] * len(index["names"]), "litter": None, "umask": None}
        # It has whole paths, and has them as the locale decoded them.
        names, shapes = index["names"], list(map(Shape.of, index["layouts"]))
    else:
        names = from_stored(index["names"])
        outlines = [outline_of(*map(tuple, both)) for both in index["outlines"]]
        stored = zip(index["outline_of"], from_stored(index["layouts"]), strict=True)
        shapes = [checked_shape(outlines[number], inside) for number, inside in stored]
    stamps_hold = index["litter"] == list(map(list, settings.litter))
    keys_hold = index["umask"] == settings.umask
    layouts = [(shape, shape.digests.size, shape.stamps.size) for shape in shapes]
    versions = []
    for name, layout in zip(names, index["layout_of"], strict=True):
        shape, digest_bytes, stamp_bytes = layouts[layout]
        start, middle = end, end + digest_bytes
        end = middle + stamp_bytes
        stamps = data[middle:end] if stamps_hold else b""
        versions.append((name, Version(shape, data[start:middle], stamps)))
    if end != len(data) or len(owners := index["owners"]) != len(names):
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
