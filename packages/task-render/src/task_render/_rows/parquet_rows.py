"""Rows from Parquet, with the optional `pyarrow`."""

from collections.abc import Iterator
from typing import Any

from task_render._problems import refusal

_ROWS_PER_BATCH = 256


def open_parquet(path: str) -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        fix = "Install taskmint's parquet extra, or run: pip install pyarrow"
        raise refusal("reading Parquet needs pyarrow.", path, fix=fix) from None
    try:
        return pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except pyarrow.ArrowException as error:
        raise refusal(
            f"this is not a Parquet file: {error}", path, fix="Export it again."
        ) from None


def parquet_rows(table: Any, path: str) -> Iterator[Any]:
    import pyarrow

    names = table.schema_arrow.names
    if len(set(names)) != len(names):
        raise refusal("two columns have the same name.", path, fix="Rename one of them.")
    try:
        for batch in table.iter_batches(_ROWS_PER_BATCH, use_threads=False):
            yield from batch.to_pylist(maps_as_pydicts="strict")
    except (pyarrow.ArrowException, ValueError, KeyError, OverflowError) as error:
        raise refusal(f"a value can't be read: {error}", path, fix="Export it again.") from None
