"""What the name of a file of rows says about it."""

import os
import re

from task_render._rows.formats import FORMATS, NOT_READ, Format


def _split(path: str) -> tuple[str, str]:
    name = re.sub(r"(?i)\.(?:gz|bz2|xz|zst|zstd)\Z", "", os.path.basename(path))
    stem, suffix = os.path.splitext(name)
    return stem, suffix.lower()


def format_of(path: str, *, or_not_read: bool = False) -> Format | None:
    suffix, formats = _split(path)[1], (*FORMATS, *NOT_READ) if or_not_read else FORMATS
    return next((known for known in formats if suffix in known.suffixes), None)


def bare_name(path: str) -> str:
    """The file's name without the suffixes of its format and its compression."""
    return _split(path)[0]
