"""Telling one version of the code that renders from another."""

import os
from importlib.machinery import PathFinder

import harbor_names
import task_render
import taskmint
import templating

_PACKAGES = (harbor_names, task_render, taskmint, templating)
_LIBRARIES = ("jinja2", "pandas", "pathspec", "pyarrow", "tomlkit", "webencodings", "yaml")


def _signature() -> list[tuple[int, int, int]]:
    """Changes with any edit or upgrade of the code that renders. Empty if that is not in files."""
    ours = [
        f"{folder}/{name}"
        for package in _PACKAGES
        for folder, _, names in os.walk(package.__path__[0])
        for name in names
        if name.endswith(".py")
    ]
    specs = map(PathFinder.find_spec, _LIBRARIES)
    libraries = [s.origin for s in specs if s and s.origin and os.path.exists(s.origin)]
    statuses = map(os.stat, ours and ours + libraries)
    return sorted((status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses)


# Taken when taskmint is imported, so that it describes the code that is running, not an upgrade.
CODE = _signature()
