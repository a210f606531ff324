"""One record's fields and id, with what the caller computes from them. No I/O."""

from collections.abc import Mapping
from typing import Any

from task_render._rows.values import NotJsonError, plain
from templating import MissingFieldError, Pattern, resolve

_RESERVED_PREFIX = "_ng_"
_SOURCE_ID = "source_task_id"
NO_ID = object()


class BadRowError(Exception):
    """Its arguments are the message, the fix, and what rows that fail alike have in common."""


def id_and_fields(
    record: object, number: int, task_id: object, computed: Mapping[str, object]
) -> tuple[object, dict[str, Any]]:
    """`task_id` and each of `computed` is a template value. The id is not checked yet."""
    raw_id, fields = _split(record)
    if computed or task_id is not None:
        extras: dict[str, object] = {"row_number": number}
        if raw_id is not NO_ID:
            extras["task_id"] = raw_id
            if task_id is not None and fields.setdefault(_SOURCE_ID, raw_id) != raw_id:
                message = f"the row's own id would replace its field {_SOURCE_ID}."
                raise BadRowError(message, "Rename that field.", _SOURCE_ID)
        fields |= {
            name: _evaluate(f"the computed field {name!r}", value, fields, extras)
            for name, value in computed.items()
        }
        if task_id is not None:
            raw_id = _evaluate("the derived id", task_id, fields, extras)
    if _RESERVED_PREFIX in "".join(fields):
        _refuse_reserved(fields)
    return raw_id, fields


def _split(record: object) -> tuple[object, dict[str, Any]]:
    """The row's own id and its fields, whether they are flat or under `task_data`."""
    if not isinstance(record, dict):
        message = f"a row must be an object, and this is of type {type(record).__name__}."
        raise BadRowError(message, 'Write it as {"task_id": "a", "field": "value"}.', "object")
    own_id = record.pop("task_id", NO_ID)
    if "task_data" not in record:
        return own_id, record
    fields = record.pop("task_data")
    if not isinstance(fields, dict):
        fix = "Make it an object of fields, or give the field another name."
        raise BadRowError("task_data is not an object.", fix, "task_data")
    if record:
        message = f"{', '.join(map(repr, record))} stands beside task_data."
        raise BadRowError(message, "Move it into task_data.", "beside")
    return own_id, fields


def _refuse_reserved(fields: Mapping[str, object]) -> None:
    for name in fields:
        if name.startswith(_RESERVED_PREFIX):
            message = f"field {name!r} starts with {_RESERVED_PREFIX}, which Gym reserves."
            raise BadRowError(message, "Rename it.", "reserved")


def _evaluate(what: str, value: object, fields: dict[str, Any], extras: dict[str, object]) -> Any:
    try:
        if isinstance(value, Pattern):
            result = value(fields, extras)
        else:
            # A deep copy, so that a callable that shuffles a list in place leaves the row alone.
            result = resolve(value, type(fields)(extras | plain(fields)))
    except MissingFieldError as error:
        raise BadRowError(f"{what} fails: {error}", "Name a field that it has.", what) from error
    except Exception as error:
        message = f"{what} fails with {type(error).__name__}: {error}"
        raise BadRowError(message, "", (what, type(error))) from error
    try:
        return plain(result, depth=2)
    except NotJsonError as error:
        raise BadRowError(f"{what} {error.reason}", error.fix, what) from None
