"""Rows from Parquet, with the optional `pyarrow`."""

import io
from collections.abc import Iterator
from typing import Any

from task_render._problems import Problems, refusal
from task_render._rows.values import plain_records

_ROWS_PER_BATCH = 256
_FIX = "Export it again."


class ParquetRows:
    """A row's line is its position."""

    def __init__(self, file: io.BufferedReader, name: str) -> None:
        try:
            import pyarrow.parquet
        except ImportError:
            fix = "Install taskmint's parquet extra, or run: pip install pyarrow"
            raise refusal("reading Parquet needs pyarrow.", name, fix=fix) from None
        self.name, self._rows_read, self._arrow_error = name, 0, pyarrow.ArrowException
        try:
            self._table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        except self._arrow_error as error:
            raise refusal(f"this is not a Parquet file: {error}", name, fix=_FIX) from None
        columns = self._table.schema_arrow.names
        if len(set(columns)) != len(columns):
            raise refusal("two columns have the same name.", name, fix="Rename one of them.")

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        return plain_records(self._objects(), self.name, problems)

    def _objects(self) -> Iterator[object]:
        try:
            for batch in self._table.iter_batches(_ROWS_PER_BATCH, use_threads=False):
                self._rows_read += batch.num_rows
                yield from batch.to_pylist(maps_as_pydicts="strict")
        except (self._arrow_error, ValueError, KeyError, OverflowError) as error:
            raise refusal(f"a value can't be read: {error}", self.name, fix=_FIX) from None

    def counts(self) -> Iterator[int]:
        yield self._table.metadata.num_rows

    def fraction_read(self) -> float:
        return self._rows_read / max(1, int(self._table.metadata.num_rows))
