"""The command line's grammar and help."""

import argparse
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
lazy import shlex

import taskmint
from task_render import FORMATS
from taskmint._cli.console import as_utf8
from templating import did_you_mean

_EPILOG = """\
examples:
  taskmint init my-template
  taskmint render my-template out
  taskmint verify out

exit status: 0 done, 1 refused or failed, 2 wrong usage, 130 interrupted"""
_EXAMPLES = {
    "render": """\
  taskmint render my-template out
  taskmint render my-template out --rows test.csv --id 'quiz-{{ row_number }}'
  taskmint render my-template out --check""",
    "init": """\
  taskmint init my-template
  taskmint init my-template --rows test.csv
  taskmint init my-template --rows test.csv --ask premise claim --answer verdict""",
    "show": """\
  taskmint show my-template capital
  taskmint show my-template capital solution/solve.sh""",
    "lint": "  taskmint lint my-template --rows test.csv --id 'quiz-{{ row_number }}'",
    "verify": """\
  taskmint verify out
  taskmint verify out --only capital --all
  taskmint verify out --env daytona --jobs 100 --pass-env JUDGE_API_KEY""",
}


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """Exits with 2 on wrong usage."""
    parser, commands = _build_parser()
    if not words:
        parser.exit(2, parser.format_help())
    arguments, unknown = parser.parse_known_args(words)
    if unknown:
        command = commands[arguments.command]
        options = tuple(re.findall(r"--[\w-]+", command.format_usage()))
        hint = did_you_mean(unknown[0], options) if unknown[0].startswith("-") else ""
        if "}}" in "".join(unknown):
            hint = " Put the pattern in single quotes: --id 'task-{{ row_number }}'."
        command.error(f"did not expect {shlex.join(unknown)}.{hint}")
    return arguments


class _Append(argparse.Action):
    """argparse's own `append` copies the list each time, which thousands of `--only` make slow."""

    def __call__(self, _: object, arguments: argparse.Namespace, value: object, *__: Any) -> None:
        values = getattr(arguments, self.dest) or []
        values.append(value)
        setattr(arguments, self.dest, values)


def _build_parser() -> tuple[argparse.ArgumentParser, Mapping[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="taskmint",
        description=taskmint.__doc__,
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"taskmint {taskmint.__version__}")
    commands = parser.add_subparsers(
        dest="command", required=True, title="commands", metavar="COMMAND"
    )

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=f"examples:\n{_EXAMPLES[name]}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name != "verify":
            shown = "DIR" if name == "init" else "TEMPLATE"
            added.add_argument("template", metavar=shown, help="the template's folder")
            _add_row_options(added, name)
        return added

    render = command("render", "write one task folder for each row")
    render.add_argument("output", metavar="OUTPUT", help="the dataset's folder")
    for flag, purpose in {
        "--force": "replace or remove edited and foreign tasks that are in the way",
        "--prune": "remove tasks that no row asks for, even if they are most of the dataset",
        "--dry-run": "say what would change, and write nothing",
        "--diff": "show what would change, and write nothing",
        "--check": "exit with 1 if the output is out of date, and write nothing",
    }.items():
        render.add_argument(flag, action="store_true", help=purpose)
    render.add_argument(
        "--jobs", type=at_least(int, 1), metavar="N", help="worker processes for a large render"
    )
    render.add_argument(
        "--timeout",
        type=at_least(float, 0),
        metavar="SECONDS",
        help="longest wait for another render",
    )
    _add_init_options(command("init", "write a working template"))
    show = command("show", "print one task, or one file of it")
    show.add_argument("task", type=as_utf8, metavar="ID", help="the task's id")
    show.add_argument("path", type=as_utf8, metavar="PATH", nargs="?", help="a file in the task")
    lint = command("lint", "report every problem, and write nothing")
    verify = command("verify", "prove that each task's solution earns 1, and doing nothing less")
    verify.add_argument("output", metavar="DATASET", help="a folder of Harbor tasks, or one task")
    _add_subset_options(verify.add_argument)
    add_verify_options(verify.add_argument)
    for reporting in (render, lint, verify):
        reporting.add_argument(
            "--json", action="store_true", help="print the result as one JSON object"
        )
        reporting.add_argument(
            "-q", "--quiet", action="store_true", help="print no summary or progress"
        )
    parser.set_defaults(json=False, quiet=False, limit=None, only=None, dataset=None)
    return parser, commands.choices


def _add_init_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns, where their names don't tell").add_argument
    add(
        "--ask",
        type=as_utf8,
        action="extend",
        nargs="+",
        default=[],
        metavar="COLUMN",
        help="what the agent sees, besides context and options",
    )
    add("--answer", type=as_utf8, metavar="COLUMN", help="what it must answer")
    readings = ("letter", "index-from-0", "index-from-1", "text")
    add("--answer-is", choices=readings, help="how the answer names the right option")


def _add_row_options(parser: argparse.ArgumentParser, command: str) -> None:
    add = parser.add_argument_group("rows").add_argument
    formats = "".join(f"{known.name}, " for known in FORMATS)
    add(
        "--rows",
        action=_Append,
        metavar="FILE",
        help=f"{formats}a folder of such, or - for standard input; repeatable",
    )
    add("--encoding", metavar="E", help="of rows with no byte-order mark (default: utf-8)")
    add(
        "--within", type=as_utf8, metavar="PATH", help="where the rows are in JSON, as in data.test"
    )
    add("--columns", type=as_utf8, metavar="A,B", help="the names for a table with no header")
    quotes = "whether quotes in a table enclose cells, or are ordinary letters"
    add("--quotes", action=argparse.BooleanOptionalAction, help=quotes)
    if command != "init":
        example = "derive each id, as in 'quiz-{{ row_number }}'"
        add("--id", type=as_utf8, metavar="PATTERN", help=example)
        add("--files", metavar="DIR", help="where {{ field | file }} finds its files")
    if command in ("render", "lint"):
        _add_subset_options(add)


def _add_subset_options(add: Callable[..., object]) -> None:
    add("--limit", type=at_least(int, 0), metavar="N", help="take only the first N tasks")
    purpose = "take only this task; repeatable"
    add("--only", type=as_utf8, action=_Append, metavar="ID", help=purpose)


def add_verify_options(add: Callable[..., object]) -> None:
    add("--all", action="store_true", help="also run the tasks that passed before")
    add("--env", metavar="NAME", help="run in this environment of Harbor's, such as daytona")
    purpose = "let tasks read this variable of the host; repeatable"
    add("--pass-env", action="append", default=[], metavar="NAME", help=purpose)
    purpose = "trials at a time (default: one for each core, and at least 4)"
    add("--jobs", dest="trials", type=at_least(int, 1), metavar="N", help=purpose)


def at_least(kind: Callable[[str], float], least: int) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if (number := kind(text)) >= least:
                return number
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected a number from {least} up, not {text!r}")

    return convert
