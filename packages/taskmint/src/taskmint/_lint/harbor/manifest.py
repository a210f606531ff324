"""dataset.toml, by Harbor's model of it."""

import re
import tomllib
from collections.abc import Container, Iterator, Mapping
from functools import partial
from os.path import join
from typing import Any

from harbor.models.dataset.manifest import DatasetManifest

from harbor_names import MANIFEST_FILE, METRIC_FILE
from task_render import Origin, Template
from taskmint._lint.harbor.choice import Choice, dataset_choice
from taskmint._lint.harbor.keys import line_of
from taskmint._lint.harbor.settings import validated
from taskmint._lint.task import Finding, finding_of

_SOME_DIGEST = f"sha256:{'0' * 64}"
_NO_BREAK_IN_TOML = re.compile("[\x85\u2028\u2029]")  # Though `splitlines` takes them for one.


def dataset_rules(template: Template) -> Choice:
    """The rules of Harbor's lint that hold for a task that chooses none itself."""
    return dataset_choice(tomllib.loads(_text(template)))


def manifest_findings(template: Template, names: Container[str | None] | None) -> Iterator[Finding]:
    """`names` are those of all tasks, if they are known."""
    text, file = _text(template), join(template.folder, MANIFEST_FILE)
    document = tomllib.loads(text)
    is_for_gym = document.pop("gym", None) is not None  # Gym keeps its own table in this file.
    invalid = list(dataset_choice(document).invalid)
    if template.manifest:
        _fill_digests(document, template, names)
        invalid += validated(partial(DatasetManifest.model_validate, extra="forbid"), document)[1]
    elif MANIFEST_FILE in template.dataset_files and not is_for_gym:
        message = "this has no [dataset] table, so Harbor can't publish the dataset."
        fix = 'Add [dataset], with name = "my-org/my-dataset".'
        yield finding_of(MANIFEST_FILE, Origin(file).problem(message, fix), is_error=False)
    for item in invalid:
        if item.kind == "extra_forbidden":
            message, fix = f"Harbor has no setting {item.name}.", "Remove or correct it."
        else:
            message = f"Harbor can't read this file. {item.name}: {item.why}."
            fix = f"Correct {item.name}."
        origin = Origin(file, text, line_of(_NO_BREAK_IN_TOML.sub(" ", text), item.keys))
        yield finding_of(MANIFEST_FILE, origin.problem(message, fix))


def _text(template: Template) -> str:
    file = template.dataset_files.get(MANIFEST_FILE)
    return file.read().decode() if file else ""


def _fill_digests(
    document: Mapping[str, Any], template: Template, names: Container[str | None] | None
) -> None:
    """In the author's own entries, as a render would."""
    for entry in document.get("tasks", ()):
        if names is None or entry["name"] in names:
            entry["digest"] = _SOME_DIGEST
    for entry in document.get("files", ()):
        if entry["path"] == METRIC_FILE and METRIC_FILE in template.dataset_files:
            entry["digest"] = _SOME_DIGEST
