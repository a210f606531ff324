"""Finding the tasks in a folder."""

import os
from collections.abc import Iterable
from difflib import get_close_matches

from harbor_names import CONFIG_FILE
from task_verify._report import VerifyError

_SIGNS_OF_A_TASK = (CONFIG_FILE, "instruction.md")


def chosen_tasks(dataset: str, only: Iterable[str] | None, limit: int | None) -> dict[str, str]:
    """Each task's folder, by its id. `dataset` may itself be one task."""
    top = os.path.abspath(dataset)
    try:
        names = sorted(name for name in os.listdir(top) if not name.startswith("."))
    except OSError as error:
        raise VerifyError(f"{dataset}: {error.strerror}.", "Give a folder of tasks.") from None
    # A task that lacks one of the two is dropped by Harbor without a word, so it must fail here.
    tasks = {
        _id_of(name): f"{top}/{name}"
        for name in names
        if any(os.path.lexists(f"{top}/{name}/{sign}") for sign in _SIGNS_OF_A_TASK)
    }
    if CONFIG_FILE in names:
        tasks = {_id_of(os.path.basename(top)): top}
    if not tasks:
        fix = f"Give the folder whose subfolders each have a {CONFIG_FILE}."
        raise VerifyError(f"{dataset}: there is no task here.", fix)
    wanted = tasks.keys() if only is None else set(only)
    if unknown := sorted(wanted - tasks.keys()):
        like = (get_close_matches(unknown[0], tasks, 1) or list(tasks))[0]
        raise VerifyError(f"{dataset}: there is no task {unknown[0]!r}.", f"One is {like!r}.")
    return dict([(task, folder) for task, folder in tasks.items() if task in wanted][:limit])


def _id_of(name: str) -> str:
    return os.fsencode(name).decode(errors="surrogateescape")
