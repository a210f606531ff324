"""What Harbor's models, such as that of task.toml, find invalid."""

import copy
import warnings
from collections.abc import Callable, Mapping
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from harbor.models.task.config import TaskConfig

from taskmint._lint.harbor.keys import Keys, existing


class Invalid(NamedTuple):
    keys: Keys
    why: str
    kind: str
    """Equal for values that are wrong alike."""

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys)) or "the file"


def task_config(settings: Mapping[str, Any]) -> tuple[Any, list[Invalid]]:
    """Harbor's `TaskConfig`, or None and what is invalid."""
    config, invalid = validated(TaskConfig.model_validate, settings)
    return config, [_narrowed(item, settings) for item in invalid]


def _narrowed(item: Invalid, settings: Any) -> Invalid:
    """A check of a whole table names no key, so find the one without which it would pass."""
    whole = reduce(getitem, item.keys, settings) if item.kind == "value_error" else None
    for key in whole if isinstance(whole, dict) else ():
        without: Any = copy.deepcopy(settings)
        del reduce(getitem, item.keys, without)[key]
        remaining = validated(TaskConfig.model_validate, without)[1]
        if not any(other.why == item.why or other.kind == "missing" for other in remaining):
            return _narrowed(item._replace(keys=(*item.keys, key)), settings)
    return item


def validated(validate: Callable[[Any], Any], document: Any) -> tuple[Any, list[Invalid]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of old settings, which still work.
            return validate(copy.deepcopy(document)), []  # Harbor's validators edit their input.
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        whole: list[Any] = [{"loc": (), "msg": str(error), "type": ""}]
        invalid: dict[Keys, Invalid] = {}
        for detail in error.errors() if hasattr(error, "errors") else whole:
            # A value that may have several types fails once for each, with the type as a last key.
            keys = detail["loc"]
            keys = keys if detail["type"] == "missing" else existing(document, keys)
            why = detail["msg"].removeprefix("Value error, ").rstrip(".")
            invalid[keys] = Invalid(keys, why, detail["type"])
        return None, list(invalid.values())
