"""What a Compose file needs, with the files that it includes."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import attrs
lazy import yaml

from task_verify._needs.dockerfile import base_images, images_in
from task_verify._needs.record import Needs
from task_verify._needs.values import Keys, filled, leaves, references

# Harbor sets these for Compose: ComposeInfraEnvVars and legacy_log_mount_env_vars.
_LOG_PATH = "(?:VERIFIER_LOGS|AGENT_LOGS|ARTIFACTS)_PATH"
_HARBORS = re.compile(
    rf"(MAIN|PREBUILT)_IMAGE_NAME|CONTEXT_DIR|CPUS|MEMORY|EGRESS_CONTROL_\w+|(HOST|ENV)_{_LOG_PATH}"
)
# The keys, with # for an index, at which a Compose file names a path. Each group is a kind of file.
_PATH_AT = re.compile(
    r"(?P<compose>include/#(/path(/#)?)?|services/[^/]+/extends/file)"
    r"|(?P<variables>(services/[^/]+|include/#)/env_file(/#(/path)?)?)"
    r"|services/[^/]+/(?P<context>build(/context)?)"
    r"|services/[^/]+/(build/(dockerfile|additional_contexts/[^/]+)|label_file(/#)?)"
    r"|services/[^/]+/((?P<mount>volumes/#)|volumes/#/source)"
    r"|(?P<rebased>include/#/project_directory)|(secrets|configs)/[^/]+/file|volumes/[^/]+/driver_opts/device"
)
# With these, a Dockerfile that was not read, or other values in it, could decide on the images.
_UNKNOWN_IMAGES_AT = re.compile(r"services/[^/]+/build/(dockerfile|(args|additional_contexts)/.*)")
# In a file of variables: a comment, or a name and its value. In single quotes `$` is only a dollar.
_VARIABLE = (
    r"#.*|(?:export[ \t]+)?(?P<name>[^\s=:#]++)(?P<value>[ \t]*[=:](?:[ \t]*'[^']*'"
    r"""|[ \t]*"(?P<quoted>(?:[^"\\]|\\[\s\S])*+)"|(?P<plain>(?:(?![ \t]#).)*)))?"""
)


@attrs.frozen
class ComposeReader:
    _needs: Needs
    _task: Path
    _context: Path
    _own: set[str]
    """The variables that the task sets itself."""
    _set_in_files: set[str] = attrs.Factory(set)
    _seen: set[Path] = attrs.Factory(set)

    def read(self, file: Path) -> None:
        if file.resolve() in self._seen:
            return
        self._seen.add(file.resolve())
        try:
            # This loader takes Compose's own tags, and gives each value as its text.
            document = yaml.load(file.read_bytes(), yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise ValueError(f"{file.name}: {error}") from None
        if (settings := file.with_name(".env")).is_file():
            self._own.update(self._read_variables(settings))
        for keys, value in leaves(document):
            # YAML's `<<` merges a table, or a list of tables, into the one that holds it.
            pairs = pairwise(("", *keys))
            keys = tuple(k for above, k in pairs if k != "<<" and (above, type(k)) != ("<<", int))
            self._read_value(keys, value, file.parent)

    def _read_value(self, keys: Keys, value: str, folder: Path) -> None:
        self._ask(references(value))
        place = "/".join("#" if type(key) is int else key for key in keys)
        if _UNKNOWN_IMAGES_AT.fullmatch(place) and value != "Dockerfile":
            self._needs.images.add("$")
        if keys[-2:-1] in (("environment",), ("args",)):
            # With no value, Compose hands on the host's, if there is one.
            if isinstance(keys[-1], int) and "=" not in value:
                self._ask([(value, True)])
            elif isinstance(keys[-1], str) and value in ("", "~", "null"):
                self._ask([(keys[-1], True)])
        elif keys[-1:] == ("environment",):  # A secret or a config.
            self._ask([(value, False)])
        elif keys[-1:] == ("dockerfile_inline",):
            self._needs.images.update(base_images(value))
        elif keys[-1:] == ("image",) and not _HARBORS.search(value):
            self._needs.images.add(filled(value, {name: f"${name}" for name in self._own}))
        elif kind := _PATH_AT.fullmatch(place):
            is_named = place.endswith("additional_contexts/#")
            self._read_path(kind, value.partition("=")[2] if is_named else value, folder)

    def _read_path(self, kind: re.Match[str], value: str, folder: Path) -> None:
        name = re.sub(r"\$\{?CONTEXT_DIR\b\}?", lambda _: str(self._context), value)
        if kind["mount"]:
            name = re.sub(r"(\$\{[^}]*\})|:.*", r"\1", name) if ":" in name or "$" in name else ""
        if re.fullmatch(rf"\$\{{?HOST_{_LOG_PATH}\}}?", name):  # The trial's own log folder.
            return
        path, is_unclear = (folder / name).resolve(), "$" in name or kind["rebased"]
        if is_unclear or name.startswith("~") or not path.is_relative_to(self._task):
            self._needs.host_paths.append(name)
        elif kind["compose"] and path.is_file():
            self.read(path)
        elif kind["variables"] and path.is_file():
            self._read_variables(path)
        elif kind["context"] and path.is_dir():
            self._needs.images.update(images_in(path))

    def _read_variables(self, file: Path) -> list[str]:
        """Gives the names that the file sets."""
        found = list(re.finditer(_VARIABLE, file.read_text("utf-8-sig", "replace")))
        names = [variable["name"] for variable in found if variable["value"]]
        self._set_in_files.update(names)
        for variable in found:
            asked = references(variable["quoted"] or variable["plain"] or "")
            self._ask((name, default or name in self._set_in_files) for name, default in asked)
        self._ask((variable["name"], True) for variable in found if not variable["value"])
        return names

    def _ask(self, asked: Iterable[tuple[str, bool]]) -> None:
        """The task's own value is only a default, since Compose prefers the host's."""
        for name, has_default in asked:
            if name and not _HARBORS.fullmatch(name):
                self._needs.ask(name, has_default=has_default or name in self._own)
