"""Arrow's values as plain ones, where `to_pylist` gives only what is stored, or needs pandas."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

lazy import pandas
lazy import pyarrow
lazy from pyarrow import types

from task_render._rows.json_lines import decode_whole
from task_render._rows.values import duration_text, shortest

type Convert = Callable[[Any], object]
"""Takes a scalar of Arrow that is not null."""
_EXTENSION_NAME, _EXTENSION_DATA = b"ARROW:extension:name", b"ARROW:extension:metadata"


def converters(schema: Any) -> list[Convert | None]:
    """One for each column."""
    # Hugging Face's `datasets` also describes the columns, which outlasts a tool that drops types.
    described = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = _part(_part(described, "info"), "features")
    return [_converter(field, _part(features, field.name)) for field in schema]


def column_values(column: Any, convert: Convert | None) -> list[object]:
    if convert is None:
        return list(column.to_pylist(maps_as_pydicts="strict"))
    return [_value(convert, scalar) for scalar in column]


def _value(convert: Convert | None, scalar: Any) -> object:
    if convert is None or not scalar.is_valid:
        return scalar.as_py(maps_as_pydicts="strict")
    is_wrapped = type(scalar).__name__ == "DictionaryScalar" or hasattr(scalar.type, "storage_type")
    return _value(convert, scalar.value) if is_wrapped else convert(scalar)


def _part(feature: object, key: str) -> Any:
    return feature.get(key) if isinstance(feature, dict) else None


def _item_feature(feature: object) -> object:
    return feature[0] if isinstance(feature, list) and feature else _part(feature, "feature")


def _converter(field: Any, feature: object) -> Convert | None:
    """None if `to_pylist` is right as it is."""
    kind, metadata = field.type, field.metadata or {}
    # An extension that no library has registered is left in the field's metadata.
    extension = getattr(kind, "extension_name", metadata.get(_EXTENSION_NAME, b"").decode())
    if extension == "pandas.period":
        frequency = getattr(kind, "freq", None) or json.loads(metadata[_EXTENSION_DATA])["freq"]
        return partial(_period, frequency)
    kind = getattr(kind, "storage_type", kind)
    kind = kind.value_type if types.is_dictionary(kind) else kind
    if extension == "arrow.json" or (_part(feature, "_type") == "Json" and not kind.num_fields):
        return _json
    if types.is_float32(kind) or types.is_float16(kind):
        return lambda number: shortest(float(number.as_py()), kind.bit_width)
    if getattr(kind, "unit", None) == "ns":
        return (lambda span: duration_text(span.value)) if types.is_duration(kind) else _time
    if types.is_struct(kind):
        inner = {own.name: _converter(own, _part(feature, own.name)) for own in kind}
        return partial(_struct, inner) if any(inner.values()) else None
    if types.is_map(kind):
        each = _converter(kind.item_field, None)
        return each and partial(_map, each)
    if hasattr(kind, "value_field"):
        each = _converter(kind.value_field, _item_feature(feature))
        return each and (lambda items: column_values(items.values, each))
    return None


def _struct(inner: dict[str, Convert | None], struct: Any) -> object:
    return {name: _value(convert, struct[name]) for name, convert in inner.items()}


def _map(convert: Convert, pairs: Any) -> object:
    table = {pair[0].as_py(): _value(convert, pair[1]) for pair in pairs.values}
    if len(table) != len(pairs):
        raise ValueError("a map repeats a key.")
    return table


def _json(scalar: Any) -> object:
    return decode_whole(scalar.as_buffer().to_pybytes().decode().strip(), "JSON value")


def _time(scalar: Any) -> str:
    """A timestamp or a time of day in nanoseconds, which Python's own types can't hold."""
    micro, nano = divmod(scalar.value, 1000)
    is_timestamp = pyarrow.types.is_timestamp(scalar.type)
    kind = pyarrow.timestamp("us", scalar.type.tz) if is_timestamp else pyarrow.time64("us")
    text = (
        pyarrow.scalar(micro, kind).as_py().isoformat(timespec="microseconds" if nano else "auto")
    )
    return re.sub(r"(?<=\.\d{6})", f"{nano:03}" if nano else "", text)


def _period(frequency: str, ordinal: Any) -> object:
    return pandas.Period(ordinal=ordinal.as_py(), freq=frequency)
