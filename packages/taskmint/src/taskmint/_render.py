"""`render`: rows to tasks to entries to disk."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import attrs

import fs_install
from harbor_names import ROOT_FILES
from task_render import RowsInput
from taskmint._entries import Dataset
from taskmint._output import check_output
from taskmint._source import Source, StrPath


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
    """Tasks that were briefly missing, because the file system can't exchange folders."""
    diff: str = attrs.field(default="", repr=False)

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed or self.dataset_files)


def render(
    template: StrPath,
    output: StrPath,
    *,
    rows: RowsInput | None = None,
    encoding: str | None = None,
    task_id: object = None,
    fields: Mapping[str, object] | None = None,
    limit: int | None = None,
    only: str | int | Iterable[str | int] | None = None,
    files: StrPath | None = None,
    force: bool = False,
    dry_run: bool = False,
    diff: bool = False,
    check: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Callable[[fs_install.Progress], object] | None = None,
) -> Report:
    """Make `output` hold one task folder for each row.

    `rows` is a path, several paths or an iterable of mappings; by default the template's
    `tasks.jsonl`. `task_id` and each of `fields` is a template value. The other keywords are the
    command's options. With `dry_run`, `diff` or `check`, nothing is written.

    Raises `ParameterizedError` for bad input, `ConflictError` if someone's work would be lost, and
    `InstallError` if the disk fails. The first two leave the output as it was. After the third,
    every task is whole, and the next render finishes the job.
    """
    folder = os.fspath(output)
    check_output(os.fspath(template), folder)
    source = Source(
        template,
        rows=rows,
        encoding=encoding,
        task_id=task_id,
        fields=fields,
        limit=limit,
        only=only,
        files=files,
    )
    dataset, differ = Dataset(source, folder), None
    if diff:
        from taskmint._diff import Differ

        differ = Differ()

    def entries(installed: fs_install.Installed) -> Iterable[fs_install.Entry]:
        wanted = dataset.entries(installed)
        return differ.watch(wanted, installed) if differ else wanted

    def with_estimate(update: fs_install.Progress) -> None:
        if update.phase == "staging" and update.total is None:
            estimate = source.reader.estimate()
            update = attrs.evolve(update, total=estimate and max(estimate, update.done))
        if progress:
            progress(update)

    done = (fs_install.plan if dry_run or diff or check else fs_install.install)(
        folder,
        entries,
        key=dataset.key,
        policy=dataset.policy,
        force=force,
        jobs=jobs,
        timeout=timeout,
        progress=with_estimate if progress else None,
    )
    changed = (*done.created, *done.updated)
    return Report(
        created=_task_ids(done.created),
        updated=_task_ids(done.updated),
        unchanged=_task_ids(done.unchanged),
        removed=_task_ids(done.removed),
        kept=_task_ids(done.kept),
        dataset_files=tuple(name for name in (*changed, *done.removed) if name in ROOT_FILES),
        saved=done.saved,
        not_atomic=done.not_atomic,
        diff=differ.text(changed, done.removed) if differ else "",
    )


def _task_ids(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        [
            name if name.isascii() else os.fsencode(name).decode(errors="surrogateescape")
            for name in names
            if name not in ROOT_FILES
        ]
    )
