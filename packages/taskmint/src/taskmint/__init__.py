"""Turn one template folder and a table of rows into a Harbor dataset."""

from taskmint import _code as _code  # Not lazy, since it must see the files before they are loaded.
lazy from fs_install import Conflict, ConflictError, InstallError, Progress
lazy from harbor_names import (
    DATASET_FILES,
    MAX_TASK_ID_BYTES,
    RECORD_FILES,
    RESERVED_TASK_IDS,
    TASKS_FILE,
    is_harbor_name,
    is_record_file,
)
lazy from task_render import (
    SKIPPED_FILES,
    TEMPLATE_MARKER,
    ParameterizedError,
    Problem,
    is_template_folder,
    render_text,
    rendered_name,
)
lazy from task_verify import Failure, VerifyError, VerifyProgress, VerifyReport, verify
lazy from taskmint._dataset import Dataset, render, rows
lazy from taskmint._gym import (
    TaskRow,
    read_rows,
    render_template_folder,
    rendered_task_toml,
    task_name_for,
)
lazy from taskmint._report import LintReport, Report
lazy from templating import DatasetField, TemplateValue, dataset_field, has_fields, parse, resolve

__version__ = "0.2.0"

__all__ = [
    "DATASET_FILES",
    "MAX_TASK_ID_BYTES",
    "RECORD_FILES",
    "RESERVED_TASK_IDS",
    "SKIPPED_FILES",
    "TASKS_FILE",
    "TEMPLATE_MARKER",
    "Conflict",
    "ConflictError",
    "Dataset",
    "DatasetField",
    "Failure",
    "InstallError",
    "LintReport",
    "ParameterizedError",
    "Problem",
    "Progress",
    "Report",
    "TaskRow",
    "TemplateValue",
    "VerifyError",
    "VerifyProgress",
    "VerifyReport",
    "dataset_field",
    "has_fields",
    "is_harbor_name",
    "is_record_file",
    "is_template_folder",
    "parse",
    "read_rows",
    "render",
    "render_template_folder",
    "render_text",
    "rendered_name",
    "rendered_task_toml",
    "resolve",
    "rows",
    "task_name_for",
    "verify",
]
