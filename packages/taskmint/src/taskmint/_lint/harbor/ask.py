"""Asks Harbor's loader and lint about one task of each likeness."""

import os
import warnings
from collections.abc import Container, Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harbor.lint import lint_task
from harbor.lint.compose import ComposeLoadError
from harbor.models.task.task import Task, strip_canary

from harbor_names import COMPOSE_FILE, CONFIG_FILE
from task_render import File, Template
from taskmint._lint.harbor.choice import Choice, task_choice
from taskmint._lint.harbor.findings import from_lint, from_model
from taskmint._lint.harbor.likeness import likeness_of, settings_likeness
from taskmint._lint.harbor.manifest import dataset_rules, manifest_findings
from taskmint._lint.harbor.scratch import Scratch, is_read
from taskmint._lint.harbor.settings import Invalid, task_config
from taskmint._lint.layout import missing_files
from taskmint._lint.task import GYM_VERIFIER, TEST_SCRIPT, Finding, RenderedTask

_MOST_REMEMBERED = 4096
_SKIPPED = "Harbor would skip this task."


class _Settings(NamedTuple):
    """What Harbor makes of one task.toml."""

    invalid: list[Invalid]
    choice: Choice
    likeness: Hashable


class Harbor:
    """For the tasks of one template."""

    def __init__(self) -> None:
        self._scratch = Scratch()
        self._dataset_rules: Choice | None = None
        self._settings: dict[str, _Settings] = {}
        self._answers: dict[Hashable, list[Finding]] = {}
        self._why_no_compose = ""

    def close(self) -> None:
        self._scratch.close()

    def strip_canary(self, instruction: str) -> str:
        return str(strip_canary(instruction))

    def manifest_findings(
        self, template: Template, names: Container[str | None] | None
    ) -> list[Finding]:
        return list(manifest_findings(template, names))

    def findings(self, task: RenderedTask) -> list[Finding]:
        settings, files = self._settings_of(task), task.files
        found = [from_model(task, item, _SKIPPED) for item in settings.invalid]
        found += [from_model(task, i, "Harbor's lint fails.") for i in settings.choice.invalid]
        # Harbor stops at an invalid setting. With a step invalid, it is unclear what is needed.
        if settings.invalid and not any(item.keys[:1] == ("steps",) for item in settings.invalid):
            found += missing_files(task)
        if any(not item.kind for item in settings.invalid):
            return found  # Harbor's model crashed, and so would its lint.
        if task.has_only_gym_verifier:
            files = {**files, TEST_SCRIPT: _empty(TEST_SCRIPT)}
        why = self._why_no_compose
        if not why:
            try:
                return found + self._answer(task, files, settings)
            except ComposeLoadError as error:
                why = str(error)
                # Other causes, such as a variable that is not set, may be this row's alone.
                self._why_no_compose = why if "Docker CLI" in why else ""
        unchecked = [p for p in files if p.endswith(COMPOSE_FILE) and is_read(p) and task.has(p)]
        for path in unchecked:
            found.append(task.finding(path, "this file was not checked.", why, is_error=False))
        return found + self._answer(task, _with_dockerfiles_for(unchecked, files), settings)

    def _settings_of(self, task: RenderedTask) -> _Settings:
        if self._dataset_rules is None:
            self._dataset_rules = dataset_rules(task.template)
        if (settings := self._settings.get(task.config)) is None:
            config, invalid = task_config(task.settings)
            choice = task_choice(self._dataset_rules, task.settings)
            likeness = settings_likeness(task.settings, config)
            settings = _Settings(invalid, choice, likeness)
            _remember(self._settings, task.config, settings)
        return settings

    def _answer(
        self, task: RenderedTask, files: Mapping[str, File], settings: _Settings
    ) -> list[Finding]:
        if (likeness := likeness_of(task, files, settings.choice.rules, settings.likeness)) is None:
            return self._ask(task, files, settings)
        if (answer := self._answers.get(likeness)) is None:
            _remember(self._answers, likeness, answer := self._ask(task, files, settings))
        return answer

    def _ask(
        self, task: RenderedTask, files: Mapping[str, File], settings: _Settings
    ) -> list[Finding]:
        folder = self._scratch.task(files.values())
        found = [
            from_lint(task, folder, finding)
            for finding in lint_task(folder, selected_rules=settings.choice.rules)
            # The model has said that already, and in more words.
            if (finding.rule, finding.path) != ("invalid-task-config", str(folder / CONFIG_FILE))
        ]
        if settings.invalid or any(finding.is_error for finding in found):
            return found
        if why := _why_not_loaded(folder):
            found.append(task.finding("", f"{_SKIPPED} {why}", "Add or correct that."))
        elif task.has_only_gym_verifier:
            (folder / TEST_SCRIPT).unlink()
            if _why_not_loaded(folder):
                message = "only Gym runs this verifier, so Harbor itself would skip the task."
                fix = f"For Harbor, add {TEST_SCRIPT}."
                found.append(task.finding(GYM_VERIFIER, message, fix, is_error=False))
        return found


def _why_not_loaded(folder: Path) -> str | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            Task(folder)
        except (OSError, ValueError, RuntimeError) as error:
            return str(error).replace(f"{folder}{os.sep}", "").replace(f" {folder}", "")
        return None if Task.is_valid_dir(folder) else "Its loader does not take it for a task."


def _with_dockerfiles_for(composed: list[str], files: Mapping[str, File]) -> dict[str, File]:
    """To Harbor's layout, a Dockerfile is as good as a Compose file, and it needs no Docker."""
    stand_ins = [path.removesuffix(COMPOSE_FILE) + "Dockerfile" for path in composed]
    others = {path: file for path, file in files.items() if path not in composed}
    return {path: _empty(path) for path in stand_ins} | others


def _empty(path: str) -> File:
    return File(path, 0o644, b"")


def _remember(memory: dict[Any, Any], key: Hashable, value: object) -> None:
    if len(memory) >= _MOST_REMEMBERED:
        memory.clear()
    memory[key] = value
