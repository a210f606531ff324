"""One record's fields, id and variants, with what is computed from the record. No I/O."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import attrs

from task_render._limits import MAX_ROW_BYTES, RunawayError
from task_render._logic.expression import Expression
from task_render._problems import Fault, ParameterizedError, Problem, Problems, refusal
from task_render._rows.values import NotJsonError, plain, text_bytes
from task_render._scope import Computed, Position, Scope
from templating import FieldError, MissingFieldError, Pattern, resolve

_RESERVED_PREFIX = "_ng_"
SOURCE_ID = "source_task_id"
NO_ID = sentinel("NO_ID")
_FAILED = sentinel("_FAILED")


def refusal_at(at: Position, message: str, fix: str, cause: Hashable) -> ParameterizedError:
    return refusal(message, at.source, at.line, fix, cause)


class StopReadingError(ParameterizedError):
    """Every further row would take as long to fail."""


@attrs.frozen
class Logic:
    """Each is a template value, or an `Expression`."""

    task_id: object = None
    fields: Mapping[str, object] = attrs.Factory(dict)
    where: object = None
    variants: Sequence[object] = ()

    def values(self) -> list[object]:
        given = (self.where, *self.fields.values(), self.task_id, *self.variants)
        return [value for value in given if value is not None]

    @property
    def runs_code(self) -> bool:
        """Whether it holds Python's values or functions, whose `repr` doesn't say all they do."""
        return any(type(value) not in (Pattern, Expression, str) for value in self.values())

    def check(self, problems: Problems) -> None:
        """Report bad Jinja, whether or not a row reaches it."""
        for value in self.values():
            try:
                _ = isinstance(value, Expression) and value.evaluate
            except ParameterizedError as error:
                problems.add(error)

    def apply(self, record: object, at: Position, problems: Problems) -> Computed | None:
        """None if the row makes no task."""
        own_id, fields = _split(record, at)
        if self.fields or self.variants or self.task_id is not None or self.where is not None:
            result = self._compute(own_id, fields, at, problems)
        else:
            result = Computed(own_id, fields)
        if result and _RESERVED_PREFIX in "".join(fields):
            _refuse_reserved(fields, at)
        return result

    def _compute(
        self, own_id: object, fields: dict[str, Any], at: Position, problems: Problems
    ) -> Computed | None:
        built_in: dict[str, object] = {"row_number": at.number, **at.origin}
        if own_id is not NO_ID:
            built_in["task_id"] = own_id
        failed: set[str] = set()
        evaluate = partial(_evaluate, at, problems, failed)
        if self.where is not None:
            is_wanted = evaluate("where", self.where, Scope(fields, built_in))
            if is_wanted is _FAILED or not is_wanted:
                return None
        is_replaced = self.task_id is not None and own_id is not NO_ID
        if is_replaced and fields.setdefault(SOURCE_ID, own_id) != own_id:
            message = f"the row's own id would replace its field {SOURCE_ID}."
            raise refusal_at(at, message, "Rename that field.", SOURCE_ID)
        scope, replacing = Scope(fields, built_in), dict[str, Any]()
        size = 0
        for name, value in self.fields.items():
            if (result := evaluate(f"the computed field {name!r}", value, scope)) is _FAILED:
                failed.add(name)
            else:  # The fields below still see the column that this one replaces.
                (replacing if name in fields else fields)[name] = result
                if (
                    isinstance(value, Expression)
                    and (size := size + text_bytes(result)) > MAX_ROW_BYTES
                ):
                    raise StopReadingError(_problem("", value, at, RunawayError()))
        fields |= replacing
        names = [evaluate("a variant", value, scope) for value in self.variants]
        task_id = (
            own_id if self.task_id is None else evaluate("the derived id", self.task_id, scope)
        )
        if task_id is _FAILED or _FAILED in names:
            return None
        flat = [name for item in names for name in (item if isinstance(item, list) else [item])]
        variants = tuple(
            [str(name) for name in flat if name not in (None, "") and name is not False]
        )
        return Computed(task_id, fields, variants, frozenset(failed))


def _split(record: object, at: Position) -> tuple[object, dict[str, Any]]:
    """The row's own id and its fields, whether they are flat or under `task_data`."""
    if not isinstance(record, dict):
        message = f"a row must be an object, and this is of type {type(record).__name__}."
        raise refusal_at(at, message, 'Write it as {"task_id": "a", "field": "value"}.', "object")
    own_id = record.pop("task_id", NO_ID)
    if "task_data" not in record:
        return own_id, record
    fields = record.pop("task_data")
    if not isinstance(fields, dict):
        fix = "Make it an object of fields, or give the field another name."
        raise refusal_at(at, "task_data is not an object.", fix, "task_data")
    if record:
        message = f"{', '.join(map(repr, record))} stands beside task_data."
        raise refusal_at(at, message, "Move it into task_data.", "beside")
    return own_id, fields


def _refuse_reserved(fields: Mapping[str, object], at: Position) -> None:
    for name in fields:
        if name.startswith(_RESERVED_PREFIX):
            message = f"field {name!r} starts with {_RESERVED_PREFIX}, which Gym reserves."
            raise refusal_at(at, message, "Rename it.", "reserved")


def _evaluate(
    at: Position, problems: Problems, failed: set[str], what: str, value: object, scope: Scope
) -> Any:
    """`_FAILED` if it fails. That is no new problem if it lacks one of the `failed` fields."""
    try:
        if isinstance(value, Expression):
            result = value.evaluate(scope)
        elif isinstance(value, Pattern):
            result = value(scope)
        else:
            # A deep copy, so that a callable that shuffles a list in place leaves the row alone.
            result = resolve(value, type(scope.fields)(scope.built_in | plain(scope.fields)))
        return plain(result, depth=2)
    except Exception as error:
        is_bad_jinja = isinstance(error, ParameterizedError) and isinstance(value, Expression)
        if is_bad_jinja or (isinstance(error, KeyError) and {*map(str, error.args[:1])} & failed):
            return _FAILED
        fault = Fault(
            (what, id(value), type(error).__name__), partial(_problem, what, value, at, error)
        )
        if isinstance(error, RunawayError):
            raise StopReadingError(fault) from None
        refused = ParameterizedError(fault)
        refused.__cause__ = None if isinstance(error, NotJsonError) else error
        problems.add(refused)
        return _FAILED


def _problem(what: str, value: object, at: Position, error: Exception) -> Problem:
    says, fix = f"fails with {type(error).__name__}: {error}", ""
    if isinstance(error, NotJsonError):
        says, fix = error.reason, error.fix
    elif isinstance(error, MissingFieldError):
        says, fix = f"fails: {error}", "Name a field that it has."
    elif isinstance(error, FieldError):
        says, fix = f"fails: {error}", error.fix
    elif isinstance(error, RunawayError):
        says, fix = f"fails: {error}", "Make it smaller, or compute it in Python."
    if not isinstance(value, Expression):
        return Problem(f"{what} {says}", at.source, at.line, fix)
    fix = fix or "Correct the expression, or leave such rows out with where."
    return Problem(f"{value.key} {says}", value.file, value.line, fix, row=f"{at.source}:{at.line}")
