"""Keeping the fields that the agent must not see out of the files that it gets."""

import re
from collections.abc import Collection, Iterator, Sequence

from task_render._problems import Problem
from task_render._template.config import Config
from task_render._template.file import Part

# Harbor also gives the agent a trajectory to go on from, and a step's workdir. A row's folder of
# files may become any folder on the way to those.
_TEXTS = r"instruction\.md|trajectory\.json|\{\{[^/]*\}\}\.md"
_FOR_THE_AGENT = (
    rf"(?s)environment(?:/.*)?|{_TEXTS}|steps(?:/[^/]+(?:/(?:{_TEXTS}|workdir(?:/.*)?))?)?"
)


def leaks(part: Part, hidden: Collection[str]) -> Iterator[Problem]:
    """A hidden name may have dots, as `meta.answer` does."""
    if not hidden:
        return
    if isinstance(part, Config):
        seen = [(part.patterns[0], p) for p in part.placeholders_in("environment", "env")]
    else:
        patterns = part.patterns if re.fullmatch(_FOR_THE_AGENT, part.path) else ()
        seen = [(pattern, p) for pattern in patterns for p in pattern.placeholders]
    for pattern, placeholder in seen:
        keys = [placeholder.name] * (placeholder.name != "task_data") + [
            *map(str, placeholder.keys)
        ]
        if secret := next((name for name in hidden if _overlaps(keys, name)), None):
            message = f"{placeholder.source} would show the agent {secret!r}, which is hidden."
            fix = "Use it only under tests/ and solution/, or take it out of hidden."
            yield Problem.in_text(message, part.origin, pattern.source, placeholder.span, fix)


def _overlaps(keys: Sequence[str], name: str) -> bool:
    """Whether the value at `keys` holds the field `name`, or a part of it."""
    from task_render._rows.csv_rows import folded  # A table's fields answer to several spellings.

    ways = ([name], name.removeprefix("task_data.").split("."))
    return any(all(folded(a) == folded(b) for a, b in zip(keys, way, strict=False)) for way in ways)
