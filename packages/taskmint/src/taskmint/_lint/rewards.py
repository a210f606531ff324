"""Test scripts that seem to write no reward. Only running one can prove it."""

import re
from collections.abc import Callable, Iterator

from task_render import File
from taskmint._lint.task import Finding, RenderedTask

# Harbor's two files, and its library that writes them.
_REWARD = re.compile(rb"reward(?:\.txt|\.json|[-_]?kit)")
_COMMENT_LINE = re.compile(rb"(?m)^[ \t]*#.*")
_LONGEST_SCRIPT = 1 << 18


def reward_findings(task: RenderedTask, has_reward: Callable[[File], bool]) -> Iterator[Finding]:
    """`has_reward` is `names_reward`, with a cache for the files that rows share."""
    for prefix in task.steps:
        folders = (f"{prefix}tests/", "tests/")
        scripts = (f"{folder}test.{suffix}" for folder in folders for suffix in ("sh", "bat"))
        script = next(filter(task.has, scripts), None)
        if script is None or has_reward(task.files[script]):
            continue
        # The script may leave it to a file beside it, or to one in the image.
        helpers = (f for p, f in task.files.items() if p.startswith((*folders, "environment/")))
        if not any(map(has_reward, helpers)):
            message = "this test seems to write no reward, and Harbor fails a trial without one."
            fix = "Write 1 or 0 to /logs/verifier/reward.txt. The exit status does not count."
            yield task.finding(script, message, fix, is_error=False)


def names_reward(file: File) -> bool:
    data = file.read(_LONGEST_SCRIPT)
    return b"reward" in data and _REWARD.search(_COMMENT_LINE.sub(b"", data)) is not None
