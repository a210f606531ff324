"""Task ids. An id is one folder name that means the same on every file system."""

import re
import unicodedata
from typing import NewType

from harbor_names._errors import NamingError
from harbor_names._layout import RESERVED_TASK_IDS

TaskId = NewType("TaskId", str)
MAX_TASK_ID_BYTES = 255
_FORBIDDEN = re.compile(r"\.\.|[/\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Most ids are like this, and no rule can apply to them: every reserved name has a dot.
_ORDINARY = re.compile(rf"[\w-]{{1,{MAX_TASK_ID_BYTES}}}", re.ASCII)
_MOST_SHOWN = 60


def collision_key(name: str) -> str:
    """Equal for two names that macOS would take for one folder."""
    if name.isascii():
        return name if name.islower() else name.lower()  # A copy of each id would take memory.
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())


def checked_task_id(value: object) -> TaskId:
    """`value` as an id: a string, or an integer taken as its digits. Raises `NamingError`."""
    text = str(value) if type(value) is int else value
    if type(text) is str and _ORDINARY.fullmatch(text):
        return TaskId(text)
    if not isinstance(text, str):
        rule = "must be a string or an integer."
    elif not text:
        rule = "is empty."
    elif found := _FORBIDDEN.search(text):
        rule = f"holds {found[0]!r}, which can't be part of a task's folder name."
    elif text[0] == ".":
        rule = "starts with '.', which would hide the task."
    elif len(text.encode()) > MAX_TASK_ID_BYTES:
        rule = f"is over {MAX_TASK_ID_BYTES} bytes, the longest a folder name can be."
    elif collision_key(text) in RESERVED_TASK_IDS:
        rule = "is a name that the dataset's root uses."
    else:
        return TaskId(text)
    shown = repr(value)
    raise NamingError(f"task_id {shown[:_MOST_SHOWN]}{'...' * (len(shown) > _MOST_SHOWN)}", rule)
