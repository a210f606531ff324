"""The commands. Each returns its exit status."""

import json
import os
from argparse import Namespace
lazy import shlex

import fs_install
from task_render import on_disk, refusal
from taskmint._cli.console import Console, counted
from taskmint._cli.dataset import chosen_dataset
from taskmint._recipe import row_format
from taskmint._report import Report
from templating import did_you_mean
lazy from taskmint._cli.lint import lint as lint  # `main` looks for every command here.
lazy from taskmint._cli.starter.choose import Wishes
lazy from taskmint._cli.starter.write import starter
lazy from taskmint._cli.verify import verify as verify

_OUTCOMES = ("created", "updated", "unchanged", "removed")
_MOST_LISTED = 20


def render(arguments: Namespace, console: Console) -> int:
    return int(_render(arguments, console).changed and arguments.check)


def render_and_verify(arguments: Namespace, console: Console) -> int:
    """For an adapter. Only the verdict is its result."""
    report = _render(Namespace(**vars(arguments) | {"json": False}), console)
    tasks = [*report.created, *report.updated, *report.unchanged]
    return verify(Namespace(**vars(arguments) | {"only": tasks, "limit": None}), console)


def _render(arguments: Namespace, console: Console) -> Report:
    is_dry = arguments.dry_run or arguments.diff or arguments.check
    report = chosen_dataset(arguments).render(
        arguments.output,
        force=arguments.force,
        prune=arguments.prune,
        dry_run=is_dry,
        diff=arguments.diff,
        jobs=arguments.jobs,
        timeout=arguments.timeout,
        progress=console.progress,
    )
    _note_side_effects(report, console)
    if arguments.json:
        lists = (*_OUTCOMES, "kept", "dataset_files", "saved", "not_atomic", "leftovers")
        result: dict[str, object] = {name: list(map(str, getattr(report, name))) for name in lists}
        console.result(
            f"{json.dumps(result | ({'diff': report.diff} if arguments.diff else {}))}\n".encode()
        )
    elif arguments.diff:
        console.result(report.diff.encode(errors="surrogateescape"))
    elif is_dry:
        for name in ("created", "updated", "removed"):
            if ids := getattr(report, name):
                more = f" and {len(ids) - _MOST_LISTED:,} more" * (len(ids) > _MOST_LISTED)
                console.summary(f"Would {name[:-1]}", ", ".join(ids[:_MOST_LISTED]) + more, "note")
    is_stale = arguments.check and report.changed
    verb = "Out of date:" if is_stale else "Checked" if is_dry else "Rendered"
    console.summary(
        verb, _summary(report, arguments.output, is_dry, console), "error" if is_stale else "done"
    )
    return report


def _note_side_effects(report: Report, console: Console) -> None:
    for path in report.saved:
        console.note(f"an edited file was replaced; the edited copy is {path}")
    for path in report.leftovers:
        console.note(f"{path} could not be deleted. It holds no edit, so its owner may delete it")
    if report.not_atomic:
        tasks = counted(len(report.not_atomic), "task")
        console.note(f"this file system can't swap in one step, so {tasks} briefly lacked files")


def _summary(report: Report, output: str, is_dry: bool, console: Console) -> str:
    tasks = counted(len(report.created) + len(report.updated) + len(report.unchanged), "task")
    parts = [
        f"{len(ids):,} {f'to {name[:-1]}' if is_dry and name != 'unchanged' else name}"
        for name in _OUTCOMES
        if (ids := getattr(report, name))
    ]
    parts += [f"{len(report.kept):,} not chosen and kept"] * bool(report.kept)
    parts += [f"{name} {'to change' if is_dry else 'changed'}" for name in report.dataset_files]
    return f"{tasks} in {output} ({console.elapsed}): {', '.join(parts) or 'nothing to do'}"


def init(arguments: Namespace, console: Console) -> int:
    folder, rows = arguments.template, arguments.rows or []
    if os.path.isfile(folder):
        fix = f"Name a new folder first: taskmint init my-template --rows {shlex.quote(folder)}"
        raise refusal("this is a file, not a folder.", folder, fix=fix)
    form = row_format(vars(arguments))
    asked = tuple(arguments.ask)
    wishes = Wishes(asked, arguments.answer, arguments.answer_is, form.columns is not None)
    made = starter(folder, rows, form, wishes)
    try:
        fs_install.create(folder, made.entries)
    except fs_install.ConflictError as error:
        taken = ", ".join(conflict.name for conflict in error.conflicts)
        message = f"init never overwrites, and this has {taken}."
        raise refusal(message, folder, fix="Name a new folder.") from None
    for note in made.notes:
        console.note(note)
    console.summary("Created", f"{folder}: {made.summary}. Next, run:")
    real = os.path.abspath(folder)
    beside = os.path.relpath(f"{real}-dataset") if not os.path.isabs(folder) else f"{real}-dataset"
    command = ["taskmint", "render", folder, beside]
    command += [word for path in made.rows_to_give for word in ("--rows", path)]
    console.result(os.fsencode(f"{shlex.join(command)}\n"))
    return 0


def show(arguments: Namespace, console: Console) -> int:
    files = chosen_dataset(arguments).show(arguments.task)
    if arguments.path is None:
        for path, data in files.items():
            data = f"({len(data):,} bytes, binary)".encode() if b"\0" in data else data
            name = os.fsencode(on_disk(path))
            console.result(b"==> %s <==\n%s\n\n" % (name, data.removesuffix(b"\n")))
    elif (path := os.path.normpath(arguments.path)) in files:
        console.result(files[path])
    else:
        message = f"the task has no file {path!r}.{did_you_mean(path, tuple(files))}"
        fix = f"Name one of: {', '.join(list(files)[:_MOST_LISTED])}."
        raise refusal(message, arguments.task, fix=fix)
    return 0
