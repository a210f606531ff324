"""Runs a command, and turns every way that it can end into a message and an exit status."""

import gc
import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import attrs

from fs_install import ConflictError, InstallError
from task_render import ParameterizedError, Problem, on_disk
from taskmint._cli import commands
from taskmint._cli.arguments import parse_arguments
from taskmint._cli.console import Console, as_utf8, counted, occupy_closed_streams
from taskmint._output import MassRemovalError

_MOST_PROBLEMS_SHOWN = 30
_INTERRUPTED = 130
_CLOSED_PIPE = 141  # What a shell reports for a program that SIGPIPE ended.


def run() -> NoReturn:
    # A render makes many small objects and next to no cycles, so collecting often is wasted.
    gc.set_threshold(500_000)
    occupy_closed_streams()
    status = carry_out(parse_arguments(sys.argv[1:]))
    # All output is flushed and every lock released. Freeing each object would only take time.
    os._exit(status)


def carry_out(arguments: Namespace) -> int:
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
    except KeyboardInterrupt as interrupt:
        console.error("interrupted")
        _print_notes(interrupt, console)
        return _INTERRUPTED


def _report(error: Exception, console: Console, *, as_json: bool) -> None:
    problems = [attrs.evolve(p, file=as_utf8(p.file)) for p in _problems_of(error)]
    shown, more = problems[:_MOST_PROBLEMS_SHOWN], len(problems) - _MOST_PROBLEMS_SHOWN
    if isinstance(error, ConflictError) and not isinstance(error, MassRemovalError):
        listed = "".join(f"\n  {problem.message}" for problem in shown)
        head = f"{error.path}: nothing was changed, because of {counted(len(problems), 'conflict')}"
        console.error(f"{head}:{listed}\n  fix: {problems[0].fix}")
    else:
        for problem in shown:
            console.error(str(problem))
    if more > 0:
        console.error(f"and {more:,} more problems; --json lists all")
    _print_notes(error, console)
    if as_json:
        errors = [attrs.asdict(problem) for problem in problems]
        with suppress(OSError):  # The failure is told already, and the exit status will say so.
            console.result(f"{json.dumps({'errors': errors})}\n".encode())


def _print_notes(error: BaseException, console: Console) -> None:
    """They say where edits were saved before the render failed."""
    for note in getattr(error, "__notes__", ()):
        console.note(note, even_if_quiet=True)


def _problems_of(error: Exception) -> Sequence[Problem]:
    if isinstance(error, ParameterizedError):
        return error.problems
    if isinstance(error, MassRemovalError):
        return [Problem(error.summary, error.path, fix=error.fix)]
    if isinstance(error, ConflictError):
        fix = "Move your work into the template or out of the output, or discard it with --force."
        return [
            Problem(str(c), f"{error.path}/{on_disk(c.name)}", fix=fix) for c in error.conflicts
        ]
    if isinstance(error, InstallError):
        return [Problem(error.reason, error.path)]
    assert isinstance(error, OSError)
    return [Problem(error.strerror or str(error), str(error.filename or ""))]
