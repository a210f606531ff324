"""Renaming the task in a `task.toml`, keeping every other byte."""

import re
from collections.abc import Iterator
from typing import Any, Self

import attrs

from harbor_names._errors import NamingError, load_toml
from harbor_names._names import checked_name, in_same_org, is_harbor_name

# Every string that follows an `=`. Some are in comments or other strings; parsing weeds them out.
_ASSIGNED_STRING = re.compile(
    r"""=[ \t]*(?=("{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'))""",
    re.DOTALL,
)


@attrs.frozen
class TaskToml:
    """A `task.toml` cut around its `[task].name`, so that naming a task is one join."""

    before: str
    name: str | None = None
    after: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `NamingError` if `text` is not TOML or its name is not a Harbor name."""
        name = _task_name(load_toml(text))
        if name is None:
            return cls(text)
        for start, end in _candidates(text, name):
            # However the key is spelled, the right string is the one whose change shows there.
            probe = f"{name}-probe" if is_harbor_name(name) else "probe/probe"
            try:
                changed = load_toml(f'{text[:start]}"{probe}"{text[end:]}')
            except NamingError:
                continue
            if _task_name(changed) == probe:
                line = text.count("\n", 0, start) + 1
                return cls(text[:start], checked_name(name, line), text[end:])
        raise NamingError(f"[task].name, {name!r},", 'must be a string such as "org/name".')

    def named(self, task_id: str) -> tuple[str, str | None]:
        """The text for the task `task_id`, and its Harbor name if tasks are named."""
        if self.name is None:
            return self.before, None
        name = in_same_org(self.name, task_id)
        return f'{self.before}"{name}"{self.after}', name


def _task_name(document: dict[str, Any]) -> object:
    task = document.get("task")
    return task.get("name") if isinstance(task, dict) else None


def _candidates(text: str, name: object) -> Iterator[tuple[int, int]]:
    for found in _ASSIGNED_STRING.finditer(text):
        if isinstance(name, str) and (name in found[1] or "\\" in found[1] or "\r" in found[1]):
            yield found.span(1)
