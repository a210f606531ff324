"""Instructions that would not reach the agent whole."""

import re
from collections.abc import Callable, Iterator

from taskmint._lint.task import Finding, RenderedTask

# A template's line that is meant as a canary: a comment or a GUID that says so, or such a field.
_MEANT_AS_CANARY = re.compile(r"(?i)<!--.*canary|canary\W+guid\b|\{\{\s*canary\b")


def instruction_findings(
    task: RenderedTask, strip_canary: Callable[[str], str] | None
) -> Iterator[Finding]:
    for path in filter(task.has, [f"{prefix}instruction.md" for prefix in task.steps]):
        try:
            text = task.files[path].read().decode()
        except UnicodeDecodeError:
            yield task.finding(
                path, "Harbor can't read this: it is not UTF-8.", "Save it as UTF-8."
            )
            continue
        text = text.replace("\r\n", "\n").replace("\r", "\n")  # As Harbor reads it.
        kept = strip_canary(text) if strip_canary else text
        if line := _first_line_from_row(task, path, text.removesuffix(kept)):
            message = "Harbor would take the row's text here for a canary line, and strip it."
            fix = "Begin the instruction with a line of your own, such as 'Answer this question.'"
            yield task.finding(path, message, fix, line)
        elif not kept.strip():
            fix = "Write the task here, or leave out the rows that have none."
            yield task.finding(path, "the instruction is empty.", fix, 1 if text else None)


def _first_line_from_row(task: RenderedTask, path: str, stripped: str) -> int | None:
    for number, line in enumerate(stripped.splitlines(), 1):
        origin = task.origin(path, number) if line.strip() else None
        source = origin.source if origin and origin.is_marked else ""
        if "{{" in source and not _MEANT_AS_CANARY.search(source):
            return number
    return None
