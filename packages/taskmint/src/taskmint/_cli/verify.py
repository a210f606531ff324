"""The `verify` command."""

import json
import os
import textwrap
from argparse import Namespace
from collections.abc import Iterable, Sequence

import attrs

import task_verify
from harbor_names import TASKS_FILE
from task_render import ParameterizedError, Problem, refusal, rendered_name
from task_verify import Failure, VerifyError, VerifyProgress
from taskmint._cli.console import Console, counted

_MOST_IDS_SHOWN = 10
_MOST_CAUSES_SHOWN = 10
_RUNS = {"oracle": " with the solution", "nop": " with nothing done"}


def verify(arguments: Namespace, console: Console) -> int:
    _refuse_template(dataset := arguments.output)
    so_far = VerifyProgress(0, 0, ())

    def show(update: VerifyProgress) -> None:
        nonlocal so_far
        so_far, remark = update, f"{len(update.failed):,} failed"
        # The time left is by the mean of all tasks, and the clock goes on while none ends.
        console.bar("Verifying", update.done, update.total, remark, smoothing=0, miniters=0)

    try:
        report = task_verify.verify(
            dataset,
            only=arguments.only,
            limit=arguments.limit,
            all=arguments.all,
            env=arguments.env,
            pass_env=arguments.pass_env,
            jobs=arguments.trials,
            progress=show,
        )
    except VerifyError as error:
        _tell_failures(so_far.failed, console)
        raise ParameterizedError(Problem(error.message, "", fix=error.fix)) from None
    except KeyboardInterrupt as interrupt:
        _tell_failures(so_far.failed, console)
        passed = counted(so_far.done - len(so_far.failed), "task")
        interrupt.add_note(f"{passed} passed so far, and the next verify goes on from there")
        raise
    _tell_failures(report.failed, console)
    if arguments.json:
        console.result(f"{json.dumps(attrs.asdict(report))}\n".encode())
    counts = {name: len(tasks) for name, tasks in attrs.asdict(report, recurse=False).items()}
    parts = ", ".join(f"{n:,} {name}" for name, n in counts.items() if n) or "nothing to do"
    summary = f"{counted(sum(counts.values()), 'task')} in {dataset} ({console.elapsed}): {parts}"
    console.summary("Verified", summary, "error" if report.failed else "done")
    return int(bool(report.failed))


def _refuse_template(folder: str) -> None:
    """A template has a task.toml too, and would be run as one task."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    is_marked = any(rendered_name(name) in ("task.toml", "instruction.md") for name in names)
    if is_marked or "taskmint.toml" in names or {"task.toml", TASKS_FILE} <= {*names}:
        fix = "Render it, and give verify the output."
        raise refusal("this is a template, not a dataset.", folder, fix=fix)


def _tell_failures(failures: Iterable[Failure], console: Console) -> None:
    by_cause: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        by_cause.setdefault((failure.cause, failure.run), []).append(failure)
    groups = sorted(by_cause.values(), key=len, reverse=True)
    for group in groups[:_MOST_CAUSES_SHOWN]:
        console.error(_described(group))
    if rest := sum(map(len, groups[_MOST_CAUSES_SHOWN:])):
        console.error(f"and {counted(rest, 'more task')} with other causes; --json lists all")


def _described(group: Sequence[Failure]) -> str:
    first, more = group[0], len(group) - _MOST_IDS_SHOWN
    ids = ", ".join(failure.task for failure in group[:_MOST_IDS_SHOWN])
    lines = [f"tasks: {ids}" + f" and {more:,} more" * (more > 0), first.log_end]
    lines += [first.log and f"log of {first.task}: {first.log}", f"fix: {first.fix}"]
    head = f"{counted(len(group), 'task')} failed{_RUNS.get(first.run, '')}: {first.cause}."
    return "\n".join([head, *(textwrap.indent(line, "  ") for line in lines if line)])
