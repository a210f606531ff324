"""An adapter's command line, with the options that Harbor's adapter repository asks for."""

import argparse
import os
import sys
from collections.abc import Sequence

from taskmint._cli.arguments import add_verify_options, at_least
from taskmint._cli.console import as_utf8
from taskmint._cli.main import carry_out
from taskmint._dataset import Dataset


def run_adapter(dataset: Dataset, words: Sequence[str] | None) -> None:
    parser = argparse.ArgumentParser(description="Write this benchmark's Harbor tasks.")
    add, output = parser.add_argument, _usual_output(dataset.template)
    add("--output-dir", dest="output", default=output, metavar="DIR", help="default: %(default)s")
    add("--limit", type=at_least(int, 0), metavar="N", help="take only the first N tasks")
    add("--task-ids", dest="only", nargs="+", type=as_utf8, metavar="ID", help="take only these")
    add("--overwrite", dest="force", action="store_true", help="replace edited and foreign tasks")
    for flag, purpose in {
        "--prune": "remove tasks that no row asks for, even if they are most of the dataset",
        "--check": "exit with 1 if the output is out of date, and write nothing",
        "--diff": "show what would change, and write nothing",
        "--json": "print the result as one JSON object",
        "--quiet": "print no summary or progress",
    }.items():
        add(flag, action="store_true", help=purpose)
    instead = parser.add_mutually_exclusive_group().add_argument
    for flag, (command, purpose) in {
        "--lint": ("lint", "report every problem, and write nothing"),
        "--verify": ("render_and_verify", "write the tasks, and then prove that they work"),
    }.items():
        instead(flag, dest="command", action="store_const", const=command, help=purpose)
    add_verify_options(parser.add_argument_group("with --verify").add_argument)
    parser.set_defaults(
        command="render", dataset=dataset, id=None, dry_run=False, jobs=None, timeout=None
    )
    arguments = parser.parse_args(words)
    if arguments.command == "render_and_verify" and (arguments.check or arguments.diff):
        parser.error("--verify writes the tasks, so it doesn't go with --check or --diff")
    sys.stdout.flush()  # Results go straight to the descriptor, after what the adapter printed.
    if status := carry_out(arguments):
        raise SystemExit(status)


def _usual_output(template: str) -> str:
    """That repository keeps a template at `<name>/task-template`, and its tasks in `datasets/`."""
    above, name = os.path.split(os.path.abspath(template))
    name = os.path.basename(above) if name == "task-template" else name
    return os.path.join("datasets", name.replace("_", "-"))
