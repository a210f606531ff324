"""The format of the record and the journal. No I/O.

Line 1 is `{"format": 1, "crc32": ...}`, and will start every later format too. Line 2 is a JSON
index. The rest is each entry's digests and then its stamps, as raw bytes.
"""

import json
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fs_install._disk.shape import Shape
from fs_install._disk.version import Version
from fs_install._errors import NewerRecordError

FORMAT = 1
_PIECES_PER_CHECKSUM = 512
Recorded = tuple[str, Version, str]
"""An entry's name, version and key."""


class Record(NamedTuple):
    versions: Sequence[Recorded] = ()
    key: str = ""
    """Stands for all that they were made from, together."""


def encode(versions: Iterable[Recorded], key_of_all: str, litter: tuple[str, ...]) -> list[bytes]:
    """The pieces of the file. Joined, they would be the largest thing in memory."""
    layouts: dict[Shape, int] = {}
    names, keys, layout_of, body = [], [], [], []
    for name, (shape, digests, stamps), key in versions:
        names.append(name)
        keys.append(key)
        layout_of.append(layouts.setdefault(shape, len(layouts)))
        body += [digests, stamps or shape.no_stamps]
    index = {
        "key": key_of_all,
        "litter": litter,
        "layouts": [shape.nodes for shape in layouts],
        "names": names,
        "keys": keys,
        "layout_of": layout_of,
    }
    rest, checksum = [json.dumps(index).encode(), b"\n", *body], 0
    for start in range(0, len(rest), _PIECES_PER_CHECKSUM):
        checksum = zlib.crc32(b"".join(rest[start : start + _PIECES_PER_CHECKSUM]), checksum)
    return [json.dumps({"format": FORMAT, "crc32": checksum}).encode(), b"\n", *rest]


def decode(data: bytes, litter: tuple[str, ...], path: str) -> Record:
    """What was encoded, or nothing if it is damaged: then no entry is known to be ours."""
    try:
        index_start = data.find(b"\n") + 1 or len(data)
        header = json.loads(data[:index_start])
        if header["format"] > FORMAT:
            reason = f"has format {header['format']}, and this version reads {FORMAT}; upgrade"
            raise NewerRecordError(path, reason)
        if header["crc32"] != zlib.crc32(memoryview(data)[index_start:]):
            return Record()
        return _record(data, index_start, litter)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Record()


def _record(data: bytes, index_start: int, litter: tuple[str, ...]) -> Record:
    end = data.index(b"\n", index_start) + 1
    index = json.loads(data[index_start:end])
    shapes = map(_checked_shape, index["layouts"])
    layouts = [(shape, shape.digests.size, shape.stamps.size) for shape in shapes]
    # A folder's stamp says that it holds nothing but our files and litter, as defined then.
    stamps_hold = tuple(index["litter"]) == litter
    versions = []
    for name, key, layout in zip(index["names"], index["keys"], index["layout_of"], strict=True):
        shape, digest_bytes, stamp_bytes = layouts[layout]
        start, middle = end, end + digest_bytes
        end = middle + stamp_bytes
        stamps = data[middle:end] if stamps_hold else b""
        versions.append((name, Version(shape, data[start:middle], stamps), key))
    if end != len(data):
        raise ValueError
    return Record(versions, index.get("key", ""))


def _checked_shape(stored: list[tuple[str, int]]) -> Shape:
    shape = Shape(tuple([(suffix, mode) for suffix, mode in stored]))
    if not shape.is_safe():
        raise ValueError
    return shape
