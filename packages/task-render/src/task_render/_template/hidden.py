"""Keeping the fields that the agent must not see out of the files that it gets."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import attrs

from task_render._problems import Problem
from task_render._template.config import Config
from task_render._template.file import Part
from templating import Pattern, Placeholder
lazy from task_render._rows.csv_rows import folded

# Harbor also gives the agent a trajectory to go on from, and a step's workdir. A row's folder of
# files may become any folder on the way to those.
_TEXTS = r"instruction\.md|trajectory\.json|\{\{[^/]*\}\}\.md"
_FOR_THE_AGENT = (
    rf"(?s)environment(?:/.*)?|{_TEXTS}|steps(?:/[^/]+(?:/(?:{_TEXTS}|workdir(?:/.*)?))?)?"
)
_FOR_THE_VERIFIER = r"(?s)(?:steps/[^/]+/)?(?:tests|solution)(?:/.*)?"


def leaks(part: Part, hidden: Collection[str]) -> Iterator[Problem]:
    """A hidden name may have dots, as `meta.answer` does."""
    for pattern, placeholder in _seen_by_the_agent(part) if hidden else ():
        if secret := next((name for name in hidden if _overlaps(_keys(placeholder), name)), None):
            message = f"{placeholder.source} would show the agent {secret!r}, which is hidden."
            fix = "Use it only under tests/ and solution/, or take it out of hidden."
            yield Problem.in_text(message, part.origin, pattern.source, placeholder.span, fix)


@attrs.frozen
class Leak:
    """A `{{ task_data }}` that the agent sees."""

    file: str
    text: str
    placeholder: Placeholder
    used: Sequence[Sequence[str]]
    """The keys of what the tests and the solution use. No keys stand for the whole row."""
    named: Collection[Sequence[str]]
    """The keys of what other placeholders show the agent."""

    def problem(self, fields: Mapping[str, object]) -> Problem | None:
        if "task_data" in fields:  # A field of that name is only that field.
            return None
        used = [keys for some in self.used for keys in ([some] if some else zip(fields))]
        for keys in used:
            name = ".".join(keys)
            is_named = any(len(n) <= len(keys) and _overlaps(n, name) for n in self.named)
            if keys[0] in fields and name != "task_id" and not is_named:
                message = (
                    f"{self.placeholder.source} would show the agent {name!r}, "
                    "which the tests or the solution use."
                )
                fix = "Name the fields that the agent may see, each in a placeholder of its own."
                return Problem.in_text(message, self.file, self.text, self.placeholder.span, fix)
        return None


def unnamed_leaks(parts: Sequence[Part]) -> Iterator[Leak]:
    """`parts` are those of one task."""
    seen = [(part, *found) for part in parts for found in _seen_by_the_agent(part)]
    named = [keys for _, _, placeholder in seen if (keys := _keys(placeholder))]
    judging = [part for part in parts if re.fullmatch(_FOR_THE_VERIFIER, part.path)]
    used = [_keys(p) for part in judging for pattern in part.patterns for p in pattern.placeholders]
    for part, pattern, placeholder in seen:
        if not _keys(placeholder):
            yield Leak(part.origin, pattern.source, placeholder, used, named)


def _seen_by_the_agent(part: Part) -> list[tuple[Pattern, Placeholder]]:
    if isinstance(part, Config):
        return [(part.patterns[0], p) for p in part.placeholders_in("environment", "env")]
    patterns = part.patterns if re.fullmatch(_FOR_THE_AGENT, part.path) else ()
    return [(pattern, p) for pattern in patterns for p in pattern.placeholders]


def _keys(placeholder: Placeholder) -> list[str]:
    """The way from the row to the placeholder's value."""
    return [placeholder.name] * (placeholder.name != "task_data") + [*map(str, placeholder.keys)]


def _overlaps(keys: Sequence[str], name: str) -> bool:
    """Whether the value at `keys` holds the field `name`, or a part of it."""
    # A table's fields answer to several spellings.
    ways = ([name], name.removeprefix("task_data.").split("."))
    return any(all(folded(a) == folded(b) for a, b in zip(keys, way, strict=False)) for way in ways)
