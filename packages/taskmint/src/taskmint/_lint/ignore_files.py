"""Ignore files that can't be read, or that would publish a task without what it needs to run."""

import re
from collections.abc import Iterator
from functools import lru_cache

from harbor_names import COMPOSE_FILE
from task_render import ParameterizedError, from_disk
from taskmint._lint.task import Finding, RenderedTask
from taskmint._manifest import IgnoreRules, ignore_rules, recipe_for

_GITIGNORE = ".gitignore"
_NEEDED = re.compile(
    r"(?:steps/[^/]+/)?(?:tests/|solution/|instruction\.md$)|task\.toml$"
    rf"|environment/(?:Dockerfile|{re.escape(COMPOSE_FILE)})$"
)


def ignore_findings(task: RenderedTask) -> Iterator[Finding]:
    rules = ignore_rules(task.files.values())
    unreadable = [(rule[0], why) for rule in rules if (why := _why_unreadable(rule))]
    for path, why in unreadable:
        yield task.finding(path, why, "Correct the rule.")
    if task.has(_GITIGNORE) and not unreadable:
        needed = tuple(path for path in task.files if _NEEDED.match(path) and task.has(path))
        for line, path in _unpublished(needed, rules).items():
            message = f"this rule keeps {from_disk(path)} from being published with the task."
            fix = "Narrow or remove it. To leave a file out on purpose, use a .harborignore."
            yield task.finding(_GITIGNORE, message, fix, line)


@lru_cache(maxsize=64)
def _why_unreadable(rule: tuple[str, bytes]) -> str | None:
    try:
        recipe_for((), (rule,), "")
    except ParameterizedError as error:
        return error.problems[0].message
    return None


@lru_cache(maxsize=64)
def _unpublished(paths: tuple[str, ...], rules: IgnoreRules) -> dict[int, str]:
    """For each line of the .gitignore that is to blame, one of the files that it leaves out."""
    otherwise = _published(paths, tuple(rule for rule in rules if rule[0] != _GITIGNORE))
    lost = otherwise - _published(paths, rules)
    lines = dict(rules)[_GITIGNORE].decode(errors="replace").splitlines()
    blamed: dict[int, str] = {}
    for number, line in reversed(list(enumerate(lines, 1))):  # The last rule that matches wins.
        if lost and (matched := lost - _published(tuple(lost), ((_GITIGNORE, line.encode()),))):
            blamed[number], lost = min(matched), lost - matched
    return dict(sorted(blamed.items()))


def _published(paths: tuple[str, ...], rules: IgnoreRules) -> set[str]:
    counted = set(recipe_for(paths, rules, "").paths)
    return {path for path in paths if from_disk(path) in counted}
