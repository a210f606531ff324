"""Harbor's own search of one Dockerfile or script, in memory.

It has no public way to do that. 0.26 has a private function for each kind of file. In 0.32 each
rule reads parsed files from a cache, which is filled here. A Harbor that has neither makes these
raise one of `CHANGED`.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from harbor.lint import task as rules
lazy from harbor.lint import builtin
lazy from harbor.lint import rules as cache

CHANGED = (AttributeError, ImportError, TypeError)
NOWHERE = Path("/no/such/task")
RULES_FOR_FILES = frozenset(
    """
    unpinned-image unpinned-python-dependency verifier-runtime-install verifier-network-download
    agent-image-test-leak
    """.split()  # noqa: SIM905
)
# The rules for commands are all about these programs. Splitting a line into words is slow.
_PROGRAMS = re.compile("pip|uv|curl|wget|git")
_QUOTING = re.compile(r"""["'\\]""")

type Found = list[tuple[int, str]]
"""Lines, each with the name of a rule that it breaks."""


@lru_cache(maxsize=64)
def search(name: str, data: bytes) -> Found:
    """The most that Harbor could find in the file. The settings decide which of that counts."""
    text = data.decode(errors="replace")
    if name == "Dockerfile":
        return _in_dockerfile(text)
    lines = [(n, line) for n, line in rules._lines(text) if _names_a_program(line)]
    return _in_script(lines) if lines else []


def _names_a_program(line: str) -> bool:
    return _PROGRAMS.search(_QUOTING.sub("", line)) is not None


def _in_dockerfile(text: str) -> Found:
    if hasattr(rules, "_lint_dockerfile"):
        found = rules._lint_dockerfile(_InMemory(text), agent=True, shell=True)
        return [(finding.line, finding.rule) for finding in found]
    parts = tuple(rules._instructions(text))
    lines = [(part.line, rules._run(part)) for part in parts if part.name == "RUN"]
    dockerfile = rules.Dockerfile(NOWHERE, agent=True, shell=True, instructions=parts)
    return _by_each_rule((dockerfile,), lines, is_verifier=False)


def _in_script(lines: list[tuple[int, str]]) -> Found:
    if hasattr(rules, "_lint_commands"):
        found = [f for n, line in lines for f in rules._lint_commands(line, NOWHERE, n, True)]
        return [(finding.line, finding.rule) for finding in found]
    return _by_each_rule((), lines, is_verifier=True)


def _by_each_rule(
    dockerfiles: tuple[Any, ...], lines: list[tuple[int, str]], *, is_verifier: bool
) -> Found:
    commands = tuple(
        rules.CommandLine(NOWHERE, n, is_verifier, tuple(rules._commands(line)))
        for n, line in lines
    )
    sources = rules.Sources(dockerfiles, commands)
    parsed = {"sources": sources, "config": rules.ParsedConfig(), "compose": ()}
    with cache.sharing():
        shared = cache.SHARED.get()
        shared |= {("harbor.lint", key, NOWHERE): (value, None) for key, value in parsed.items()}
        found = [
            (finding.location.line, rule.name)
            for rule in builtin.BUILTIN_RULES
            if rule.name in RULES_FOR_FILES
            for finding in rule.run(NOWHERE)
        ]
    if len(shared) > len(parsed):
        raise TypeError("a rule read something other than what it was given")
    return found


class _InMemory(str):
    """A text that stands in for the path of a file with that text."""

    def read_text(self) -> str:
        return self
