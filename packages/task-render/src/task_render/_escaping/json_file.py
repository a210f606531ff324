"""JSON."""

import json
import re

from task_render._escaping import literals, nested, rules
from task_render._escaping.place import Place, Reading, Skeleton, Span
from task_render._escaping.tokens import holding_tokens

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)
_OUTSIDE = literals.outside_quotes("JSON", json.dumps)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read(skeleton: Skeleton) -> Reading:
    tokens = holding_tokens(skeleton, _STRING)
    return Reading([_in_string(slot, found) if found else _OUTSIDE for slot, found in tokens])


def _escape(text: str) -> str:
    return _encode(text)[1:-1]


def _in_string(slot: Span, string: re.Match[str]) -> Place:
    where, start = "inside a JSON string", string.start() + 1
    if rules.ends_in_backslash(re.sub("u[0-9a-fA-F]{0,3}$", "", string.string[start : slot[0]])):
        return rules.after_escape(where, slot)
    inner = nested.quoted_again(string[0][1:-1], start, slot, _escape, "shell", quote_width=2)
    return inner or Place(where, _escape)
