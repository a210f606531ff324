"""Keys that cover everything a task, or a whole dataset, is made from.

What was installed with the same key, and is untouched, need not be rendered again. The empty key
matches nothing, and is given where something outside the key has a say.
"""

import marshal
import os
import sys
from hashlib import sha256
from importlib.machinery import PathFinder
from typing import Any

from fs_install import Transaction
from task_render import Row, RowReader, Template

_PACKAGES = ("harbor_names", "task_render", "taskmint", "templating")
_LIBRARIES = ("jinja2", "pandas", "pathspec", "pyarrow", "tomlkit", "webencodings", "yaml")
# Later versions of the format depend on which objects happen to be shared.
_MARSHAL_VERSION = 2
_KEY_LENGTH = 32


class Keys:
    def __init__(self, template: Template, reader: RowReader, out: Transaction) -> None:
        self._reader = reader
        self._covers_all = bool(_CODE) and not template.has_attachments
        files = [
            (path, mode, None if content is None else out.digest(content))
            for path, mode, content in template.sources
        ]
        # A copy's content is compared by `reuse`, so an edit to it needs no task rendered again.
        in_tasks = [
            (path, mode, b"" if path in template.copied else digest)
            for path, mode, digest in files
            if path not in template.dataset_files
        ]
        self._of_tasks = _key_of((_CODE, sys.version, repr(template.options), _as_bytes(in_tasks)))
        # If no file uses it, one inserted row must not change the key of every row below.
        self._is_numbered = "row_number" in template.names_used
        self._has_origin = bool({"row_file", "row_key"} & template.names_used)
        self._rows = reader.fingerprint() if self._covers_all else ""
        self.of_all = _key_of((self._of_tasks, _as_bytes(files), self._rows)) if self._rows else ""
        """The key of the whole dataset."""

    def of(self, row: Row) -> str:
        if not self._covers_all:
            return ""
        # A CSV row is a subclass, whose fields answer to more names.
        fields = row.fields if type(row.fields) is dict else list(row.fields.items())
        built_in = (row.task_id, self._is_numbered and row.number, self._has_origin and row.origin)
        others = (self._of_tasks, built_in, row.variants)
        try:
            return _key_of((*others, fields))
        except ValueError:
            # It holds a number as it was typed, or a `Path` to a file that may change.
            text = repr(fields)
            return "" if "Path(" in text else _key_of((*others, text, ""))

    def confirmed(self) -> str:
        """`of_all`, if the rows that were then read are the ones that it was taken from."""
        return self.of_all if self.of_all and self._reader.fingerprint() == self._rows else ""


def _as_bytes(files: list[tuple[str, int, bytes | None]]) -> list[tuple[object, ...]]:
    """With paths that are the same in every locale."""
    return [(os.fsencode(path), *rest) for path, *rest in files]


def _key_of(inputs: tuple[Any, ...]) -> str:
    return sha256(marshal.dumps(inputs, _MARSHAL_VERSION)).hexdigest()[:_KEY_LENGTH]


def _code_signature() -> list[tuple[int, int, int]]:
    """Changes with any edit or upgrade of the code that renders. Empty if that is not in files."""
    ours = [
        f"{folder}/{name}"
        for package in _PACKAGES
        for folder, _, names in os.walk(sys.modules[package].__path__[0])
        for name in names
        if name.endswith(".py")
    ]
    specs = map(PathFinder.find_spec, _LIBRARIES)
    libraries = [s.origin for s in specs if s and s.origin and os.path.exists(s.origin)]
    statuses = map(os.stat, ours and ours + libraries)
    return sorted((status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses)


# Taken on import, so that it describes the code that is running and not a later upgrade.
_CODE = _code_signature()
