"""Rows from Parquet, with the optional `pyarrow`."""

from collections.abc import Iterator
from typing import Any

from task_render._limits import LARGE_ROW_FIX, MAX_PAGE_BYTES, MAX_ROW_BYTES, ROW_TOO_LARGE
from task_render._problems import Problems, refusal
from task_render._rows.arrow_rows import arrow_rows
from task_render._rows.files import OpenFile, RowFile
from task_render._rows.parquet_pages import BYTES_PER_VALUE, pages
from task_render._rows.values import plain_records

_MOST_ROWS_PER_BATCH = 256
_BYTES_PER_BATCH = 2 * MAX_ROW_BYTES
_SMALL_COLUMN = 1 << 20


class ParquetRows(RowFile):
    """A row's line is its position."""

    def __init__(self, file: OpenFile) -> None:
        super().__init__(file)
        name, binary = file.name, file.binary
        try:
            import pyarrow.parquet
        except ImportError as error:
            fix = "Install taskmint's parquet extra, or run: pip install pyarrow"
            raise refusal(f"reading Parquet needs pyarrow: {error}.", name, fix=fix) from None
        if not binary.seekable():
            raise refusal("Parquet can't be read from a pipe.", name, fix="Save it to a file.")
        self._rows_read, self._descriptor = 0, binary.fileno()
        try:
            described = pyarrow.parquet.ParquetFile(binary)
            self._schema = described.schema_arrow
            self._table = pyarrow.parquet.ParquetFile(
                binary,
                metadata=described.metadata,
                read_dictionary=_small_columns_in_lists(described.metadata),
                buffer_size=1 << 20,
                pre_buffer=False,
            )
        except pyarrow.ArrowException as error:
            raise refusal(
                f"this is not a Parquet file: {error}", name, fix="Export it again."
            ) from None

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        rows = arrow_rows(self._batches(), self._schema, self.name)
        return plain_records(rows, self.name, problems)

    def counts(self) -> Iterator[int]:
        yield self._table.metadata.num_rows

    def fraction_read(self) -> float:
        return self._rows_read / max(1, int(self._table.metadata.num_rows))

    def _batches(self) -> Iterator[Any]:
        for index in range(self._table.num_row_groups):
            count = self._rows_per_batch(self._table.metadata.row_group(index))
            for batch in self._table.iter_batches(count, row_groups=[index], use_threads=False):
                self._rows_read += batch.num_rows
                yield batch

    def _rows_per_batch(self, group: Any) -> int:
        columns = list(map(group.column, range(group.num_columns)))
        if sum(map(_unpacked_size, columns)) > 2 * MAX_ROW_BYTES * max(1, group.num_rows):
            raise refusal(ROW_TOO_LARGE, self.name, self._rows_read + 1, LARGE_ROW_FIX)
        # A value is stored once however many rows have it, so each row may be as large as a page.
        largest_row = sum(map(self._largest_page, columns))
        return min(max(1, _BYTES_PER_BATCH // max(1, largest_row)), _MOST_ROWS_PER_BATCH)

    def _largest_page(self, column: Any) -> int:
        if (size := _unpacked_size(column)) <= _SMALL_COLUMN:
            return size
        page = max(pages(self._descriptor, column), key=lambda page: page.unpacked)
        if page.unpacked > max(MAX_PAGE_BYTES, 100 * page.stored):
            message = (
                f"a page of column {column.path_in_schema!r} unpacks to {page.unpacked >> 20:,} "
                f"MiB. The limits are {MAX_ROW_BYTES >> 20} MiB a row and {MAX_PAGE_BYTES >> 20} "
                "MiB a page."
            )
            fix = f"{LARGE_ROW_FIX} If no row is that large, export with smaller row groups."
            raise refusal(message, self.name, fix=fix)
        return page.unpacked


def _unpacked_size(column: Any) -> int:
    return int(max(column.total_uncompressed_size, column.num_values * BYTES_PER_VALUE))


def _small_columns_in_lists(metadata: Any) -> list[int]:
    """Those to read as dictionaries, since one row's list can repeat a long text without end.

    Each batch gets a copy of the dictionary, which would make a large column slow.
    """
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    return [
        index
        for index in range(metadata.num_columns)
        if metadata.schema.column(index).max_repetition_level
        and all(group.column(index).total_compressed_size <= _SMALL_COLUMN for group in groups)
    ]
