"""Harbor's findings about a task's folder, as findings about the template."""

import re
from pathlib import Path
from typing import Any

from harbor_names import CONFIG_FILE
from task_render import Fault, Problem
from taskmint._lint.harbor.keys import Keys, line_of
from taskmint._lint.harbor.settings import Invalid
from taskmint._lint.task import Finding, RenderedTask, table

ERRORS = frozenset({"invalid-task-config", "unknown-config-field", "invalid-task-files"})
_SETTING = re.compile(r"Unknown field ['\"](.*?)['\"];|([\w.\[\]]+): ")
# The messages of these rules don't always begin with the setting that they are about.
_SETTING_OF_RULE = {
    "shared-verifier": "verifier.environment_mode",
    "overlapping-artifacts": "artifacts",
}


def from_lint(task: RenderedTask, folder: Path, found: Any) -> Finding:
    """`found` is a `LintFinding` about `folder`."""
    path, line = str(Path(found.path).relative_to(folder)).removesuffix("."), found.line
    rule, is_error = str(found.rule), found.rule in ERRORS
    # Most of Harbor's messages are what is wrong, a semicolon, and what to do.
    what, _, how = found.message.partition("; ")
    fix = how[:1].upper() + how[1:]
    if what.startswith("Missing") and task.has(path):
        fix = "Take it out of .harborignore."
    if not is_error:
        fix = f'{fix} To allow this, put "{rule}" in ignore under [metadata.harbor.lint].'.lstrip()
    named = _SETTING.match(found.message)
    setting = (named[1] or named[2] or "") if named else _SETTING_OF_RULE.get(rule, "")
    if rule == "shared-verifier":
        modes = [table(step, "verifier").get("environment_mode") for step in task.steps.values()]
        setting = f"steps[{modes.index('shared')}].{setting}" if "shared" in modes else setting
    if path == CONFIG_FILE:
        line = line_of(task.text(path), _keys(setting))
    finding = task.finding(path, f"{what.rstrip('.')} ({rule}).", fix, line, is_error=is_error)
    return finding._replace(fault=finding.fault._replace(cause=(finding.fault.cause, setting)))


def from_model(task: RenderedTask, invalid: Invalid, effect: str) -> Finding:
    def describe() -> Problem:  # Only for the first such row, since finding the line is slow.
        origin = task.origin(CONFIG_FILE, line_of(task.text(CONFIG_FILE), invalid.keys))
        message = f"{effect} {invalid.name}: {invalid.why}."
        return origin.problem(message, f"Correct {invalid.name}.")

    cause = task.origin(CONFIG_FILE).file, invalid.keys, invalid.kind
    return Finding(CONFIG_FILE, Fault(cause, describe))


def _keys(setting: str) -> Keys:
    """`steps[0].name` is `("steps", 0, "name")`."""
    parts = re.findall(r"\[(\d+)\]|([^.\[]+)", setting)
    return tuple(name or int(index) for index, name in parts)
