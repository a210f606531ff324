"""The interface between a language and the renderer."""

from collections.abc import Callable, Mapping, Sequence

import attrs

from task_render._escaping.core.text_index import Span

Writer = Callable[[str], str]
SLOT = "\0"
LONGEST_REWRITTEN = 1_000
"""A fix for more text than this gives its advice without the edit."""


@attrs.frozen
class Fix:
    """What to do about a value that is refused."""

    advice: str


@attrs.frozen
class Edit(Fix):
    """A fix that can be shown on the template's line: `span` of the skeleton becomes `text`.

    In `text`, `SLOT` stands for the placeholder with `filter` added. No span means the slot's own.
    """

    filter: str = ""
    text: str = SLOT
    span: Span | None = None


class UnwritableError(Exception):
    """The value breaks `rule`, by `culprit` if one character is to blame."""

    def __init__(self, rule: str, culprit: str, fix: Fix) -> None:
        self.rule, self.culprit, self.fix = rule, culprit, fix


@attrs.frozen
class Place:
    """How values are written at one placeholder. Each writer may raise `UnwritableError`."""

    where: str
    write: Writer
    literal: Callable[[object], str] | None = None
    """For a value that is not a string. Without it, the value's JSON text goes to `write`."""
    by_filter: Mapping[str, Writer] = attrs.Factory(dict)
    """For the result of `json`, `shell` or `html`. Without one, `write` takes it."""
    is_unquoted: bool = False
    """Set by `places_by` for a place outside quotes, which a language may then look at closer."""
    requote: Fix | None = None
    """For a place between inner quotes: the edit that takes the placeholder out of them."""


@attrs.frozen
class Fence:
    """A body between two marks, which must change if a value would close it early."""

    opening: Span
    body: Span
    closing: Span
    new_marks: Callable[[str], tuple[str, str] | None]
    """Given the rendered body: the opening and closing marks, or None to keep them."""


@attrs.frozen
class Reading:
    places: Sequence[Place]
    fences: Sequence[Fence] = ()
    raw: Writer = str
