"""What a template's file is called in a task. No I/O."""

import os
import re

from harbor_names import CONFIG_FILE, MAX_TASK_ID_BYTES, RECORD_FILES, ROOT_FILES, TASKS_FILE
from task_render._problems import refusal
from task_render._scope import Scope
from task_render._template.prose import parse_pattern
from templating import FieldError, PatternError, as_text, parse

TEMPLATE_MARKER = ".template"
SETTINGS_FILE = "taskmint.toml"
VARIANTS_FOLDER = "variants"
SKIPPED_FILES = (TASKS_FILE, "README.md", *RECORD_FILES)
_MARKED = re.compile(rf"(.+){re.escape(TEMPLATE_MARKER)}(\..*|)", re.DOTALL)
_UNSAFE = re.compile(r"[/\\\0-\x1f\x7f-\x9f]|\A\.{0,2}\Z")


def rendered_name(name: str) -> str | None:
    """`name` without its last marker, or None if it is not marked."""
    found = _MARKED.fullmatch(name)
    return found and found[1] + found[2]


def is_copied(path: str) -> bool:
    """Whether the template's file at `path` goes into each task as it is."""
    return path not in (CONFIG_FILE, *ROOT_FILES) and not rendered_name(os.path.basename(path))


def on_disk(name: str) -> str:
    """The string that names the UTF-8 bytes of `name` in a path, whatever the locale."""
    return name if name.isascii() else os.fsdecode(name.encode(errors="surrogateescape"))


def from_disk(path: str) -> str:
    """The text that the bytes of `path` spell in UTF-8, whatever the locale."""
    return path if path.isascii() else os.fsencode(path).decode(errors="surrogateescape")


class MarkedName:
    """Where a marked file lands. `path` may hold placeholders, and `file` names it in messages."""

    def __init__(self, path: str, file: str) -> None:
        self.unrendered, self._file, (self._folder, name) = path, file, os.path.split(path)
        self.pattern = parse_pattern(from_disk(name), f"{file} (its name)")
        self._placeholders, self._last = self.pattern.placeholders, ""

    def path(self, scope: Scope) -> str:
        if self._last and not self._placeholders:
            return self._last
        try:
            name = self.pattern(scope)
            values = [as_text(p.value(scope)) for p in self._placeholders]
        except FieldError as error:
            message = f"in the file's name, {error}"
            raise refusal(message, self._file, fix="Rename the file.") from None
        is_too_long = len(name.encode(errors="surrogateescape")) > MAX_TASK_ID_BYTES
        if not all(values) or _UNSAFE.search(name) or is_too_long:
            fix = "Each placeholder must give part of one name. Add | slug, or correct the row."
            raise refusal(f"{name[:300]!r} is not a single safe file name.", self._file, fix=fix)
        self._last = os.path.join(self._folder, on_disk(name))
        return self._last


def stray_placeholders(text: str) -> list[tuple[str, tuple[int, int]]]:
    """The field and span of everything in unmarked `text` that reads as a placeholder."""
    strays = []
    for found in re.finditer(r"\{\{[^{}]*\}\}", text):
        try:
            strays += [(p.name, found.span()) for p in parse(found[0]).placeholders]
        except PatternError:
            continue
    return strays
