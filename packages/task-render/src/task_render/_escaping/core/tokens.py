"""Finding the token that holds each slot, for languages that a regular expression can split."""

import re
from collections.abc import Iterator

from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span


def holding_tokens(
    skeleton: Skeleton, token: re.Pattern[str]
) -> Iterator[tuple[Span, re.Match[str] | None]]:
    """Each slot, with the match of `token` that it lies in, if any."""
    matches = token.finditer(skeleton.text)
    current = next(matches, None)
    for slot in skeleton.slots:
        while current and current.end() <= slot[0]:
            current = next(matches, None)
        yield slot, current if current and current.start() <= slot[0] else None


def opening_of(token: re.Match[str]) -> str:
    """Its first three characters, without a copy of the rest."""
    return token.string[token.start() : min(token.start() + 3, token.end())]
