"""`render`: rows to tasks to disk."""

import fs_install
from task_render import ParameterizedError
from taskmint._output import POLICY, Subset, check_removals, files_beside
from taskmint._recipe import Recipe
from taskmint._report import OnProgress, Report, conflicts_as_text, report_of, with_estimate
lazy from taskmint._diff import Differ
lazy from taskmint._inputs import check_inputs_stay
lazy from taskmint._keys import Keys
lazy from taskmint._manifest import Listing, adopt_plain_manifest
lazy from taskmint._tasks import Tasks


@conflicts_as_text()
def render_dataset(
    recipe: Recipe,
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
    reader, problems = recipe.reader, recipe.problems
    progress = with_estimate(progress, reader) if progress else None
    with fs_install.transaction(
        output, POLICY, dry_run=dry_run, force=force, jobs=jobs, timeout=timeout, progress=progress
    ) as out:
        template = recipe.load_template(out.umask)
        keys, listing = Keys(template, reader, out), Listing(template, reader.is_partial)
        differ = Differ(out)
        through = differ if diff else out
        tasks = Tasks(template, keys, listing, out, through, force)
        is_up_to_date = not problems and tasks.reuse_all()
        if not is_up_to_date:
            subset = Subset(recipe, template, out.installed, output)
            for row in subset.rows(keys.of_rows(tasks.ids_by_row_key())):
                try:
                    if tasks.reuse(row):
                        continue
                    if problems:  # Nothing will be installed, so only look for more problems.
                        listing.check(template.render(row), row)
                    else:
                        tasks.render(row)
                except ParameterizedError as error:
                    problems.add(error, row)
            problems.raise_if_any()
            template.forget_names()
            out.keep(staying := subset.staying())
            listing.add_kept(staying, out.installed, output)
            adopt_plain_manifest(template, out)
            for file in listing.dataset_files():
                through.put(file.path, [file._replace(path="")])  # "" is the entry itself.
        plan = out.plan()
        check_inputs_stay(plan, output, reader.source.paths, template)
        if not (prune or force):
            check_removals(plan, output, out.installed, template.dataset_files)
        beside = files_beside(template, plan, output)
        done = out.commit(keys.of_all if is_up_to_date else keys.confirmed())
    return report_of(done, beside, differ.text(done) if diff else "")
