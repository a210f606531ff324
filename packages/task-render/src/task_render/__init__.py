"""Reads a template folder and rows, and describes each task's files, values escaped.

It writes nothing.
"""

lazy from task_render._logic.settings import Settings
lazy from task_render._problems import (
    Fault,
    ParameterizedError,
    Problem,
    Problems,
    printable,
    refusal,
)
lazy from task_render._rows.files import STANDARD_INPUT
lazy from task_render._rows.formats import FORMATS
lazy from task_render._rows.keys import KEY_LENGTH, RowKeys, key_of
lazy from task_render._rows.reader import RowReader
lazy from task_render._rows.row_format import RowFormat
lazy from task_render._rows.sources import RowsInput, RowSource, StrPath
lazy from task_render._rows.values import Keyed
lazy from task_render._scope import Row, Scope
lazy from task_render._template.file import File
lazy from task_render._template.folder import check_template_folder, is_template_folder, snapshot
lazy from task_render._template.names import (
    SKIPPED_FILES,
    TEMPLATE_MARKER,
    from_disk,
    on_disk,
    rendered_name,
)
lazy from task_render._template.options import Options
lazy from task_render._template.origin import Origin
lazy from task_render._template.prose import parse_pattern, render_text
lazy from task_render._template.template import Task, Template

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
