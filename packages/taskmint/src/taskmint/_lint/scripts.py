"""Test and solution scripts that no shell can run."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator

from task_render import File
from taskmint._lint.task import Finding, RenderedTask

_SCRIPT = re.compile(r"(?:steps/[^/]+/)?(?:tests/test|solution/solve)\.sh")


def script_findings(task: RenderedTask) -> Iterator[Finding]:
    """Harbor hands a script's bytes to the shell, so one in such as Latin-1 does run."""
    for path in filter(_SCRIPT.fullmatch, task.files):
        if task.has(path) and _is_utf16(task.files[path]):
            yield task.finding(path, "no shell can run this: it is UTF-16.", "Save it as UTF-8.")


def _is_utf16(file: File) -> bool:
    """Without a byte-order mark, half of a script's first letter is a NUL."""
    return (start := file.read(2)) in (BOM_UTF16_LE, BOM_UTF16_BE) or b"\0" in start
