"""Keeping a render from replacing or removing its own inputs."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, reduce
lazy import fcntl

from fs_install import Report
from task_render import STANDARD_INPUT, Template, from_disk, refusal


def check_inputs_stay(plan: Report, output: str, rows: Iterable[str], template: Template) -> None:
    """Refuse a plan that changes an entry which is or holds an input, or a link to one."""
    if not (plan.updated or plan.removed):
        return
    named = [_standard_input() if path == STANDARD_INPUT else path for path in rows]
    output_identity = _identity(os.path.realpath(output))
    # Unless their folder is the output, the files in one share their fate. So one stands for all.
    attached = [
        os.path.join(folder, name)
        for folder, names in template.attachments.used.items()
        for name in (names if _identity(f"{folder}/") == output_identity else [min(names)])
    ]
    places, folders = _trace([*named, *template.inputs(), *attached, *template.attachments.links])
    inputs = {}  # By the entry of the output that holds them.
    for inside in [os.path.join(f, "") for f in folders if _identity(f) == output_identity]:
        for path in places:
            if path.startswith(inside):
                inputs[_identity(inside + path.removeprefix(inside).partition("/")[0])] = path
    for name in (*plan.updated, *plan.removed) if inputs else ():
        entry = os.path.join(output, name)
        if (identity := _identity(entry)) and identity in inputs:
            shown = from_disk(entry)
            message = f"this is an input of the render, which would replace or remove {shown}."
            raise refusal(message, inputs[identity], fix="Move it out of the output folder.")


def _identity(path: str) -> tuple[int, int] | None:
    """The same however the path is spelled: through a bind mount, or in another letter case."""
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_dev, status.st_ino
    return None


def _trace(paths: Iterable[str]) -> tuple[list[str], set[str]]:
    """Where each path leads and where each link on the way is; and the folders passed through."""
    places, folders = [], set()

    def follow(path: str) -> str:
        absolute = path if path.startswith("/") else os.path.join(os.getcwd(), path)
        return reduce(step, absolute.split("/"), "/")

    @cache  # Attachments are many, and share most of their way.
    def step(folder: str, name: str) -> str:
        folders.add(folder)
        path = os.path.normpath(os.path.join(folder, name))
        if not (os.path.islink(path) and os.path.exists(path)):  # A loop of links doesn't exist.
            return path
        places.append(path)
        return follow(os.path.join(folder, os.readlink(path)))

    targets = list(map(follow, paths))
    return places + targets, folders


def _standard_input() -> str:
    """A path that leads to the file on standard input, if that is a file."""
    if sys.platform == "darwin":  # There, /dev/stdin is no link to it.
        with suppress(OSError):
            return os.fsdecode(fcntl.fcntl(0, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return "/dev/stdin"
