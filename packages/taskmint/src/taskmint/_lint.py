"""Everything that would stop a render, or make Harbor drop or fail a task."""

import os
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from fs_install import Progress
from task_render import ParameterizedError, Problem, Row, from_disk
from taskmint._manifest import IgnoreRules, ignore_rules, recipe_for
from taskmint._recipe import Recipe
from taskmint._report import LintReport, OnProgress

_BUILD_FILES = ("Dockerfile", "docker-compose.yaml", "singularity-compose.yaml")
Validator = Callable[[str, str], Iterator[Problem]]
"""Takes the text of a task.toml, and the file that its problems name."""
_TASKS_PER_UPDATE = 256


def lint(make_recipe: Callable[[], Recipe], progress: OnProgress | None) -> LintReport:
    validate, count = _harbor_validator(), 0
    try:
        recipe = make_recipe()
        for count, _ in enumerate(_checked_rows(recipe, validate), 1):
            if progress and count % _TASKS_PER_UPDATE == 0:
                progress(Progress("staging", count, recipe.reader.estimate()))
        recipe.problems.raise_if_any()
    except ParameterizedError as error:
        return LintReport(error.problems, count, validate is not None)
    return LintReport((), count, validate is not None)


def _checked_rows(recipe: Recipe, validate: Validator | None) -> Iterator[Row]:
    """Those that can be rendered. What is wrong goes to the recipe's problems."""
    template, problems, is_first = recipe.load_template(), recipe.problems, True

    @lru_cache(maxsize=256)
    def findings(
        config: str, origin: str, paths: tuple[str, ...], rules: IgnoreRules
    ) -> list[Problem]:
        unreadable: list[Problem] = []
        local_rules = []
        for rule in rules:
            try:
                recipe_for((), (rule,), template.folder)
                # A .gitignore decides only what is published, not what a local run sees.
                if rule[0] != ".gitignore":
                    local_rules.append(rule)
            except ParameterizedError as error:
                unreadable += error.problems
        shipped = recipe_for(paths, tuple(local_rules), template.folder).paths
        lacking = _missing_files(tomllib.loads(config), list(map(from_disk, paths)), shipped)
        return [
            *unreadable,
            *(validate(config, origin) if validate else ()),
            *(Problem(why, os.path.join(template.folder, p), fix=fix) for p, why, fix in lacking),
        ]

    for row in recipe.rows():
        try:
            files = template.render(row)
            if (config := template.config(row)) is None:  # Why is among the problems already.
                continue
            yield row
            if is_first:
                problems.add(ParameterizedError(*template.forgotten_marks(row)))
                is_first = False
            text, name = config.named(row.scope)
            if name:  # With one name for all, equal files are checked once.
                text = text.replace(f'"{name}"', '"org/task"')
            paths = tuple([file.path for file in files])
            if found := findings(text, config.origin, paths, ignore_rules(files)):
                raise ParameterizedError(*found)
        except ParameterizedError as error:
            problems.add(error, row)


def _harbor_validator() -> Validator | None:
    """Checks a task.toml against Harbor's own model, if Harbor is installed."""
    try:
        from harbor.models.task.config import TaskConfig
    except ImportError:
        return None

    def validate(config: str, file: str) -> Iterator[Problem]:
        try:
            TaskConfig.model_validate_toml(config)
        except (ValueError, TypeError, AttributeError) as error:
            whole = [{"loc": (), "msg": str(error)}]
            for detail in error.errors() if hasattr(error, "errors") else whole:
                key = ".".join(map(str, detail["loc"])) or "the file"
                message = f"Harbor would skip this task. {key}: {detail['msg']}."
                yield Problem(message, file, fix=f"Correct {key}.")

    return validate


def _table(parent: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _missing_files(
    config: Mapping[str, Any], paths: Collection[str], shipped: Collection[str]
) -> Iterator[tuple[str, str, str]]:
    """The path, the message and the fix for each."""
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
