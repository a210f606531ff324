"""What a template's file is called in a task. No I/O."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from harbor_names import MAX_TASK_ID_BYTES, RECORD_FILES, TASKS_FILE
from task_render._problems import refusal
from templating import MissingFieldError, Pattern, PatternError, as_text, parse

TEMPLATE_MARKER = ".template"
SKIPPED_FILES = (TASKS_FILE, "README.md", *RECORD_FILES)
DATA_FILE = "task_data.json"
_MARKED = re.compile(rf"(.+){re.escape(TEMPLATE_MARKER)}(\..*|)", re.DOTALL)
_UNSAFE = re.compile(r"[/\\\0-\x1f\x7f-\x9f]|\A\.{0,2}\Z")


def rendered_name(name: str) -> str | None:
    """`name` without its last marker, or None if it is not marked."""
    found = _MARKED.fullmatch(name)
    return found and found[1] + found[2]


def on_disk(name: str) -> str:
    """The string that names the UTF-8 bytes of `name` in a path, whatever the locale."""
    return name if name.isascii() else os.fsdecode(name.encode(errors="surrogateescape"))


def name_for_row(
    pattern: Pattern, file: str, fields: Mapping[str, Any], extras: Mapping[str, Any]
) -> str:
    """Fill a file name's placeholders. Raises `ParameterizedError` about `file`."""
    try:
        name = pattern(fields, extras)
        values = [
            as_text(placeholder.value(fields, extras)) for placeholder in pattern.placeholders
        ]
    except MissingFieldError as error:
        raise refusal(f"in the file's name, {error}", file, fix="Rename the file.") from None
    if (
        not all(values)
        or _UNSAFE.search(name)
        or len(os.fsencode(on_disk(name))) > MAX_TASK_ID_BYTES
    ):
        fix = "Each placeholder must give part of one name. Add | slug, or correct the row."
        raise refusal(f"{name[:300]!r} is not a single safe file name.", file, fix=fix)
    return on_disk(name)


def stray_placeholders(text: str) -> list[tuple[str, tuple[int, int]]]:
    """The field and span of everything in unmarked `text` that reads as a placeholder."""
    strays = []
    for found in re.finditer(r"\{\{[^{}]*\}\}", text):
        try:
            strays += [(p.name, found.span()) for p in parse(found[0]).placeholders]
        except PatternError:
            continue
    return strays


def names_a_field(name: str, fields: Mapping[str, Any], extras: Mapping[str, Any]) -> bool:
    with suppress(KeyError):
        fields[name]  # Unlike `in`, this finds a CSV column by its header as typed.
        return True
    return name in extras or name == "task_data"
