"""What may be an output folder, and what in it is a task."""

import os
from pathlib import Path

from harbor_names import CONFIG_FILE, is_record_file
from task_render import ParameterizedError, Problem


def check_output(template: str, output: str) -> None:
    """Refuse an output that could not be written without harm."""
    if not output:
        raise ParameterizedError("the output's path is empty.")
    if os.path.exists(output) and not os.path.isdir(output):
        fix = "Give a folder. If this file holds the rows, put --rows before it."
        raise ParameterizedError(Problem("the output is a file.", output, fix=fix))
    if _is_within(template, output):
        reason = "is the template" if _is_within(output, template) else "holds the template"
    elif _is_within(output, template):
        reason = "lies inside the template"
    else:
        return
    fix = "Give a folder of its own, for instance one beside the template."
    raise ParameterizedError(Problem(f"the output {reason}.", output, fix=fix))


def _is_within(path: str, folder: str) -> bool:
    # Comparing inodes also sees through bind mounts and file systems that ignore case.
    real = Path(os.path.realpath(path))
    return os.path.exists(folder) and any(
        os.path.exists(above) and os.path.samefile(above, folder) for above in (real, *real.parents)
    )


def is_task_folder(path: str | Path) -> bool:
    return os.path.isfile(f"{path}/{CONFIG_FILE}") and not is_record_file(os.path.basename(path))
