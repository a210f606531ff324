"""Keys that cover everything a task, or a whole dataset, is made from.

What was installed with the same key, and is untouched, need not be rendered again. The empty key
matches nothing, and is given where something outside the key has a say.
"""

import os
import sys
from collections.abc import Mapping

from fs_install import Transaction
from task_render import RowKeys, RowReader, Template, key_of
from taskmint._code import CODE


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
        self._of_template = key_of((CODE, sys.version, options, _as_bytes(in_tasks)))
        self._rows = reader.fingerprint() if CODE else ""
        self.of_all = self._rows and key_of((self._of_template, _as_bytes(files), self._rows))
        """The key of the whole dataset, but for its attachments."""

    def of_rows(self, known: Mapping[str, str]) -> RowKeys | None:
        names, logic = self._template.names_used, self._reader.logic
        return RowKeys(self._of_template, names, logic, known) if CODE else None

    def confirmed(self) -> str:
        """`of_all`, if the rows that were then read are the ones that it was taken from."""
        return self.of_all if self.of_all and self._reader.fingerprint() == self._rows else ""


def _as_bytes(files: list[tuple[str, int, bytes | None]]) -> list[tuple[object, ...]]:
    """With paths that are the same in every locale."""
    return [(os.fsencode(path), *rest) for path, *rest in files]
