"""What a whole task needs."""

import os
import tomllib
from glob import escape, glob
from pathlib import Path

from harbor_names import COMPOSE_FILE, CONFIG_FILE, host_references
from task_verify._needs.compose import ComposeReader
from task_verify._needs.dockerfile import images_in
from task_verify._needs.record import Needs
from task_verify._needs.values import leaves, references


def needs_of(folder: str) -> Needs:
    """Raises `OSError` or `ValueError` if a file can't be read."""
    needs = Needs()
    config = tomllib.loads(Path(folder, CONFIG_FILE).read_text("utf-8"))
    values = dict(leaves(config))
    needs.images.update(str(v) for keys, v in values.items() if keys[-1] == "docker_image")
    for keys in {keys for keys, _ in host_references(config)}:
        for name, has_default in references(str(values[keys])):
            needs.ask(name, has_default=has_default)
    own = {str(keys[-1]) for keys in values if keys[-3:-1] == ("environment", "env")}
    for context in build_contexts(folder):
        needs.images.update(images_in(context))
        if os.path.exists(file := f"{context}/{COMPOSE_FILE}"):
            ComposeReader(needs, Path(folder).resolve(), Path(context), {*own}).read(Path(file))
    return needs


def build_contexts(folder: str) -> list[str]:
    steps = glob(f"{escape(folder)}/steps/*/tests") if os.path.isdir(f"{folder}/steps") else []
    return list(filter(os.path.isdir, [f"{folder}/environment", f"{folder}/tests", *steps]))
