"""Rows from batches of Arrow data. Each is measured before Python's larger copy is made."""

from collections.abc import Iterator
from typing import Any

lazy import pyarrow

from task_render._limits import LARGE_ROW_FIX, MAX_ROW_BYTES, ROW_TOO_LARGE
from task_render._problems import ParameterizedError, refusal
from task_render._rows.arrow_values import Convert, column_values, converters
from task_render._rows.parquet_pages import BYTES_PER_VALUE

_BYTES_AT_ONCE = MAX_ROW_BYTES // 4


def arrow_rows(batches: Iterator[Any], schema: Any, name: str) -> Iterator[object]:
    if len(set(names := schema.names)) != len(names):
        raise refusal("two columns have the same name.", name, fix="Rename one of them.")
    done = 0
    try:
        special = converters(schema)
        for batch in batches:
            for row in _rows(batch, special):
                done += 1
                yield dict(zip(names, row, strict=True))
    except _TooLargeError:
        raise refusal(ROW_TOO_LARGE, name, done + 1, LARGE_ROW_FIX) from None
    except ParameterizedError, MemoryError:
        raise
    except ImportError as error:
        message = f"a column can't be read: {error}."
        raise refusal(message, name, fix=f"Install {error.name}.") from None
    except (pyarrow.ArrowException, *_BAD_VALUE) as error:
        message = f"a value can't be read: {error}"
        raise refusal(message, name, done + 1, "Correct it, or export the rows again.") from None


class _TooLargeError(Exception):
    pass


_BAD_VALUE = (ValueError, KeyError, OverflowError)


def _rows(batch: Any, special: list[Convert | None]) -> Iterator[tuple[object, ...]]:
    """A batch that is large, or has a bad value, is halved until the row at fault stands alone."""
    size, is_one = sum(map(_size, batch.columns)), len(batch) <= 1
    if is_one and size > MAX_ROW_BYTES:
        raise _TooLargeError
    if is_one or size <= _BYTES_AT_ONCE:
        try:
            columns = list(map(column_values, batch.columns, special, strict=True))
        except _BAD_VALUE:
            if is_one:
                raise
        else:
            yield from zip(*columns, strict=True)
            return
    yield from _rows(batch.slice(0, len(batch) // 2), special)
    yield from _rows(batch.slice(len(batch) // 2), special)


def _size(array: Any) -> int:
    """Its bytes, where a dictionary's entry counts each time it is used."""
    if isinstance(array, pyarrow.ChunkedArray):
        return sum(map(_size, array.chunks))
    if isinstance(array, pyarrow.ExtensionArray):
        return _size(array.storage)
    if isinstance(array, pyarrow.StructArray):
        return sum(map(_size, array.flatten()), len(array) * BYTES_PER_VALUE)
    if isinstance(array, pyarrow.MapArray):
        start, end = array.offsets[0].as_py(), array.offsets[-1].as_py()
        return _size(array.values[start:end])
    if hasattr(array.type, "value_field"):
        return _size(array.flatten())
    if isinstance(array, pyarrow.DictionaryArray):
        uses = array.indices.drop_null().value_counts().to_pylist()
        return sum(_size(array.dictionary.slice(u["values"], 1)) * u["counts"] for u in uses)
    if "view" in str(array.type):  # A slice of it would count every row's text.
        return _size(array.cast(pyarrow.large_binary()))
    return max(int(array.nbytes), len(array) * BYTES_PER_VALUE)
