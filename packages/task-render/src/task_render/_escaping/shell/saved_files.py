"""Here-documents that are saved to a file, which the script may go on to run."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from task_render._escaping.marks import Span
from task_render._escaping.shell.commands import Use, use_of_input
from task_render._escaping.shell.syntax import HereDocument
from task_render._escaping.skeleton import Skeleton

_TARGET = re.compile(r"""(?:>|\btee(?: -a)?)\s*["']?([^\s"';|&<>]+)""")
_NAME = re.compile(r"""(?:\./)?([^\s"';|&<>()]+)""")


def saved_as(skeleton: Skeleton, document: HereDocument) -> str:
    """The file, or "" for none."""
    found = _TARGET.search(skeleton.text, *skeleton.marks.line_around(document.opening))
    return found[1] if found else ""


def use_of_saved(skeleton: Skeleton, document: HereDocument, file: str) -> Use:
    """What first runs `file` after `document`, if anything does."""
    runs = skeleton.once(_runs_of, file)
    index = bisect_left(runs, document.closing[1], key=lambda run: run[0])
    return runs[index][1] if index < len(runs) else "text"


def _runs_of(skeleton: Skeleton, file: str) -> list[tuple[int, Use]]:
    """The start of each line that runs `file`, and how it does."""
    name = max(_NAME.findall(file), key=len, default="")
    return [
        (start, use)
        for start, end in skeleton.once(_lines_by_name).get(name, ())
        for use in _uses(skeleton.text[start:end], file)
        if use != "text"
    ]


def _lines_by_name(skeleton: Skeleton) -> dict[str, dict[Span, None]]:
    lines: dict[str, dict[Span, None]] = {}
    for found in _NAME.finditer(skeleton.text):
        lines.setdefault(found[1], {})[skeleton.marks.line_around(found.span())] = None
    return lines


def _uses(line: str, file: str) -> Iterator[Use]:
    path = rf"""["']?(?:\./)?{re.escape(file.removeprefix("./"))}["']?(?![^\s;&|)])"""
    for found in re.finditer(rf"(?:^|[;&|(])[ \t]*((?:[^\s;&|]+[ \t]+)*?){path}", line):
        if found[1]:
            yield use_of_input(found[1].split())
        else:
            yield "python" if file.endswith(".py") else "shell"
