"""The table of languages. A language's module is loaded only when a template needs it."""

import importlib
import re
from functools import partial
from typing import NamedTuple

from task_render._escaping.core.place import AS_IT_IS
from task_render._escaping.core.reading import Language, Reading, everywhere
from task_render._escaping.core.skeleton import MARKS, Skeleton


class _Line(NamedTuple):
    reader: str  # A `Language` in this package, as `module.name`. Prose needs none.
    files: str  # A pattern for the whole name of a file, in lower case.
    programs: str = ""  # A pattern for its interpreters, in a `#!` line or in a command.


# By the language's name. The first line that matches counts.
_ESCAPED = {
    "prose": _Line("", r".*\.(?:md|txt|rst|tex|patch|diff|in|out)"),
    "dockerfile": _Line("docker.read", r"(?:.*\.)?(?:docker|container)file|dockerfile\..*"),
    "sh": _Line("shell.read_sh", r".*\.(?:zsh|ksh|dash|profile|zshrc)", "(?:da|a|z|k|mk)?sh"),
    "bash": _Line("shell.read_bash", r".*\.(?:sh|bash|bashrc|bash_profile)", "bash"),
    "python": _Line("python.read", r".*\.py[iw]?", r"i?python[\d.]*|pypy[\d.]*"),
    "task.toml": _Line("toml.read_task", r"task\.toml"),
    "toml": _Line("toml.read", r".*\.toml"),
    "compose": _Line("yaml.read_compose", r"(?:.*[-_.])?compose(?:[-_.].*)?\.ya?ml"),
    "yaml": _Line("yaml.read", r".*\.ya?ml"),
    "markup": _Line("markup.read", r".*\.(?:x?html?|xml|svg)"),
    "json": _Line("json.read", r".*\.(?:jsonl?|ndjson|ipynb)"),
    "javascript": _Line("javascript.read", r".*\.(?:[mc]?js|ts)", "node|nodejs|bun"),
    "java": _Line("c_family.read_java", r".*\.java"),
    "c": _Line("c_family.read_c", r".*\.(?:[ch]|cc|[ch]pp|cxx|cu)"),
    "sql": _Line("sql.read", r".*\.sql", "sqlite3|duckdb|psql"),
    "csv": _Line("tables.read_csv", r".*\.csv"),
    "tsv": _Line("tables.read_tsv", r".*\.tsv"),
}

# Suffixes of code whose strings expand nothing, and of code whose strings expand such as `#{x}`.
_PLAIN = "jsx|tsx|cs|go|rs|scala|swift|zig|s?v|sol|dfy|proto|r|nim|awk|jq|lua|hs|lean|elm|mli?|fs"
_PLAIN += "|thy|lisp|clj|scm|rkt|el|smt2"
_EXPANDING = "kts?|groovy|gradle|dart|php|rb|exs?|cr|pl|pm|jl|tcl|ps1|fish|cmake|nix|tf"
# No test reads these back, so they only take what needs no escaping. A line above wins over them.
_FALLBACKS = {
    "plain code": _Line(
        "fallback.read_plain_code", rf".*\.(?:{_PLAIN})", r"[gm]?awk|[jy]q|lua.*|Rscript|bc"
    ),
    "code": _Line(
        "fallback.read_code",
        rf".*\.(?:{_EXPANDING})",
        "perl|ruby|php|julia|pwsh|tclsh|mysql|mariadb",
    ),
    "make": _Line("fallback.read_make", r"(?:gnu)?makefile|.*\.(?:mk|makefile)"),
    "batch": _Line("fallback.read_batch", r".*\.(?:bat|cmd)"),
    "settings": _Line("fallback.read_settings", r".*\.(?:ini|cfg|conf|properties|env|s?css)"),
}
_LANGUAGES = _ESCAPED | _FALLBACKS


def language_of(file_name: str, text: str, unknown: str = "settings") -> str:
    """By the file's name, or else its `#!` line. A suffix that is not listed gives `unknown`."""
    listed = (n for n, line in _LANGUAGES.items() if re.fullmatch(line.files, file_name.lower()))
    if (by_name := next(listed, None)) in (None, "sh", "bash") and text.startswith("#!"):
        words = re.findall(r"[^\s/]+", text.partition("\n")[0].replace("uv run", "python"))
        return next(filter(None, map(language_run_by, words)), by_name or "code")
    return by_name or (unknown if "." in file_name else "prose")


def language_run_by(program: str) -> str:
    """Empty if the program is no known interpreter."""
    listed = (n for n, line in _LANGUAGES.items() if re.fullmatch(line.programs, program))
    return next(listed, "") if program else ""


def named(name: str) -> Language:
    return everywhere(str) if name == "prose" else partial(_read, _LANGUAGES[name].reader)


def _read(reader: str, skeleton: Skeleton) -> Reading:
    module, function = reader.split(".")
    reading: Reading = getattr(importlib.import_module(f"{__name__}.{module}"), function)(skeleton)
    if re.fullmatch(rf"[{MARKS}]+\s*", skeleton.text):  # The value is itself the code or data.
        reading.put((0, len(skeleton.text)), AS_IT_IS)
        reading.nested.clear()
    return reading
