"""Rows from the tables of Arrow, pandas and Polars. None of them is imported before it is met."""

from collections.abc import Iterable, Iterator
from typing import Any

lazy import pyarrow

from task_render._problems import refusal
from task_render._rows.arrow_values import column_values, converters
from task_render._rows.values import shortest
lazy from task_render._rows.arrow_rows import arrow_rows

_ROWS_PER_BATCH = 256
_NARROW_FLOATS = {"Float32": 32, "Float16": 16}


def is_frame(rows: object) -> bool:
    kind = type(rows)
    return any(hasattr(kind, name) for name in ("itertuples", "iter_rows", "from_pylist"))


def frame_rows(frame: Any, name: str) -> Iterator[object]:
    if hasattr(type(frame), "from_pylist"):
        batches = (frame.slice(n, _ROWS_PER_BATCH) for n in range(0, len(frame), _ROWS_PER_BATCH))
        return arrow_rows(batches, frame.schema, name)
    if hasattr(type(frame), "iter_rows"):
        return _polars_rows(frame)
    return _pandas_rows(frame, name)


def _polars_rows(frame: Any) -> Iterator[object]:
    kinds = frame.schema.items()
    narrow = {name: kind for name, kind in kinds if any(f in str(kind) for f in _NARROW_FLOATS)}
    for row in frame.iter_rows(named=True):
        yield row | {name: _shortened(row[name], kind) for name, kind in narrow.items()}


def _shortened(value: Any, kind: Any) -> object:
    if isinstance(value, list):
        return [_shortened(item, kind.inner) for item in value]
    if isinstance(value, dict):
        return {field.name: _shortened(value[field.name], field.dtype) for field in kind.fields}
    bits = isinstance(value, float) and _NARROW_FLOATS.get(str(kind))
    return shortest(value, bits) if bits else value


def _pandas_rows(frame: Any, name: str) -> Iterator[object]:
    # An index with a name, as after `set_index("task_id")`, is a column like any other.
    levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    if not frame.columns.is_unique:
        raise refusal("two columns have the same name.", name, fix="Rename one of them.")
    names = list(frame.columns)
    for values in zip(*(_pandas_values(column) for _, column in frame.items()), strict=True):
        yield dict(zip(names, values, strict=True))


def _pandas_values(column: Any) -> Iterable[object]:
    if not hasattr(column.dtype, "pyarrow_dtype"):
        return list(column.array)  # Unlike `to_dict`, it keeps a float32 as one.
    table = pyarrow.table({"column": column})
    return column_values(table[0], converters(table.schema)[0])
