"""The `lint` command."""

import json
from argparse import Namespace

from task_render import ParameterizedError
from taskmint._cli.console import Console, counted
from taskmint._cli.dataset import chosen_dataset


def lint(arguments: Namespace, console: Console) -> int:
    report = chosen_dataset(arguments).lint(progress=console.progress)
    if not report.checked_with_harbor:
        console.note(
            "task.toml was not checked against Harbor's own model, since Harbor is not installed. "
            "taskmint's harbor extra brings it, on Python 3.12 or newer."
        )
    if report.problems:
        raise ParameterizedError(*report.problems)
    if arguments.json:
        result = {
            "errors": [],
            "tasks": report.tasks,
            "checked_with_harbor": report.checked_with_harbor,
        }
        console.result(f"{json.dumps(result)}\n".encode())
    console.summary("Checked", f"{counted(report.tasks, 'task')} ({console.elapsed}): no problems")
    return 0
