"""Runs a command, and turns every way that it can end into a message and an exit status."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import attrs

from fs_install import ConflictError, InstallError
from task_render import ParameterizedError, Problem
from taskmint._cli import commands
from taskmint._cli.arguments import parse_arguments
from taskmint._cli.console import Console, counted

_MOST_PROBLEMS_SHOWN = 30
_INTERRUPTED = 130
_CLOSED_PIPE = 141  # What a shell reports for a program that SIGPIPE ended.


def run() -> NoReturn:
    # A render makes many small objects and next to no cycles, so collecting often is wasted.
    gc.set_threshold(100_000)
    status = main(sys.argv[1:])
    # All output is flushed and every lock released. Freeing each object would only take time.
    os._exit(status)


def main(words: Sequence[str]) -> int:
    arguments = parse_arguments(words)
    console = Console(quiet=arguments.quiet)
    try:
        try:
            return int(getattr(commands, arguments.command)(arguments, console))
        except BrokenPipeError:
            raise
        except (ParameterizedError, InstallError, OSError) as error:
            _report(error, console, as_json=arguments.json and not isinstance(error, OSError))
            return 1
    except BrokenPipeError:
        return _CLOSED_PIPE
    except KeyboardInterrupt:
        console.error("interrupted")
        return _INTERRUPTED


def _report(error: Exception, console: Console, *, as_json: bool) -> None:
    problems = _problems_of(error)
    if as_json:
        errors = [attrs.asdict(problem) for problem in problems]
        console.result(f"{json.dumps({'errors': errors})}\n".encode())
    if isinstance(error, ConflictError):
        listed = "".join(f"\n  {conflict}" for conflict in error.conflicts)
        head = f"{error.path}: nothing was changed, because of {counted(len(problems), 'conflict')}"
        console.error(f"{head}:{listed}\n  fix: {problems[0].fix}")
    else:
        for problem in problems[:_MOST_PROBLEMS_SHOWN]:
            console.error(str(problem))
        if len(problems) > _MOST_PROBLEMS_SHOWN:
            console.error(
                f"and {len(problems) - _MOST_PROBLEMS_SHOWN:,} more problems; --json lists all"
            )


def _problems_of(error: Exception) -> Sequence[Problem]:
    if isinstance(error, ParameterizedError):
        return error.problems
    if isinstance(error, ConflictError):
        fix = "Move your work into the template or out of the output, or discard it with --force."
        return [Problem(str(c), f"{error.path}/{c.name}", fix=fix) for c in error.conflicts]
    if isinstance(error, InstallError):
        return [Problem(error.reason, error.path)]
    assert isinstance(error, OSError)
    return [Problem(error.strerror or str(error), str(error.filename or ""))]
