"""Harbor names: `<org>/<name>`."""

import re

from harbor_names._errors import NamingError

_PART = r"[a-zA-Z0-9][a-zA-Z0-9_-]*+(?:\.(?!\.)[a-zA-Z0-9_-]*+)*+"
_NAME = re.compile(f"{_PART}/{_PART}")
_RULE = (
    "is not a Harbor name: that is <org>/<name>, where each part starts with a letter or digit, "
    "goes on with letters, digits, '.', '_' or '-', and holds no '..'."
)


def is_harbor_name(name: object) -> bool:
    """Whether Harbor accepts `name` for a task or a dataset."""
    return isinstance(name, str) and _NAME.fullmatch(name) is not None


def checked_name(name: object, line: int | None = None) -> str:
    if isinstance(name, str) and _NAME.fullmatch(name):
        return name
    raise NamingError(repr(name), _RULE, line)


def task_name_for(template_name: str, task_id: str) -> str:
    """`<org>/<task_id>`, with the org of `template_name`. Both must be Harbor names."""
    return in_same_org(checked_name(template_name), task_id)


def in_same_org(valid_name: str, task_id: str) -> str:
    return checked_name(f"{valid_name.partition('/')[0]}/{task_id}")
