"""Dockerfiles, where a line break always starts an instruction and most lines expand `$`."""

import re

import attrs

from task_render._escaping.core import rules
from task_render._escaping.core.place import Fix, Place, Reading
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.languages.other_file import Syntax, places_by

_SYNTAX = Syntax(
    r"^[ \t]*#[^\n]*",
    # Outside the JSON form, Docker and the shell know only two of JSON's escapes.
    unfit={
        "shell": "[\r\n]",
        "json": r'[$`]|(?<!\\)(?:\\\\)*\\[^"\\]|\A[\[{]',
        "html": r"[^\w./:@+=-]",
    },
)
_COMMENT = re.compile(r"\s*#")
_FROM = re.compile(r"\s*FROM\b", re.IGNORECASE)
_JSON_FORM = re.compile(r"\s*(?:CMD|ENTRYPOINT|RUN|SHELL)\s*\[", re.IGNORECASE)


def read(skeleton: Skeleton) -> Reading:
    places = zip(skeleton.slots, places_by(_SYNTAX, skeleton), strict=True)
    return Reading([_refined(place, skeleton, slot) for slot, place in places])


def _refined(place: Place, skeleton: Skeleton, slot: Span) -> Place:
    before = (skeleton.text, skeleton.index.line_around(slot)[0], slot[0])
    if _COMMENT.match(*before):
        return rules.comment(r"\A\s*(?i:syntax|escape|check)\s*=")
    if not place.is_unquoted:
        return place
    if _JSON_FORM.match(*before):
        return attrs.evolve(place, by_filter={"json": str})
    if _FROM.match(*before):
        fix = Fix("Correct the row: an image reference is one word.")
        return Place("in a FROM line", rules.word(fix))
    return attrs.evolve(place, write=rules.word(rules.AS_SHELL))
