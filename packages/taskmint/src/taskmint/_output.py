"""What may be an output folder, and what a render may replace or remove in it."""

import os
from pathlib import Path

from fs_install import Conflict, ConflictError, Installed, Policy, Report
from harbor_names import CONFIG_FILE, LITTER, MANIFEST_FILE, ROOT_FILES, is_record_file
from task_render import ParameterizedError, RowReader, from_disk, refusal
from taskmint._report import task_ids

_MOST_REMOVED_UNASKED = 20


def is_task_folder(path: str | Path) -> bool:
    return os.path.isfile(f"{path}/{CONFIG_FILE}") and not is_record_file(os.path.basename(path))


POLICY = Policy(
    owner="taskmint",
    # The installer takes a plain name for a folder too, and only __pycache__ is one.
    litter=tuple(pattern.replace(".DS_Store", "[.]DS_Store") for pattern in LITTER),
    # A stray one of these would join the dataset unseen.
    claim=lambda path: path.name in ROOT_FILES or is_task_folder(path),
    # `harbor sync` and `harbor publish` rewrite it.
    overwrite=MANIFEST_FILE,
)


def check_output(template: str, output: str) -> None:
    """Refuse an output that could not be written without harm."""
    if not output:
        raise ParameterizedError("the output's path is empty.")
    if os.path.exists(output) and not os.path.isdir(output):
        fix = "Give a folder. If this file holds the rows, put --rows before it."
        raise refusal("the output is a file.", output, fix=fix)
    if _is_within(template, output):
        reason = "is the template" if _is_within(output, template) else "holds the template"
    elif _is_within(output, template):
        reason = "lies inside the template"
    else:
        return
    fix = "Give a folder of its own, for instance one beside the template."
    raise refusal(f"the output {reason}.", output, fix=fix)


def _is_within(path: str, folder: str) -> bool:
    # Comparing inodes also sees through bind mounts and file systems that ignore case.
    real = Path(os.path.realpath(path))
    return os.path.exists(folder) and any(
        os.path.exists(above) and os.path.samefile(above, folder) for above in (real, *real.parents)
    )


class Subset:
    """What stays in the output when `limit` or `only` chooses some of the rows."""

    def __init__(self, reader: RowReader, installed: Installed, output: str) -> None:
        foreign = installed.foreign() if reader.is_partial else set()
        self._ours = installed.keys() - foreign - {*ROOT_FILES} if reader.is_partial else set()
        self._unrecorded = {name for name in foreign if is_task_folder(f"{output}/{name}")}
        self._reader = reader
        # Without a record, as in a clone, a task is no stray if some row has its id.
        self.needs_every_id = bool(self._unrecorded)

    def staying(self) -> set[str]:
        """Once the rows are read: the entries that stay, whether they were chosen or not."""
        return self._ours | {n for n in self._unrecorded if self._reader.has_id(from_disk(n))}


class MassRemovalError(ConflictError):
    """Most tasks would go, which is what a cut-short pipe or the wrong output looks like."""

    fix = "Check the rows and the output folder. If it is meant, add --prune (prune=True)."

    def __str__(self) -> str:
        return f"{self.path}: {self.summary} {self.fix}"

    @property
    def summary(self) -> str:
        count, first = len(self.conflicts), from_disk(self.conflicts[0].name)
        return f"this would remove {count:,} tasks, more than half of all, starting with {first}."


def check_removals(plan: Report, output: str, installed: Installed) -> None:
    if len(plan.removed) <= _MOST_REMOVED_UNASKED:
        return
    # A stray task is a conflict of its own, which --prune would not settle.
    not_ours = installed.foreign() | {*ROOT_FILES}
    removed = [name for name in plan.removed if name not in not_ours]
    staying = task_ids((*plan.updated, *plan.unchanged, *plan.kept))
    if len(removed) > max(_MOST_REMOVED_UNASKED, len(staying)):
        conflicts = tuple(Conflict(name, reason="no row asks for it") for name in removed)
        raise MassRemovalError(os.path.realpath(output), conflicts)
