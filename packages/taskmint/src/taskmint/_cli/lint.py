"""The `lint` command."""

import json
from argparse import Namespace
from collections.abc import Callable, Sequence

import attrs

from task_render import Problem
from taskmint._cli.console import Console, as_utf8, counted
from taskmint._cli.dataset import chosen_dataset

_MOST_SHOWN = 30


def lint(arguments: Namespace, console: Console) -> int:
    report = chosen_dataset(arguments).lint(progress=console.progress)
    if not report.checked_with_harbor:
        console.note(
            "only the basic layout was checked. The tasks were not checked against Harbor's own "
            "rules, which need taskmint's harbor extra."
        )
    warnings = _show(report.warnings, lambda text: console.summary("warning:", text, "note"))
    errors = _show(report.problems, console.error)
    if arguments.json:
        result = {
            "errors": errors,
            "warnings": warnings,
            "tasks": report.tasks,
            "checked_with_harbor": report.checked_with_harbor,
        }
        console.result(f"{json.dumps(result)}\n".encode())
    if not errors:
        outcome = f"no errors, {counted(len(warnings), 'warning')}" if warnings else "no problems"
        console.summary(
            "Checked", f"{counted(report.tasks, 'task')} ({console.elapsed}): {outcome}"
        )
    return int(bool(errors))


def _show(problems: Sequence[Problem], say: Callable[[str], None]) -> list[dict[str, object]]:
    """Says the first few, and returns all as JSON values."""
    problems = [attrs.evolve(problem, file=as_utf8(problem.file)) for problem in problems]
    for problem in problems[:_MOST_SHOWN]:
        say(str(problem))
    if len(problems) > _MOST_SHOWN:
        say(f"and {len(problems) - _MOST_SHOWN:,} more problems; --json lists all")
    return [attrs.asdict(problem) for problem in problems]
