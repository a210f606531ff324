"""A row's *key* stands for all that the row and the template give its task. No I/O."""

import marshal
from collections.abc import Collection, Mapping
from hashlib import sha256
from pathlib import PurePath
from typing import Any

from task_render._rows.fields import Logic
from task_render._rows.json_lines import JsonLine
from task_render._scope import Position
from templating import TypedNumber

KEY_LENGTH = 32
# Later versions of the format depend on which objects happen to be shared.
_MARSHAL_VERSION = 2


def key_of(inputs: tuple[Any, ...]) -> str:
    """Equal only for equal values of equal types, in the same order."""
    try:
        data = marshal.dumps(inputs, _MARSHAL_VERSION)
    except ValueError:  # It holds such as a `Path`, or a number as it was typed.
        data = marshal.dumps(_spelled_out(inputs), _MARSHAL_VERSION)
    return sha256(data).hexdigest()[:KEY_LENGTH]


def _spelled_out(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelled_out(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(map(_spelled_out, value))
    # No row holds a tuple, so this can't be taken for one of its values.
    return (repr(value),) if isinstance(value, (PurePath, TypedNumber)) else value


class RowKeys:
    """`template` is the key of a template, which looks up `names_used`.

    `known` has the ids that rows with these keys had before. Such a row is not computed again.
    """

    def __init__(
        self, template: str, names_used: Collection[str], logic: Logic, known: Mapping[str, str]
    ) -> None:
        self.known = known
        self.are_of_records = not logic.runs_code
        """Otherwise only the computed row tells what the logic does."""
        written = repr(logic) if self.are_of_records else ""
        self._shared = key_of((template, written))
        # If nothing uses it, one inserted row must not change the key of every row below.
        self._is_numbered, has_file, has_key = (
            name in names_used or name in written for name in ("row_number", "row_file", "row_key")
        )
        self._has_origin = has_file or has_key

    def of(self, record: object, at: Position, *more: object) -> str:
        if type(record) is JsonLine:
            record = {None: record.text}  # No parsed record has such a key.
        elif type(record) is not dict and isinstance(record, dict):
            record = tuple(record.items())  # A table's row, whose fields answer to more names.
        built_in = (self._is_numbered and at.number, self._has_origin and at.origin)
        return key_of((self._shared, built_in, record, more))
