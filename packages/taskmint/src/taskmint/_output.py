"""What may be an output folder, and what a render may replace or remove in it."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from fs_install import Conflict, ConflictError, Installed, Policy, Report, is_within
from harbor_names import CONFIG_FILE, LITTER, MANIFEST_FILE, ROOT_FILES, is_record_file
from taskmint._recipe import Recipe
from taskmint._report import task_ids
lazy from task_render import ParameterizedError, Row, RowKeys, Template, from_disk, refusal

_MOST_REMOVED_UNASKED = 20


def is_task_folder(path: str | Path) -> bool:
    return os.path.isfile(f"{path}/{CONFIG_FILE}") and not is_record_file(os.path.basename(path))


POLICY = Policy(
    owner="taskmint",
    litter="__pycache__",
    litter_files=LITTER,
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
    if is_within(template, output):
        reason = "is the template" if is_within(output, template) else "holds the template"
    elif is_within(output, template):
        reason = "lies inside the template"
    else:
        return
    fix = "Give a folder of its own, for instance one beside the template."
    raise refusal(f"the output {reason}.", output, fix=fix)


def _files_in(output: str) -> set[str]:
    """Its entries that are no folders, and so no tasks."""
    with suppress(FileNotFoundError), os.scandir(output) as entries:
        return {entry.name for entry in entries if not entry.is_dir()}
    return set()


def files_beside(template: Template, plan: Report, output: str) -> set[str]:
    """The names in `plan` that are no tasks: also what was beside them, and is now to go."""
    going = _files_in(output).intersection(plan.removed) if plan.removed else ()
    return {*ROOT_FILES, *template.dataset_files, *going}


class Subset:
    """What stays in the output when `limit` or `only` chooses some of the rows."""

    def __init__(
        self, recipe: Recipe, template: Template, installed: Installed, output: str
    ) -> None:
        is_partial = recipe.reader.is_partial
        foreign = installed.foreign() if is_partial else set()
        self._ours = installed.keys() - foreign - _files_in(output) if is_partial else set()
        self._unrecorded = {name for name in foreign if is_task_folder(f"{output}/{name}")}
        self._recipe, self._reader, self._template = recipe, recipe.reader, template
        files = template.files_folder if template.has_attachments else None
        self._may_lose_attachments = bool(files and installed and is_within(output, files))

    def rows(self, keys: RowKeys | None) -> Iterator[Row]:
        """The chosen rows. The others are read too, if they have a say in what must stay."""
        return self._recipe.rows(
            keys=keys,
            # Without a record, as in a clone, a task is no stray if some row has its id.
            to_the_end=bool(self._unrecorded) or self._may_lose_attachments,
            on_unchosen=self._template.note_attachments if self._may_lose_attachments else None,
        )

    def staying(self) -> set[str]:
        """Once the rows are read: the entries that stay, whether they were chosen or not."""
        return self._ours | {n for n in self._unrecorded if self._reader.has_id(from_disk(n))}


class MassRemovalError(ConflictError):
    """Most tasks would go, which is what a cut-short pipe or the wrong output looks like."""

    fix = "Check the rows and the output folder. If it is meant, add --prune (prune=True)."

    def __init__(self, path: str, conflicts: tuple[Conflict, ...]) -> None:
        super().__init__(path, conflicts)
        tasks, first = f"{len(conflicts):,} tasks", conflicts[0].name
        self.summary = f"this would remove {tasks}, more than half of all, starting with {first}."
        self.reason = f"{self.summary} {self.fix}"


def check_removals(plan: Report, output: str, installed: Installed, beside: Container[str]) -> None:
    if len(plan.removed) <= _MOST_REMOVED_UNASKED:
        return
    # A stray task or another tool's file is a conflict of its own, which --prune would not settle.
    foreign = installed.foreign()
    removed = [n for n in plan.removed if n not in foreign and is_task_folder(f"{output}/{n}")]
    staying = task_ids((*plan.updated, *plan.unchanged, *plan.kept), beside)
    if len(removed) > max(_MOST_REMOVED_UNASKED, len(staying)):
        conflicts = tuple(Conflict(name, reason="no row asks for it") for name in removed)
        raise MassRemovalError(os.path.realpath(output), conflicts)
