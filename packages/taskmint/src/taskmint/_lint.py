"""Everything that would stop a render, or make Harbor drop or fail a task."""

import os
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

from fs_install import Content, Progress
from harbor_names import CONFIG_FILE, NamingError, is_ignore_file
from task_render import Problem, Row, Template, names_a_field, stray_placeholders
from taskmint._listing import recipe_for
from taskmint._source import Source, bytes_of

_BUILD_FILES = ("Dockerfile", "docker-compose.yaml", "singularity-compose.yaml")
Fault = tuple[str, str, str]
"""The path in the template, the message and the fix."""
Validator = Callable[[str, str], Iterator[Fault]]
_TASKS_PER_UPDATE = 256


def lint_tasks(
    source: Source, validate: Validator | None, progress: Callable[[Progress], object]
) -> int:
    """The number of tasks. Raises `ParameterizedError` with every problem."""
    template, rows = source.template, source.rows()
    count = 0

    @lru_cache(maxsize=256)
    def faults(
        config: str, paths: tuple[tuple[str, int], ...], rules: tuple[tuple[str, bytes], ...]
    ) -> list[Fault]:
        names = tuple(path for path, _ in paths)
        try:
            recipe_for(names, rules)
            # A .gitignore decides only what is published, not what a local run sees.
            shipped = recipe_for(names, tuple(r for r in rules if r[0] != ".gitignore")).paths
        except NamingError as error:
            return [(error.subject, f"this {error.rule}", "Correct the rule.")]
        model_faults = list(validate(config, template.config_name)) if validate else []
        return model_faults + list(_layout_faults(tomllib.loads(config), names, shipped))

    for task in filter(None, map(template.task, rows)):
        count += 1
        if count == 1:
            source.problems.extend(_forgotten_marks(source.folder, template, task.row))
        if count % _TASKS_PER_UPDATE == 0:
            progress(Progress("staging", count, source.reader.estimate()))
        files = task.files()
        config = bytes_of(files[CONFIG_FILE]).decode()
        if task.harbor_name:  # With one name for all, equal files are checked once.
            config = config.replace(f'"{task.harbor_name}"', '"org/task"')
        rules = tuple(
            (path, bytes_of(content)) for path, content in files.items() if is_ignore_file(path)
        )
        for path, message, fix in faults(config, task.paths, rules):
            describe = partial(Problem, message, os.path.join(source.folder, path), fix=fix)
            source.problems.add_for_row((path, fix), describe, task.row.location, task.row.task_id)
    source.problems.raise_if_any()
    return count


def _forgotten_marks(folder: str, template: Template[Content], row: Row) -> Iterator[Problem]:
    """Unmarked files that name a field. Under environment/, braces may be the agent's to fill."""
    for file in template.sources:
        if (
            file.copy
            and isinstance(file.copy.source, bytes)
            and not file.path.startswith("environment/")
        ):
            text, path = file.copy.source.decode(errors="replace"), os.path.join(folder, file.path)
            named = (
                span
                for name, span in stray_placeholders(text)
                if names_a_field(name, row.fields, {})
            )
            if span := next(named, None):
                stem, suffix = os.path.splitext(os.path.basename(path))
                message = (
                    "this file is not marked, so every task would get the placeholder as it is."
                )
                yield Problem.in_text(
                    message, path, text, span, f"Rename it to {stem}.template{suffix}."
                )


def harbor_validator() -> Validator | None:
    """Checks a task.toml against Harbor's own model, if Harbor is installed."""
    try:
        from harbor.models.task.config import TaskConfig
    except ImportError:
        return None

    def validate(config: str, file: str) -> Iterator[Fault]:
        try:
            TaskConfig.model_validate_toml(config)
        except (ValueError, TypeError, AttributeError) as error:
            whole = [{"loc": (), "msg": str(error)}]
            for detail in error.errors() if hasattr(error, "errors") else whole:
                key = ".".join(map(str, detail["loc"])) or "the file"
                yield (
                    file,
                    f"Harbor would skip this task. {key}: {detail['msg']}.",
                    f"Correct {key}.",
                )

    return validate


def _table(parent: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _layout_faults(
    config: Mapping[str, Any], paths: Collection[str], shipped: Collection[str]
) -> Iterator[Fault]:
    environment = _table(config, "environment")
    if not environment.get("docker_image") and not any(
        f"environment/{f}" in paths for f in _BUILD_FILES
    ):
        fix = "Add environment/Dockerfile, or set docker_image under [environment]."
        yield "environment", "Harbor has no environment to run the task in.", fix
    steps = config.get("steps")
    named = [s for s in steps if isinstance(s, dict)] if isinstance(steps, list) else []
    for prefix, step in [(f"steps/{step.get('name')}/", step) for step in named] or [("", {})]:
        if f"{prefix}instruction.md" not in paths:
            fix = f"Add {prefix}instruction.template.md."
            yield f"{prefix}instruction.md", "Harbor would skip a task with no instruction.", fix
        verifier = {**_table(config, "verifier"), **_table(step, "verifier")}
        folders = dict.fromkeys([f"{prefix}tests", "tests"])
        if _brings_its_own_tests(verifier, folders, paths):
            continue
        system = _table(verifier, "environment").get("os", environment.get("os"))
        scripts = [
            f"{f}/test.{'bat' if str(system).lower() == 'windows' else 'sh'}" for f in folders
        ]
        if not any(script in shipped for script in scripts):
            ignored = any(script in paths for script in scripts)
            fix = "Take it out of .harborignore." if ignored else f"Add {scripts[0]}."
            yield scripts[0], "Harbor would skip a task with no test script.", fix


def _brings_its_own_tests(
    verifier: Mapping[str, Any], folders: Collection[str], paths: Collection[str]
) -> bool:
    """A verifier with an image of its own needs no script in the task."""
    separate = verifier.get("environment_mode") == "separate" or "environment" in verifier
    has_build = any(f"{folder}/{file}" in paths for folder in folders for file in _BUILD_FILES)
    return separate and bool(has_build or _table(verifier, "environment").get("docker_image"))
