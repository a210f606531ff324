"""The dataset that a command's arguments describe."""

from argparse import Namespace

import attrs

from task_render import parse_pattern, refusal
from taskmint._dataset import Dataset


def chosen_dataset(arguments: Namespace) -> Dataset:
    pattern = None if arguments.id is None else parse_pattern(arguments.id, "--id")
    if pattern and not pattern.placeholders and arguments.limit != 1:
        field = arguments.id if arguments.id.isidentifier() else "row_number"
        fix = f"Name a field between two braces, in single quotes: --id '{{{{ {field} }}}}'."
        raise refusal(f"{arguments.id!r} would be every row's id.", "--id", fix=fix)
    options = {k: v for k, v in vars(arguments).items() if k in attrs.fields_dict(Dataset)}
    given = {key: value for key, value in (options | {"id": pattern}).items() if value is not None}
    # An adapter brings a dataset of its own, which the options only narrow.
    return attrs.evolve(arguments.dataset or Dataset(arguments.template), **given)
