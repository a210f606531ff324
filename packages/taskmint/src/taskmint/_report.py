"""What a render tells its caller."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

import fs_install
from task_render import Problem, RowReader, from_disk

type OnProgress = Callable[[fs_install.Progress], object]


@attrs.frozen
class Report:
    """What a render did, or in a dry run would do. The first five hold task ids."""

    created: tuple[str, ...]
    updated: tuple[str, ...]
    unchanged: tuple[str, ...]
    removed: tuple[str, ...]
    kept: tuple[str, ...] = ()
    """Installed tasks that `limit` or `only` did not choose."""
    dataset_files: tuple[str, ...] = ()
    """The files beside the tasks that were created, updated or removed."""
    saved: tuple[Path, ...] = ()
    """Copies of edited files that were replaced, such as `dataset.toml` after `harbor sync`."""
    not_atomic: tuple[str, ...] = ()
    """Tasks that were briefly missing or incomplete, because the file system can't exchange."""
    diff: str = attrs.field(default="", repr=False)
    leftovers: tuple[Path, ...] = ()
    """Old versions of tasks that could not be deleted. They hold no edit, and block nothing."""

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed or self.dataset_files)


@attrs.frozen
class LintReport:
    problems: tuple[Problem, ...]
    """The errors."""
    tasks: int
    """How many could be rendered."""
    checked_with_harbor: bool
    warnings: tuple[Problem, ...] = ()
    """What is worth a look, though Harbor would load the task."""


def report_of(done: fs_install.Report, beside: Container[str], diff: str) -> Report:
    changed = (*done.created, *done.updated, *done.removed)
    return Report(
        created=task_ids(done.created, beside),
        updated=task_ids(done.updated, beside),
        unchanged=task_ids(done.unchanged, beside),
        removed=task_ids(done.removed, beside),
        kept=task_ids(done.kept, beside),
        dataset_files=tuple(from_disk(name) for name in changed if name in beside),
        saved=done.saved,
        not_atomic=tuple(map(from_disk, done.not_atomic)),
        diff=diff,
        leftovers=done.leftovers,
    )


def task_ids(names: Iterable[str], beside: Container[str]) -> tuple[str, ...]:
    """The ids of those of the output's entries that are tasks."""
    return tuple([from_disk(name) for name in names if name not in beside])


@contextmanager
def conflicts_as_text() -> Iterator[None]:
    """The installer spells names as `os` does in this locale. Spell them as a `Report` does."""
    try:
        yield
    except fs_install.ConflictError as error:
        conflicts = tuple(
            attrs.evolve(c, name=from_disk(c.name), edited=tuple(map(from_disk, c.edited)))
            for c in error.conflicts
        )
        respelled = type(error)(error.path, conflicts)
        for note in getattr(error, "__notes__", ()):
            respelled.add_note(note)
        raise respelled from None


def with_estimate(progress: OnProgress, reader: RowReader) -> OnProgress:
    """The installer has no total while rows still stream in, so give it the reader's guess."""

    def tell(update: fs_install.Progress) -> None:
        if update.phase == "staging" and update.total is None:
            estimate = reader.estimate()
            update = attrs.evolve(update, total=estimate and max(estimate, update.done))
        progress(update)

    return tell
