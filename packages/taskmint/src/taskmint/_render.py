"""`render`: rows to tasks to disk."""

import os
from collections.abc import Mapping

import fs_install
from task_render import ParameterizedError, Problems, RowsInput, StrPath, on_disk
from taskmint._dataset import Dataset, TaskIds
from taskmint._diff import Differ
from taskmint._inputs import check_inputs_stay
from taskmint._keys import Keys
from taskmint._manifest import Listing
from taskmint._output import POLICY, Subset, check_output, check_removals
from taskmint._report import OnProgress, Report, conflicts_as_text, report_of, with_estimate


@conflicts_as_text()
def render_dataset(
    dataset: Dataset,
    output: str,
    *,
    force: bool,
    prune: bool,
    dry_run: bool,
    diff: bool,
    jobs: int | None,
    timeout: float | None,
    progress: OnProgress | None,
) -> Report:
    check_output(dataset.template, output)
    reader, problems = dataset.reader(), Problems()
    progress = with_estimate(progress, reader) if progress else None
    with fs_install.transaction(
        output, POLICY, dry_run=dry_run, force=force, jobs=jobs, timeout=timeout, progress=progress
    ) as out:
        template = dataset.load_template(reader, problems, out.umask)
        keys, listing, differ = Keys(template, reader, out), Listing(template), Differ(out)
        put = differ.put if diff else out.put
        is_up_to_date = not problems and out.reuse_all(keys.of_all)
        if not is_up_to_date:
            subset = Subset(reader, out.installed, output)
            for row in subset.rows(template, problems):
                name, key = on_disk(row.task_id), keys.of(row)
                try:
                    if entry := out.reuse(name, key):
                        listing.add(entry, row)
                    elif not problems:
                        listing.add(put(name, template.render(row), key), row)
                    else:  # Nothing will be installed, so only look for more problems.
                        listing.check(template.render(row), row)
                except ParameterizedError as error:
                    problems.add(error, row)
            problems.raise_if_any()
            out.keep(staying := subset.staying())
            listing.add_kept(staying, out.installed, output)
            for file in listing.dataset_files():
                put(file.path, [file._replace(path="")])  # The path "" is the entry itself.
        plan = out.plan()
        check_inputs_stay(plan, output, reader.source.paths, template.inputs())
        if not (prune or force):
            check_removals(plan, output, out.installed)
        done = out.commit(keys.of_all if is_up_to_date else keys.confirmed())
    return report_of(done, differ.text(done) if diff else "")


def render(
    template: StrPath,
    output: StrPath,
    *,
    rows: RowsInput | None = None,
    encoding: str | None = None,
    task_id: object = None,
    fields: Mapping[str, object] | None = None,
    limit: int | None = None,
    only: TaskIds | None = None,
    files: StrPath | None = None,
    force: bool = False,
    prune: bool = False,
    dry_run: bool = False,
    diff: bool = False,
    check: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: OnProgress | None = None,
) -> Report:
    """Make `output` hold one task folder for each row.

    `rows` is a path, several paths or an iterable of mappings; by default the template's
    `tasks.jsonl`. `task_id` and each of `fields` is a template value. The other keywords are the
    command's options. With `dry_run`, `diff` or `check`, nothing is written.

    Raises `ParameterizedError` for bad input, `ConflictError` if someone's work or most of the
    tasks would be lost, and `InstallError` if the disk fails. The first two leave the output as it
    was. After the third, every task is whole, and the next render finishes the job.
    """
    dataset = Dataset(
        template=template,
        rows=rows,
        encoding=encoding,
        task_id=task_id,
        fields=fields,
        limit=limit,
        only=only,
        files=files,
    )
    return render_dataset(
        dataset,
        os.fspath(output),
        force=force,
        prune=prune,
        dry_run=dry_run or check or diff,
        diff=diff,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
    )
