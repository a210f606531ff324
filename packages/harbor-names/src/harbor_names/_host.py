"""Where a `task.toml` makes Harbor hand a variable of the host to the task. There is no escape."""

import re
from collections.abc import Iterator

type Keys = tuple[str | int, ...]

_WHOLE_VALUE = r"\A\$\{[^}:]+(?=(?::-.*)?\}\Z)"
_IN_A_HEADER = r"\$\{\w*"
# Harbor's Docker environment writes this table into a Compose file as it is. Compose then expands
# `$NAME` anywhere in a value, and halves `$$`.
_FOR_COMPOSE = r"\$(?:\$|[A-Za-z_{][A-Za-z0-9_]*)"


def may_refer_to_host(text: str) -> bool:
    """False if the text of a `task.toml` can hold no reference, and so need not be parsed."""
    # A reference needs a `$` and one of the tables of `_pattern_for`. An escape may spell either.
    has_dollar = re.search(r"\$|\\[uUx]0*24", text)
    return bool(has_dollar and re.search(r"env\b|headers|\\[uUx]", text))


def host_references(config: object, keys: Keys = ()) -> Iterator[tuple[Keys, str]]:
    """For each reference in a parsed `task.toml`: its value's keys, and it up to its name's end."""
    if isinstance(config, str) and keys[0] != "metadata":
        for found in re.finditer(_pattern_for(keys[:-1]), config):
            yield keys, found[0]
    elif isinstance(config, dict | list):
        for key, value in config.items() if isinstance(config, dict) else enumerate(config):
            yield from host_references(value, (*keys, key))


def _pattern_for(table: Keys) -> str:
    if table[-2:] == ("environment", "env"):
        return _FOR_COMPOSE
    name = str(table[-1]) if table else ""
    return {"env": _WHOLE_VALUE, "headers": _IN_A_HEADER}.get(name, "(?!)")
