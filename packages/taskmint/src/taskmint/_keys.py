"""Keys that cover everything a task, or a whole dataset, is made from.

What was installed with the same key, and is untouched, need not be rendered again. The empty key
matches nothing, and is given where something outside the key has a say.
"""

import os
import sys
from collections.abc import Mapping
from importlib.machinery import PathFinder

from fs_install import Transaction
from task_render import RowKeys, RowReader, Template, key_of

_PACKAGES = ("harbor_names", "task_render", "taskmint", "templating")
_LIBRARIES = ("jinja2", "pandas", "pathspec", "pyarrow", "tomlkit", "webencodings", "yaml")


class Keys:
    def __init__(self, template: Template, reader: RowReader, out: Transaction) -> None:
        self._template, self._reader = template, reader
        files = [
            (path, mode, None if content is None else out.digest(content))
            for path, mode, content in template.sources
        ]
        copies = [file for file in files if file[0] in template.copied]
        self.of_copies = key_of((_as_bytes(copies),))
        """It is kept apart, so that an edit to a copied file needs no task rendered again."""
        in_tasks = [
            (path, mode, b"" if path in template.copied else digest)
            for path, mode, digest in files
            if path not in template.dataset_files
        ]
        options = (repr(template.options), bool(template.manifest), bool(template.files_folder))
        self._of_template = key_of((_CODE, sys.version, options, _as_bytes(in_tasks)))
        self._rows = reader.fingerprint() if _CODE else ""
        self.of_all = self._rows and key_of((self._of_template, _as_bytes(files), self._rows))
        """The key of the whole dataset, but for its attachments."""

    def of_rows(self, known: Mapping[str, str]) -> RowKeys | None:
        names, logic = self._template.names_used, self._reader.logic
        return RowKeys(self._of_template, names, logic, known) if _CODE else None

    def confirmed(self) -> str:
        """`of_all`, if the rows that were then read are the ones that it was taken from."""
        return self.of_all if self.of_all and self._reader.fingerprint() == self._rows else ""


def _as_bytes(files: list[tuple[str, int, bytes | None]]) -> list[tuple[object, ...]]:
    """With paths that are the same in every locale."""
    return [(os.fsencode(path), *rest) for path, *rest in files]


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
