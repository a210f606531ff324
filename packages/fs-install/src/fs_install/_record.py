"""The format of the record and the journal. No I/O.

Line 1 is `{"format": 1, "crc32": ...}`, and will start every later format too. Line 2 is a JSON
index. The rest is each entry's digests and then its stamps, as raw bytes.
"""

import json
import zlib
from collections.abc import Iterable

from fs_install._disk.version import (
    DIGEST_BYTES,
    FILE,
    STAMP_BYTES,
    Nodes,
    Version,
    is_safe_tree,
)
from fs_install._errors import NewerRecordError

FORMAT = 1
Recorded = tuple[str, Version, str]
"""An entry's name, version and key."""


def encode(versions: Iterable[Recorded], litter: tuple[str, ...]) -> bytes:
    layouts: dict[Nodes, int] = {}
    names, keys, layout_of, body = [], [], [], []
    for name, (nodes, digests, stamps), key in versions:
        names.append(name)
        keys.append(key)
        layout_of.append(layouts.setdefault(nodes, len(layouts)))
        body += [digests, stamps or bytes(STAMP_BYTES * len(nodes))]
    index = {
        "litter": litter,
        "layouts": list(layouts),
        "names": names,
        "keys": keys,
        "layout_of": layout_of,
    }
    rest = b"".join([json.dumps(index).encode(), b"\n", *body])
    return json.dumps({"format": FORMAT, "crc32": zlib.crc32(rest)}).encode() + b"\n" + rest


def decode(data: bytes, litter: tuple[str, ...], path: str) -> list[Recorded]:
    """What was encoded, or nothing if it is damaged: then no entry is known to be ours."""
    try:
        index_start = data.find(b"\n") + 1 or len(data)
        header = json.loads(data[:index_start])
        if header["format"] > FORMAT:
            reason = f"has format {header['format']}, and this version reads {FORMAT}; upgrade"
            raise NewerRecordError(path, reason)
        if header["crc32"] != zlib.crc32(memoryview(data)[index_start:]):
            return []
        return _versions(data, index_start, litter)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _versions(data: bytes, index_start: int, litter: tuple[str, ...]) -> list[Recorded]:
    end = data.index(b"\n", index_start) + 1
    index = json.loads(data[index_start:end])
    layouts = [
        (nodes, DIGEST_BYTES * sum(1 for _, mode in nodes if mode & FILE), STAMP_BYTES * len(nodes))
        for nodes in map(_checked_nodes, index["layouts"])
    ]
    # A folder's stamp says that it holds nothing but our files and litter, as defined then.
    stamps_hold = tuple(index["litter"]) == litter
    versions = []
    for name, key, layout in zip(index["names"], index["keys"], index["layout_of"], strict=True):
        nodes, digest_bytes, stamp_bytes = layouts[layout]
        start, middle = end, end + digest_bytes
        end = middle + stamp_bytes
        stamps = data[middle:end] if stamps_hold else b""
        versions.append((name, Version(nodes, data[start:middle], stamps), key))
    if end != len(data):
        raise ValueError
    return versions


def _checked_nodes(stored: list[tuple[str, int]]) -> Nodes:
    nodes = tuple([(suffix, mode) for suffix, mode in stored])
    if not is_safe_tree(nodes):
        raise ValueError
    return nodes
