"""A key for each row that covers everything its task is made from.

A task that was installed with the same key, and is untouched, need not be rendered again.
"""

import marshal
import os
import sys
from collections.abc import Callable
from hashlib import sha256

import harbor_names
import task_render
import templating
from fs_install import Content
from task_render import Row, Template

# Later versions of the format depend on which objects happen to be shared.
_MARSHAL_VERSION = 2
_KEY_LENGTH = 32


def _code_signature() -> list[tuple[int, int, int]]:
    """Changes with any edit or upgrade of the code that renders. Empty if that is not in files."""
    statuses = [
        os.stat(f"{folder}/{name}")
        for package in (harbor_names, task_render, templating)
        for folder, _, names in os.walk(package.__path__[0])
        for name in names
        if name.endswith(".py")
    ]
    return sorted((status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses)


# Taken on import, so that it describes the code that is running and not a later upgrade.
_CODE = _code_signature()


def key_function(template: Template[Content]) -> Callable[[Row], str]:
    """It gives the empty key, which matches nothing, where a task depends on more than its row."""
    if template.reads_attachments or not _CODE:
        return lambda _: ""
    sources = [s for s in template.sources if s.path not in harbor_names.ROOT_FILES]
    described = [(s.path, s.mode, s.copy.digest if s.copy else s.data) for s in sources]
    common = sha256(marshal.dumps((_CODE, sys.version, described), _MARSHAL_VERSION)).digest()
    # Otherwise one inserted row would change the key of every row below it.
    numbered = any(b"row_number" in s.data or "row_number" in s.path for s in sources)

    def key_of(row: Row) -> str:
        fields = row.fields
        # A CSV row is a subclass, whose fields answer to more names.
        plain = fields if type(fields) is dict else list(fields.items())
        inputs = (common, row.task_id, numbered and row.number, plain)
        return sha256(marshal.dumps(inputs, _MARSHAL_VERSION)).hexdigest()[:_KEY_LENGTH]

    return key_of
