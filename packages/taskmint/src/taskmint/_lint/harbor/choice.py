"""The rules of Harbor's lint that an author chooses, under `[metadata.harbor.lint]`."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from harbor.lint import models

from taskmint._lint.harbor.settings import Invalid, validated
from taskmint._lint.task import table

try:
    from harbor.lint.builtin import DEFAULT_RULES
    from harbor.lint.models import DatasetLintConfig
except ImportError:  # In Harbor 0.26, a dataset can have no rules of its own.
    from harbor.lint.models import DEFAULT_RULES
    from harbor.lint.models import LintConfig as DatasetLintConfig

_LINT = ("metadata", "harbor", "lint")
_BUILT_IN = frozenset(map(str, models.LintRule))


class Choice(NamedTuple):
    rules: frozenset[str]
    """Only Harbor's. A dataset's own are programs, which are not run."""
    has_own_rules: bool = False
    invalid: tuple[Invalid, ...] = ()


def dataset_choice(manifest: Mapping[str, Any]) -> Choice:
    return _changed(Choice(frozenset(DEFAULT_RULES)), manifest, DatasetLintConfig)


def task_choice(dataset: Choice, settings: Mapping[str, Any]) -> Choice:
    return _changed(dataset._replace(invalid=()), settings, models.LintConfig)


def _changed(before: Choice, document: Mapping[str, Any], model: Any) -> Choice:
    if not isinstance(table(document, _LINT[0]).get(_LINT[1], {}), dict):
        return before._replace(invalid=(Invalid(_LINT[:2], "it must be a table", "dict_type"),))
    given = table(document, *_LINT[:-1]).get(_LINT[-1], {})
    if given == {}:
        return before
    config, invalid = validated(model.model_validate, given)
    has_own_rules = before.has_own_rules or bool(getattr(config, "rules", ()))
    if hasattr(config, "unknown"):  # Without this method, the model has checked the names.
        invalid = list(_unknown_names(given, has_own_rules))
    rules = before.rules if invalid else _BUILT_IN & config.apply(before.rules)
    return Choice(rules, has_own_rules, tuple(i._replace(keys=(*_LINT, *i.keys)) for i in invalid))


def _unknown_names(given: Mapping[str, list[str]], has_own_rules: bool) -> Iterator[Invalid]:
    for key in ("select", "extend-select", "ignore"):
        for index, name in enumerate(given.get(key, ())):
            if has_own_rules and re.fullmatch(models.DATASET_RULE_PATTERN, name):
                continue
            if models.LintConfig.model_validate({key: [name]}).unknown(_BUILT_IN):
                like = get_close_matches(name, _BUILT_IN, 1)
                hint = f", but there is {like[0]!r}" if like else ""
                yield Invalid((key, index), f"there is no rule {name!r}{hint}", "enum")
