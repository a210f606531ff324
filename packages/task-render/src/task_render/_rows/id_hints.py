"""Suggesting, among any number of ids, the ones that were mistyped. No I/O."""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence

from templating import did_you_mean

_MOST_HINTS = 30
_NEIGHBOURS = 100


def id_hints(mistyped: Sequence[str], ids: Collection[str]) -> Iterator[str]:
    """A sentence, or nothing, for each of the first few of `mistyped`.

    Comparing with every id would take minutes. A typo leaves the start or the end of an id as it
    was, so the id sorts near the typo, either forwards or backwards.
    """
    orders = [(key, sorted(ids, key=key)) for key in (_forwards, _backwards) if mistyped]
    for name in mistyped[:_MOST_HINTS]:
        near: list[str] = []
        for key, in_order in orders:
            place = bisect(in_order, key(name), key=key)
            near += in_order[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
        yield did_you_mean(name, tuple(near))


def _forwards(name: str) -> str:
    return name.lower()


def _backwards(name: str) -> str:
    return name.lower()[::-1]
