"""Keeping a render from replacing or removing its own rows and attachments."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from fs_install import Report
from task_render import STANDARD_INPUT, refusal


def check_inputs_stay(
    plan: Report, output: str, rows: Iterable[str], files: str | None, attached: Iterable[str]
) -> None:
    """Refuse a plan that changes an entry which is or holds an input. `attached` are real paths."""
    if not (plan.updated or plan.removed):
        return
    named = [_standard_input() if path == STANDARD_INPUT else path for path in rows]
    paths = chain(*map(_links_and_target, filter(None, [*named, files])), attached)
    output_identity = _identity(os.path.realpath(output))

    @cache
    def is_output(folder: str) -> bool:
        return _identity(folder) == output_identity

    inputs = {}  # By the entry of the output that holds them.
    for path in paths:
        entry = path
        while (parent := os.path.dirname(entry)) != entry and not is_output(parent):
            entry = parent
        if parent != entry and (identity := _identity(entry)):
            inputs[identity] = path
    for name in (*plan.updated, *plan.removed) if inputs else ():
        entry = os.path.join(output, name)
        if (identity := _identity(entry)) and identity in inputs:
            message = f"this is an input of the render, which would replace or remove {entry}."
            raise refusal(message, inputs[identity], fix="Move it out of the output folder.")


def _identity(path: str) -> tuple[int, int] | None:
    """The same however the path is spelled: through a bind mount, or in another letter case."""
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_dev, status.st_ino
    return None


def _links_and_target(path: str) -> Iterator[str]:
    """Where `path` leads, and where each link on the way is."""
    yield os.path.realpath(path)
    for step in filter(os.path.islink, (Path(path), *Path(path).parents)):
        folder = os.path.realpath(step.parent)
        yield os.path.join(folder, step.name)
        if os.path.exists(step):  # Which a loop of links doesn't.
            yield from _links_and_target(os.path.join(folder, os.readlink(step)))


def _standard_input() -> str:
    """A path that leads to the file on standard input, if that is a file."""
    if sys.platform == "darwin":  # There, /dev/stdin is no link to it.
        import fcntl

        with suppress(OSError):
            return os.fsdecode(fcntl.fcntl(0, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return "/dev/stdin"
