"""One record's fields and id, with what the caller computes from them. No I/O."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from task_render._problems import ParameterizedError, refusal
from task_render._rows.values import NotJsonError, plain
from task_render._scope import Scope
from templating import MissingFieldError, Pattern, resolve

_RESERVED_PREFIX = "_ng_"
_SOURCE_ID = "source_task_id"
NO_ID = object()


class Position(NamedTuple):
    """Where a record is: its file and line, and its number among all rows."""

    source: str
    line: int
    number: int

    def refusal(self, message: str, fix: str, cause: Hashable) -> ParameterizedError:
        return refusal(message, self.source, self.line, fix, cause)


def id_and_fields(
    record: object, at: Position, task_id: object, computed: Mapping[str, object]
) -> tuple[object, dict[str, Any]]:
    """`task_id` and each of `computed` is a template value. The id is not checked yet."""
    raw_id, fields = _split(record, at)
    if computed or task_id is not None:
        built_in: dict[str, object] = {"row_number": at.number}
        if raw_id is not NO_ID:
            built_in["task_id"] = raw_id
            if task_id is not None and fields.setdefault(_SOURCE_ID, raw_id) != raw_id:
                message = f"the row's own id would replace its field {_SOURCE_ID}."
                raise at.refusal(message, "Rename that field.", _SOURCE_ID)
        scope = Scope(fields, built_in)
        fields |= {
            name: _evaluate(f"the computed field {name!r}", value, scope, at)
            for name, value in computed.items()
        }
        if task_id is not None:
            raw_id = _evaluate("the derived id", task_id, scope, at)
    if _RESERVED_PREFIX in "".join(fields):
        _refuse_reserved(fields, at)
    return raw_id, fields


def _split(record: object, at: Position) -> tuple[object, dict[str, Any]]:
    """The row's own id and its fields, whether they are flat or under `task_data`."""
    if not isinstance(record, dict):
        message = f"a row must be an object, and this is of type {type(record).__name__}."
        raise at.refusal(message, 'Write it as {"task_id": "a", "field": "value"}.', "object")
    own_id = record.pop("task_id", NO_ID)
    if "task_data" not in record:
        return own_id, record
    fields = record.pop("task_data")
    if not isinstance(fields, dict):
        fix = "Make it an object of fields, or give the field another name."
        raise at.refusal("task_data is not an object.", fix, "task_data")
    if record:
        message = f"{', '.join(map(repr, record))} stands beside task_data."
        raise at.refusal(message, "Move it into task_data.", "beside")
    return own_id, fields


def _refuse_reserved(fields: Mapping[str, object], at: Position) -> None:
    for name in fields:
        if name.startswith(_RESERVED_PREFIX):
            message = f"field {name!r} starts with {_RESERVED_PREFIX}, which Gym reserves."
            raise at.refusal(message, "Rename it.", "reserved")


def _evaluate(what: str, value: object, scope: Scope, at: Position) -> Any:
    try:
        if isinstance(value, Pattern):
            result = value(scope)
        else:
            # A deep copy, so that a callable that shuffles a list in place leaves the row alone.
            result = resolve(value, type(scope.fields)(scope.built_in | plain(scope.fields)))
    except MissingFieldError as error:
        raise at.refusal(f"{what} fails: {error}", "Name a field that it has.", what) from error
    except Exception as error:
        message = f"{what} fails with {type(error).__name__}: {error}"
        raise at.refusal(message, "", (what, type(error).__name__)) from error
    try:
        return plain(result, depth=2)
    except NotJsonError as error:
        raise at.refusal(f"{what} {error.reason}", error.fix, what) from None
