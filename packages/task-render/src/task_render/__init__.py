"""Reads a template folder and rows, and describes each task's files, values escaped.

It writes nothing.
"""

from task_render._file_names import (
    SKIPPED_FILES,
    TEMPLATE_MARKER,
    names_a_field,
    on_disk,
    rendered_name,
    stray_placeholders,
)
from task_render._folder import SourceFile, check_template_folder, is_template_folder
from task_render._problems import ParameterizedError, Problem, Problems, printable
from task_render._prose import parse_pattern, render_text
from task_render._rows.reader import Row, RowReader
from task_render._rows.sources import RowsInput
from task_render._tasks import Task
from task_render._template import Template

__all__ = [
    "SKIPPED_FILES",
    "TEMPLATE_MARKER",
    "ParameterizedError",
    "Problem",
    "Problems",
    "Row",
    "RowReader",
    "RowsInput",
    "SourceFile",
    "Task",
    "Template",
    "check_template_folder",
    "is_template_folder",
    "names_a_field",
    "on_disk",
    "parse_pattern",
    "printable",
    "render_text",
    "rendered_name",
    "stray_placeholders",
]
