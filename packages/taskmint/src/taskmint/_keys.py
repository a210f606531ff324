"""Keys that cover everything a task, or a whole dataset, is made from.

What was installed with the same key, and is untouched, need not be rendered again. The empty key
matches nothing, and is given where something outside the key has a say.
"""

import marshal
import os
import sys
from collections.abc import Callable, Iterable
from hashlib import sha256
from importlib.machinery import PathFinder
from typing import Any

from fs_install import Content
from harbor_names import ROOT_FILES
from task_render import Row, RowReader, SourceFile, Template

_PACKAGES = ("harbor_names", "task_render", "taskmint", "templating")
_LIBRARIES = ("pathspec", "pyarrow", "tomlkit", "tree_sitter", "tree_sitter_bash", "webencodings")
# Later versions of the format depend on which objects happen to be shared.
_MARSHAL_VERSION = 2
_KEY_LENGTH = 32


def dataset_key(template: Template[Content], reader: RowReader) -> str:
    rows = _CODE and not template.reads_attachments and reader.fingerprint()
    return _key_of((_description(template.sources), rows)) if rows else ""


def row_keys(template: Template[Content]) -> Callable[[Row], str]:
    # Where the name depends on the row, only rendering it tells what the manifest should list.
    if not _CODE or template.reads_attachments or (template.manifest and not template.naming):
        return lambda _: ""
    sources = [source for source in template.sources if source.path not in ROOT_FILES]
    common = _description(sources)
    # Otherwise one inserted row would change the key of every row below it.
    numbered = any(b"row_number" in s.data or "row_number" in s.path for s in sources)

    def key_of(row: Row) -> str:
        fields = row.fields
        # A CSV row is a subclass, whose fields answer to more names.
        plain = fields if type(fields) is dict else list(fields.items())
        return _key_of((common, row.task_id, numbered and row.number, plain))

    return key_of


def _description(sources: Iterable[SourceFile[Content]]) -> str:
    files = [(s.path, s.mode, s.copy.digest if s.copy else s.data) for s in sources]
    return _key_of((_CODE, sys.version, files))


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
