"""Reads a template folder and rows, and describes each task's files, values escaped.

It writes nothing.
"""

from task_render._logic.settings import Settings
from task_render._problems import Fault, ParameterizedError, Problem, Problems, printable, refusal
from task_render._rows.files import STANDARD_INPUT
from task_render._rows.formats import FORMATS
from task_render._rows.keys import KEY_LENGTH, RowKeys, key_of
from task_render._rows.reader import RowReader
from task_render._rows.row_format import RowFormat
from task_render._rows.sources import RowsInput, RowSource, StrPath
from task_render._rows.values import Keyed
from task_render._scope import Row, Scope
from task_render._template.file import File
from task_render._template.folder import check_template_folder, is_template_folder, snapshot
from task_render._template.names import (
    SKIPPED_FILES,
    TEMPLATE_MARKER,
    from_disk,
    on_disk,
    rendered_name,
)
from task_render._template.options import Options
from task_render._template.origin import Origin
from task_render._template.prose import parse_pattern, render_text
from task_render._template.template import Task, Template

__all__ = [
    "FORMATS",
    "KEY_LENGTH",
    "SKIPPED_FILES",
    "STANDARD_INPUT",
    "TEMPLATE_MARKER",
    "Fault",
    "File",
    "Keyed",
    "Options",
    "Origin",
    "ParameterizedError",
    "Problem",
    "Problems",
    "Row",
    "RowFormat",
    "RowKeys",
    "RowReader",
    "RowSource",
    "RowsInput",
    "Scope",
    "Settings",
    "StrPath",
    "Task",
    "Template",
    "check_template_folder",
    "from_disk",
    "is_template_folder",
    "key_of",
    "on_disk",
    "parse_pattern",
    "printable",
    "refusal",
    "render_text",
    "rendered_name",
    "snapshot",
]
