"""The sizes of a Parquet column's pages. pyarrow unpacks a page whole, and doesn't tell its size.

A page starts with the `PageHeader` of parquet.thrift, in Thrift's compact protocol.
"""

import os
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

BYTES_PER_VALUE = 8
_UNPACKED_SIZE, _STORED_SIZE, _DATA_PAGE, _DATA_PAGE_V2, _VALUES = 2, 3, 5, 8, 1
_TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 1, 2, 4, 5, 6, 8, 12


class Page(NamedTuple):
    stored: int
    unpacked: int


def pages(descriptor: int, column: Any) -> Iterator[Page]:
    """`column` is pyarrow's `ColumnChunkMetaData`. Raises `ValueError` if it is damaged."""
    start = min(at for at in (column.dictionary_page_offset, column.data_page_offset) if at)
    cursor = _Cursor(descriptor, start)
    while cursor.at < start + column.total_compressed_size:
        header = cursor.struct()
        values = header.get(_DATA_PAGE, header.get(_DATA_PAGE_V2, {})).get(_VALUES, 0)
        cursor.at += header[_STORED_SIZE]
        yield Page(header[_STORED_SIZE], max(header[_UNPACKED_SIZE], values * BYTES_PER_VALUE))


class _Cursor:
    def __init__(self, descriptor: int, at: int) -> None:
        self._descriptor, self.at = descriptor, at

    def struct(self) -> dict[int, Any]:
        """Its numbers and structs, by the numbers of their fields."""
        fields, number = dict[int, Any](), 0
        while byte := self._byte():
            step, kind = divmod(byte, 16)
            number = number + step if step else self._varint() // 2
            if kind in (_I16, _I32, _I64):
                fields[number] = self._varint() // 2  # The lowest bit is the sign.
            elif kind == _STRUCT:
                fields[number] = self.struct()
            elif kind == _BINARY:
                length = self._varint()
                self.at += length
            elif kind not in (_TRUE, _FALSE):
                raise ValueError("a page's header is damaged")
        return fields

    def _varint(self) -> int:
        number = 0
        for shift in count(0, 7):
            byte = self._byte()
            number |= byte % 128 << shift
            if byte < 128:
                break
        return number

    def _byte(self) -> int:
        if not (data := os.pread(self._descriptor, 1, self.at)):
            raise ValueError("a page is cut short")
        self.at += 1
        return data[0]
