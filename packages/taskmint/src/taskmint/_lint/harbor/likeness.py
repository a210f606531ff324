"""Which tasks Harbor's loader and lint can't tell apart, so that one answers for them all.

A task's *likeness* holds all that those look at. Of a file that they search, it holds what
Harbor's own search of that one file finds, which takes a small part of the time of a whole lint.
The facts, and the private functions, are those of Harbor 0.26 and 0.32. Where another has
changed the functions, or has a rule that is not listed here, every task is asked about.
"""

import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from harbor.lint import task as rules
from harbor.lint.compose import lint_image
from harbor.models.task.artifacts import convention_source_for_os, validate_artifact_entries
from harbor.models.task.config import TaskOS
from harbor.models.task.task import strip_canary

from harbor_names import COMPOSE_FILE
from task_render import File
from taskmint._lint.harbor.scratch import is_read
from taskmint._lint.harbor.search import CHANGED, NOWHERE, RULES_FOR_FILES, search
from taskmint._lint.task import RenderedTask, table

_KNOWN_RULES = RULES_FOR_FILES.union(
    """
    invalid-task-config unknown-config-field invalid-task-files unused-harborignore root-agent
    shared-verifier overlapping-artifacts artifact-log-overlap compose-privileged
    compose-additional-capabilities compose-writable-bind-mount compose-external-bind-mount
    compose-symlink-bind-mount
    """.split()  # noqa: SIM905
)
# The settings whose values only Harbor's model looks at, or the functions in `settings_likeness`.
_FREE_VALUES = re.compile(
    r"\w+_(sec|mb)|description|version|keywords|email|cpus|gpus|gpu_types|memory|storage|workdir"
    r"|command|retries|min_reward|allowed_hosts|url|args|artifacts|source|destination|exclude"
)
_FOLDERS = re.compile(r"environment|steps(/[^/]+)?|(steps/[^/]+/)?(tests|solution)")


def likeness_of(
    task: RenderedTask, files: Mapping[str, File], chosen: frozenset[str], settings: Hashable
) -> Hashable:
    """None if there is no telling what Harbor looks at. `settings` is a `settings_likeness`."""
    with suppress(*CHANGED):
        if settings is not None and chosen <= _KNOWN_RULES:
            return chosen, settings, _files_likeness(task, files, chosen)
    return None


def settings_likeness(settings: Mapping[str, Any], config: Any) -> Hashable:
    with suppress(*CHANGED):
        return _settings_likeness(settings, config)
    return None


def _settings_likeness(settings: Mapping[str, Any], config: Any) -> Hashable:
    """`config` is Harbor's `TaskConfig` for them, or None if they are invalid."""
    if config is None:  # Then Harbor looks only for unknown settings.
        return _outline(settings)
    artifacts = [config.artifacts, *(step.artifacts for step in config.steps or ())]
    overlaps = tuple(
        (step, index, over)
        for step, entries in enumerate(artifacts)
        for index, entry in enumerate(entries)
        if any(over := _overlaps_logs(getattr(entry, "source", entry)))
    )
    usual = convention_source_for_os(config.environment.os)
    collisions = tuple(
        (step, collision.describe())
        for step, entries in enumerate(artifacts)
        for collision in validate_artifact_entries(
            [*config.artifacts, *entries] if step else entries, convention_source=usual
        )
    )
    return _outline(settings), overlaps, collisions


@lru_cache(maxsize=256)
def _overlaps_logs(source: str) -> tuple[bool, ...]:
    return tuple(rules._artifact_overlaps_logs(source, system) for system in TaskOS)


def _outline(value: object, key: str = "") -> Hashable:
    """The keys, and the values that matter."""
    if key in ("metadata", "env") and isinstance(value, dict):
        return None  # Any key may stand in these.
    if key in ("task", "authors") and isinstance(value, dict):
        value = value | {"name": ""}
    if isinstance(value, dict):
        return tuple([(name, _outline(child, name)) for name, child in value.items()])
    if isinstance(value, list):
        items = [_outline(child, key) for child in value]
        return tuple(items) if any(items) else None
    if key == "docker_image" and isinstance(value, str):
        return bool(value), bool(lint_image(value, NOWHERE))
    return None if _FREE_VALUES.fullmatch(key) else repr(value)


def _files_likeness(
    task: RenderedTask, files: Mapping[str, File], chosen: frozenset[str]
) -> Hashable:
    """`files` are the task's, as Harbor is to see them. `chosen` are the rules in force."""
    likeness: list[Hashable] = [task.row.variants, task.has_only_gym_verifier]
    for path in filter(_matters, files):
        file, name = files[path], path.rpartition("/")[2]
        if file.content is None:
            likeness.append(f"{path}/")
        elif name == "instruction.md":
            likeness.append((path, bool(strip_canary(task.text(path)).strip())))
        elif name in ("Dockerfile", "test.sh", "solve.sh"):
            # The template's lines, since a long value moves those of the task.
            lines = search(name, file.read())
            found = [(task.origin(path, n), rule) for n, rule in lines if rule in chosen]
            likeness.append((path, *[(at.file, at.line, rule) for at, rule in found]))
        elif name == COMPOSE_FILE:
            likeness.append(_compose_likeness(task, files))
        else:
            likeness.append((path, file.content if name == ".harborignore" else None))
    return tuple(likeness)


@lru_cache(maxsize=4096)
def _matters(path: str) -> bool:
    return is_read(path) or _FOLDERS.fullmatch(path) is not None


def _compose_likeness(task: RenderedTask, files: Mapping[str, File]) -> Hashable:
    """Compose reads the tasks' variables, and any file that one of its own files names."""
    owners = (task.settings, *task.steps.values())
    tables = [table(task.settings, "environment", "env")]
    tables += [table(owner, "verifier", "environment", "env") for owner in owners]
    own = {p: f.read() for p, f in files.items() if p.endswith((".yaml", ".yml", ".env"))}
    text = repr(tables) + b"\n".join(own.values()).decode(errors="replace")
    named = [f for p, f in files.items() if p in own or p.rpartition("/")[2] in text]
    return repr(tables), tuple(named)
