"""What a task takes from outside its folder: images, variables of the host, and host paths."""

import os
import re
import tomllib
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path
from typing import Any

import attrs

from harbor_names import CONFIG_FILE, host_references

COMPOSE_FILE = "docker-compose.yaml"
# `$$` is a dollar. A name that `:-` or `-` follows has a default.
_REFERENCE = re.compile(r"\$(?:\$|(\w+)|\{([^}:?+-]+)(:?-)?)")
# Harbor sets these for Compose: ComposeInfraEnvVars and legacy_log_mount_env_vars.
_HARBORS = re.compile(
    r"(MAIN|PREBUILT)_IMAGE_NAME|CONTEXT_DIR|CPUS|MEMORY|EGRESS_CONTROL_\w+|(HOST|ENV)_\w+_PATH"
)


@attrs.frozen
class Needs:
    images: set[str] = attrs.Factory(set)
    variables: dict[str, bool] = attrs.Factory(dict)
    """By name, whether the task has a default for it."""
    host_paths: list[str] = attrs.Factory(list)
    """What its Compose files mount from outside the task."""

    def ask(self, name: str, *, has_default: bool) -> None:
        self.variables[name] = self.variables.get(name, True) and has_default


def needs_of(folder: str) -> Needs:
    """Raises `OSError` or `ValueError` if a file can't be read."""
    needs = Needs()
    config = tomllib.loads(Path(folder, CONFIG_FILE).read_text("utf-8"))
    values = dict(_leaves(config))
    needs.images.update(str(v) for keys, v in values.items() if keys[-1] == "docker_image")
    for keys in {keys for keys, _ in host_references(config)}:
        for name, has_default in _references(str(values[keys])):
            needs.ask(name, has_default=has_default)
    own = {str(keys[-1]) for keys in values if keys[-3:-1] == ("environment", "env")}
    for context in build_contexts(folder):
        for name in os.listdir(context):
            if "dockerfile" in name.lower() and os.path.isfile(path := f"{context}/{name}"):
                needs.images.update(_base_images(Path(path).read_text("utf-8-sig", "replace")))
            elif name == COMPOSE_FILE:
                _add_compose(needs, context, folder, own)
    return needs


def build_contexts(folder: str) -> list[str]:
    steps = glob(f"{escape(folder)}/steps/*/tests") if os.path.isdir(f"{folder}/steps") else []
    return list(filter(os.path.isdir, [f"{folder}/environment", f"{folder}/tests", *steps]))


def _base_images(dockerfile: str) -> set[str]:
    text = re.sub(r"\\\s*\n", " ", dockerfile)
    defaults = dict(reversed(re.findall(r"""(?im)^\s*ARG\s+(\w+)=["']?([^\s"']*)""", text)))
    stages = re.findall(r"(?im)^\s*FROM\s+(?:--\S+\s+)*(\S+)(?:[ \t]+AS\s+(\S+))?", text)
    named = {image for image, _ in stages} | set(re.findall(r"[-,]from=([^\s,]+)", text))
    return {
        re.sub(r"\$\{?(\w+)(?::-([^}]*))?\}?", lambda m: defaults.get(m[1]) or m[2] or "", image)
        for image in named - {name for _, name in stages} - {"scratch"}
        if not image.isdigit()
    }


def _add_compose(needs: Needs, context: str, folder: str, own: set[str]) -> None:
    import yaml

    try:
        # This loader takes Compose's own tags, and gives each value as its text.
        document = yaml.load(Path(context, COMPOSE_FILE).read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{COMPOSE_FILE}: {error}") from None
    if (settings := Path(context, ".env")).is_file():
        own = own | set(re.findall(r"(?m)^(?:export )?(\w+)=", settings.read_text("utf-8")))
    for keys, value in _leaves(document):
        asked, table = list(_references(value)), keys[-2:-1]
        if table in (("environment",), ("args",)):
            # With no value, Compose hands on the host's, if there is one.
            if isinstance(keys[-1], int) and "=" not in value:
                asked.append((value, True))
            elif isinstance(keys[-1], str) and value in ("", "~", "null"):
                asked.append((keys[-1], True))
        elif keys[-1:] == ("environment",):  # A secret or a config.
            asked.append((value, False))
        elif keys[-1:] == ("image",):
            needs.images.add(value)
        elif "volumes" in keys and (table == ("volumes",) or keys[-1] in ("source", "device")):
            source = value.partition(":")[0] if ":" in value or table != ("volumes",) else ""
            is_inside = Path(context, source).resolve().is_relative_to(Path(folder).resolve())
            needs.host_paths.extend([source] if source.startswith("~") or not is_inside else [])
        for name, has_default in asked:
            if name and name not in own and not _HARBORS.fullmatch(name):
                needs.ask(name, has_default=has_default)


def _references(text: str) -> Iterator[tuple[str, bool]]:
    for bare, braced, default in _REFERENCE.findall(text):
        if (name := bare or braced) and not name[0].isdigit():
            yield name, bool(default)


def _leaves(value: Any, keys: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(child, (*keys, key))
    elif value is not None:
        yield keys, value
