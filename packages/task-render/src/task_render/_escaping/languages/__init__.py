"""Which language a file is in. A language's module is loaded only when a template needs it."""

import importlib
import re

from task_render._escaping.core.place import Place, Reading
from task_render._escaping.core.skeleton import Skeleton

SHELLS = "(?:ba|da|a|z|k|mk)?sh"
_PROSE = Place("in prose", str)
_BY_SUFFIXES = {
    "md txt rst tex patch diff in out": "prose",
    "sh bash zsh ksh dash bashrc profile bash_profile zshrc": "shell_file",
    "json jsonl ndjson ipynb": "json_file",
    "yaml yml": "yaml_file",
    "toml": "toml_file",
    "py pyi pyw": "python_file",
    "dockerfile containerfile": "docker_file",
    "html htm xhtml xml svg": "markup_file",
}
_BY_SUFFIX = {suffix: name for names, name in _BY_SUFFIXES.items() for suffix in names.split()}
_BY_FIRST_LINE = (
    (rf"#![^\n]*\b{SHELLS}\b", "shell_file"),
    (r"#![^\n]*\b(?:python|pypy|uv run)", "python_file"),
)


def language_of(file_name: str, text: str) -> str:
    """By the rendered file's name, or else its `#!` line."""
    name = file_name.lower()
    _, dot, suffix = name.rpartition(".")
    if re.match(r"(?:docker|container)file(?:\.|$)", name) and suffix not in ("md", "txt"):
        return "docker_file"
    if dot and suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if text.startswith("#!"):
        return next((name for line, name in _BY_FIRST_LINE if re.match(line, text)), "other_file")
    return "other_file" if dot or name in ("makefile", "gnumakefile") else "prose"


def read(skeleton: Skeleton) -> Reading:
    language = language_of(skeleton.file_name, skeleton.text)
    if language == "prose" or not skeleton.slots:
        return Reading([_PROSE] * len(skeleton.slots))
    reading: Reading = importlib.import_module(f"{__name__}.{language}").read(skeleton)
    return reading
