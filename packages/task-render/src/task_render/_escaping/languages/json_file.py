"""JSON."""

import json
import re

from task_render._escaping.core import literals, nested, rules
from task_render._escaping.core.place import Place, Reading
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.core.tokens import holding_tokens

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)
_OUTSIDE = literals.outside_quotes("JSON", json.dumps)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read(skeleton: Skeleton) -> Reading:
    tokens = holding_tokens(skeleton, _STRING)
    return Reading(
        [_in_string(skeleton, slot, found) if found else _OUTSIDE for slot, found in tokens]
    )


def _escape(text: str) -> str:
    return _encode(text)[1:-1]


def _in_string(skeleton: Skeleton, slot: Span, string: re.Match[str]) -> Place:
    where, start = "inside a JSON string", string.start() + 1
    if rules.ends_in_backslash(re.sub("u[0-9a-fA-F]{0,3}$", "", skeleton.before(slot, start))):
        return rules.after_escape(where, slot)
    body = nested.body_of(skeleton, (start, string.end() - 1), quote_width=2)
    return body.quoted_again(slot, _escape, "shell") or Place(where, _escape)
