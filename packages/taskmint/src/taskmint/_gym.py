"""NeMo Gym's public functions that no package offers in just that form."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import harbor_names
from task_render import ParameterizedError, Problems, RowReader, StrPath, refusal
from taskmint._dataset import render

_parse_task_toml = lru_cache(maxsize=64)(harbor_names.TaskToml.parse)


@dataclass(frozen=True)  # As Gym's is, for callers that use `dataclasses` on it.
class TaskRow:
    task_id: str
    task_data: dict[str, Any]


def render_template_folder(template: StrPath, output: StrPath) -> Path:
    """`render` with `prune`, since Gym removes any number of tasks. Returns `output`."""
    render(template, output, prune=True)
    return Path(output)


def read_rows(template: StrPath) -> list[TaskRow]:
    """The checked rows of the template's `tasks.jsonl`."""
    problems, reader = Problems(), RowReader(os.path.join(template, harbor_names.TASKS_FILE))
    rows = [TaskRow(row.task_id, row.fields) for row in reader.read(problems)]
    problems.raise_if_any()
    return rows


def rendered_task_toml(text: str, task_id: str, *, where: str) -> str:
    """`text` with `[task].name` set to `<org>/<task_id>`. `where` opens any error message."""
    try:
        return _parse_task_toml(text).named(task_id)[0]
    except harbor_names.NamingError as error:
        raise refusal(str(error), str(where), error.line) from None


def task_name_for(template_name: str, task_id: str) -> str:
    """`<org>/<task_id>`, with the org of `template_name`."""
    try:
        return harbor_names.task_name_for(template_name, task_id)
    except harbor_names.NamingError as error:
        raise ParameterizedError(str(error)) from None
