"""Renaming the task in a `task.toml`, keeping every other byte.

Parsing TOML is slow, and a dataset's files mostly differ only in their values. So the values are
cut out, and what is left, the *outline*, is parsed once for all the files that share it.
"""

import re
from functools import lru_cache
from typing import Self

import attrs

from harbor_names._errors import NamingError
from harbor_names._names import checked_name, in_same_org, is_harbor_name
from harbor_names._toml import load_toml

# These match only valid TOML, so a file is valid exactly if its outline is.
_CONTROL = r"\x00-\x08\n-\x1f\x7f"
_CODE_POINT = r"(?:u|U0000)(?![dD][89a-fA-F])|U000[1-9a-fA-F]|U0010"
_IN_QUOTES = rf'[^"\\{_CONTROL}]++|\\(?:[btnfr"\\]|(?:{_CODE_POINT})[0-9a-fA-F]{{4}})'
_STRING = (
    rf'"""(?:{_IN_QUOTES}|(?:\\[ \t]*)?\r?\n|"(?!""))*+"{{3,5}}|"(?!"")(?:{_IN_QUOTES})*+"|'
    rf"'''(?:[^'{_CONTROL}]++|\r?\n|'(?!''))*+'{{3,5}}|'(?!'')[^'{_CONTROL}]*+'"
)
_NUMBER = r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?(?![^\s,\]}#])"
_VALUE = rf"(?>{_STRING}|{_NUMBER})"
# Everything up to the next assigned value or list of values, and then that, if there is one.
_UP_TO_VALUE = (
    rf"""((?:[^=#"']++|#[^\n]*+|{_STRING})*+(?:=[ \t]*+|(?s:.*)))"""
    rf"({_VALUE}|\[(?:{_VALUE}(?:, ?|(?=\])))*+\]|)"
)
_NOT_A_STRING = ("[task].name", 'must be a string such as "org/name".')


@attrs.frozen
class TaskToml:
    """A `task.toml` cut around its `[task].name`, so that naming a task is one join."""

    before: str
    name: str | None = None
    after: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `NamingError` if `text` is not TOML or its name is not a Harbor name."""
        pieces = re.findall(_UP_TO_VALUE, text)
        try:
            index = _index_of_name(tuple([(kept, bool(value)) for kept, value in pieces]))
        except NamingError:
            load_toml(text)  # Fails too if the TOML is at fault, and with the right line.
            raise
        if index is None:
            return cls(text)
        kept, written = pieces[index]
        before = "".join(map("".join, pieces[:index])) + kept
        is_plain = written[0] in "\"'" and is_harbor_name(written[1:-1])
        name = written[1:-1] if is_plain else load_toml(f"x = {written}")["x"]
        if not isinstance(name, str):
            raise NamingError(*_NOT_A_STRING)
        name = checked_name(name, before.count("\n") + 1)
        return cls(before, name, text[len(before) + len(written) :])

    def named(self, task_id: str) -> tuple[str, str | None]:
        """The text for the task `task_id`, and its Harbor name if tasks are named."""
        if self.name is None:
            return self.before, None
        name = in_same_org(self.name, task_id)
        return f'{self.before}"{name}"{self.after}', name


@lru_cache(maxsize=64)
def _index_of_name(outline: tuple[tuple[str, bool], ...]) -> int | None:
    """Which of the values is `[task].name`, found by parsing with each one's index in its place."""
    text = "".join(kept + f'"{index}"' * is_cut for index, (kept, is_cut) in enumerate(outline))
    task = load_toml(text).get("task")
    name = task.get("name") if isinstance(task, dict) else None
    if name is not None and not (isinstance(name, str) and name.isdecimal()):
        raise NamingError(*_NOT_A_STRING)
    return None if name is None else int(name)
