"""The paths in a record of format 1.

It has whole paths, as the Python that wrote it decoded them: as UTF-8, or by the locale, which was
the default before Python 3.15. The record doesn't say which, so what is on disk decides.
"""

import locale
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fs_install._record.shape import Shape


def names_and_shapes(index: Mapping[str, Any], folder: str) -> tuple[list[str], list[Shape]]:
    names, layouts = index["names"], index["layouts"]
    entries = zip(names, index["layout_of"], strict=True)
    spell = _spelling(folder, (name + suffix for name, n in entries for suffix, _ in layouts[n]))
    shapes = [Shape.of((spell(suffix), mode) for suffix, mode in nodes) for nodes in layouts]
    return list(map(spell, names)), shapes


def _spelling(folder: str, paths: Iterable[str]) -> Callable[[str], str]:
    for path in (path for path in paths if not path.isascii()):
        for spell in (str, _by_locale):
            if os.path.lexists(f"{folder}/{spell(path)}"):
                return spell
    return str


def _by_locale(path: str) -> str:
    try:
        return os.fsdecode(path.encode(locale.getencoding(), "surrogateescape"))
    except UnicodeError:  # Then this locale did not write it.
        return path
