"""The table of languages. A language's module is loaded only when a template needs it."""

import importlib
import re
from functools import partial

from task_render._escaping.core.place import AS_IT_IS
from task_render._escaping.core.reading import Language, Reading, everywhere
from task_render._escaping.core.skeleton import MARKS, Skeleton

# No test reads these back, so they only take what needs no escaping. The two differ in quotes.
_PLAIN = "jsx|tsx|cs|go|rs|scala|swift|zig|s?v|sol|dfy|proto|r|nim|awk|jq|lua|hs|lean|elm|mli?|fs"
_PLAIN += "|thy|lisp|clj|scm|rkt|el|smt2"
_EXPANDING = r".*\.(?:kts?|groovy|gradle|dart|php|rb|exs?|cr|pl|pm|jl|tcl|ps1|fish|cmake|nix|tf)"
# By name: what reads it, a pattern for its files' names, and one for the programs that run it.
# The first line that matches counts.
_LANGUAGES = {
    "prose": ("", r".*\.(?:md|txt|rst|tex|patch|diff|in|out)", ""),
    "dockerfile": ("docker.read", r"(?:.*\.)?(?:docker|container)file|dockerfile\..*", ""),
    "sh": ("shell.read_sh", r".*\.(?:zsh|ksh|dash|profile|zshrc)", "(?:da|a|z|k|mk)?sh"),
    "bash": ("shell.read_bash", r".*\.(?:sh|bash|bashrc|bash_profile)", "bash"),
    "python": ("python.read", r".*\.py[iw]?", r"i?python[\d.]*|pypy[\d.]*"),
    "task.toml": ("toml.read_task", r"task\.toml", ""),
    "toml": ("toml.read", r".*\.toml", ""),
    "compose": ("yaml.read_compose", r"(?:.*[-_.])?compose(?:[-_.].*)?\.ya?ml", ""),
    "yaml": ("yaml.read", r".*\.ya?ml", ""),
    "markup": ("markup.read", r".*\.(?:x?html?|xml|svg)", ""),
    "json": ("simple.JSON", r".*\.(?:jsonl?|ndjson|ipynb)", ""),
    "javascript": ("simple.JAVASCRIPT", r".*\.(?:[mc]?js|ts)", "node|nodejs|bun"),
    "java": ("simple.JAVA", r".*\.java", ""),
    "c": ("simple.C", r".*\.(?:[ch]|cc|[ch]pp|cxx|cu)", ""),
    "sql": ("simple.SQL", r".*\.sql", "sqlite3|duckdb|psql"),
    "csv": ("simple.CSV", r".*\.csv", ""),
    "tsv": ("simple.TSV", r".*\.tsv", ""),
    "plain code": ("simple.PLAIN_CODE", rf".*\.(?:{_PLAIN})", r"[gm]?awk|[jy]q|lua.*|Rscript|bc"),
    "code": ("simple.CODE", _EXPANDING, "perl|ruby|php|julia|pwsh|tclsh|mysql|mariadb"),
    "make": ("simple.MAKE", r"(?:gnu)?makefile|.*\.(?:mk|makefile)", ""),
    "batch": ("simple.BATCH", r".*\.(?:bat|cmd)", ""),
    "settings": ("simple.SETTINGS", r".*\.(?:ini|cfg|conf|properties|env|s?css)", ""),
}


def language_of(file_name: str, text: str, unknown: str = "settings") -> str:
    """By the file's name, or else its `#!` line. A suffix that is not listed gives `unknown`."""
    listed = (name for name, row in _LANGUAGES.items() if re.fullmatch(row[1], file_name.lower()))
    if (by_name := next(listed, None)) in (None, "sh", "bash") and text.startswith("#!"):
        words = re.findall(r"[^\s/]+", text.partition("\n")[0].replace("uv run", "python"))
        return next(filter(None, map(language_run_by, words)), by_name or "code")
    return by_name or (unknown if "." in file_name else "prose")


def language_run_by(program: str) -> str:
    return next(
        (n for n, row in _LANGUAGES.items() if program and re.fullmatch(row[2], program)), ""
    )


def named(name: str) -> Language:
    return everywhere(str) if name == "prose" else partial(_read, _LANGUAGES[name][0])


def _read(reader: str, skeleton: Skeleton) -> Reading:
    module, function = reader.split(".")
    reading: Reading = getattr(importlib.import_module(f"{__name__}.{module}"), function)(skeleton)
    if re.fullmatch(rf"[{MARKS}]+\s*", skeleton.text):  # The value is itself the code or data.
        reading.put((0, len(skeleton.text)), AS_IT_IS)
        reading.nested.clear()
    return reading
