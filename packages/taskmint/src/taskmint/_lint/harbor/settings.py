"""Harbor's models of task.toml, and of the rules that an author chooses for its lint."""

import copy
import warnings
from collections.abc import Callable, Mapping
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from harbor.lint.models import LintConfig
from harbor.models.task.config import TaskConfig

from taskmint._lint.harbor.keys import Keys, existing
from taskmint._lint.task import table

_LINT = ("metadata", "harbor", "lint")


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


def chosen_rules(rules: set[Any], settings: Mapping[str, Any]) -> tuple[set[Any], list[Invalid]]:
    """`rules`, changed as `[metadata.harbor.lint]` asks."""
    if not isinstance(table(settings, _LINT[0]).get(_LINT[1], {}), dict):
        return rules, [Invalid(_LINT[:2], "it must be a table", "dict_type")]
    given = table(settings, *_LINT[:-1]).get(_LINT[-1], {})
    if given == {}:
        return rules, []
    choice, invalid = validated(LintConfig.model_validate, given)
    invalid = [item._replace(keys=(*_LINT, *item.keys)) for item in invalid]
    return (choice.apply(rules) if choice else rules), invalid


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
