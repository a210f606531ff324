"""Where the shell runs or evaluates something in the body of a here-document."""

import re

from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span

_ANYWHERE = r"\\.|\$[({[]|`"
_IN_COMMAND = r"""|[()"]|'[^']*'|(?<=\s)#[^\n]*|\bcase(?=\s+\S+\s+in\b)|\besac\b"""
# By what would close the innermost part that is open: all that means something there.
_MEANINGFUL = {
    closer: re.compile(pattern, re.DOTALL)
    for closer, pattern in {
        "": _ANYWHERE,
        "`": r"\\.|`",
        '"': f'{_ANYWHERE}|"',
        "}": f"{_ANYWHERE}|[{{}}]",
        "]": rf"{_ANYWHERE}|[\[\]]",
        ")": _ANYWHERE + _IN_COMMAND,
        "esac": _ANYWHERE + _IN_COMMAND,
    }.items()
}
_CLOSERS = {"(": ")", "{": "}", "[": "]", "`": "`", '"': '"', "case": "esac"}


def expansions(skeleton: Skeleton, body: Span) -> list[int]:
    """Where each outermost expansion opens and closes."""
    awaited, flips, (at, end) = [""], list[int](), body
    while found := _MEANINGFUL[awaited[-1]].search(skeleton.text, at, end):
        mark, at = found[0], found.end()
        if mark == awaited[-1]:
            awaited.pop()
        elif closer := _CLOSERS.get(mark.removeprefix("$")):
            awaited.append(closer)
        if (len(awaited) > 1) != len(flips) % 2:
            flips.append(at)
    return flips
