"""One row's task in memory, and findings that lead from its files back to the template."""

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

import attrs

from harbor_names import CONFIG_FILE, TaskToml
from task_render import Fault, File, Origin, Problem, Row, Template, from_disk, on_disk

GYM_VERIFIER = "tests/verifier.py"
TEST_SCRIPT = "tests/test.sh"
_parsed = lru_cache(maxsize=64)(tomllib.loads)


class Finding(NamedTuple):
    path: str
    """In the task."""
    fault: Fault
    is_error: bool = True


@attrs.frozen
class RenderedTask:
    template: Template
    row: Row
    files: Mapping[str, File]
    """By path, with the folders."""
    name: str | None
    config: str
    """Its task.toml, under a name that all tasks share, so that equal files are checked once."""

    @classmethod
    def of(cls, template: Template, row: Row) -> Self | None:
        """None if a fault that is among the problems already stands in the way."""
        files = {file.path: file for file in template.render(row)}
        if template.config(row) is None:
            return None
        name = TaskToml.parse(text := files[CONFIG_FILE].read().decode()).name
        shared = text.replace(f'"{name}"', '"org/task"') if name else text
        return cls(template, row, files, name, shared)

    @property
    def settings(self) -> Mapping[str, Any]:
        return _parsed(self.config)

    @property
    def steps(self) -> dict[str, Mapping[str, Any]]:
        """Each step's settings, by the start of its paths. A task without steps is its own step."""
        steps = self.settings.get("steps")
        tables = [s for s in steps if isinstance(s, dict)] if isinstance(steps, list) else []
        return {on_disk(f"steps/{step.get('name')}/"): step for step in tables} or {"": {}}

    @property
    def has_only_gym_verifier(self) -> bool:
        return self.has(GYM_VERIFIER) and TEST_SCRIPT not in self.files

    def has(self, path: str) -> bool:
        """Whether there is a file at `path`."""
        return path in self.files and self.files[path].content is not None

    def text(self, path: str) -> str:
        return self.files[path].read().decode(errors="replace")

    def origin(self, path: str, line: int | None = None) -> Origin:
        """`line` is one of the task's file, as `splitlines` counts them, which Harbor uses."""
        if line is None:
            return self.template.origin(self.row, path)
        above = self.text(path).splitlines(keepends=True)[: line - 1]
        return self.template.origin(self.row, path, sum(map(len, above)))

    def finding(
        self, path: str, message: str, fix: str, line: int | None = None, *, is_error: bool = True
    ) -> Finding:
        """Rows count as one finding if they have it at one line of the template, with one fix."""
        origin = self.origin(path, line)
        if origin.is_attached:
            message = f"in the row's {from_disk(path)}, line {line}: {message}"
        fault = Fault((origin.file, origin.line, fix), lambda: origin.problem(message, fix))
        return Finding(path, fault, is_error)


def finding_of(path: str, problem: Problem, *, is_error: bool = True) -> Finding:
    return Finding(path, Fault(problem, lambda: problem), is_error)


def table(parent: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    """The table that `keys` lead to, or an empty one."""
    for key in keys:
        value = parent.get(key)
        parent = value if isinstance(value, dict) else {}
    return parent
