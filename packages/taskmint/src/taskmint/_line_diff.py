"""The hunks of a unified diff, in time that is linear in the lines. No I/O.

`difflib` alone takes quadratic time or worse, so it only gets short stretches. A long one is first
cut at the runs of lines that both sides share. The diff is always right, but where lines repeat a
lot it may not be the shortest.
"""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

type Lines = tuple[str, ...]
_MOST_LINES_FOR_DIFFLIB = 64
# A long run is seldom shared by chance, so those go first. Shorter ones cut up what lies between.
_RUN_LENGTHS = (32, 4, 1)


def hunks(old: Lines, new: Lines) -> Iterator[str]:
    """All of the diff that comes after the two names."""
    for group in _Matcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@\n"
        for kind, old_start, old_end, new_start, new_end in group:
            yield from _marked(" " if kind == "equal" else "-", old[old_start:old_end])
            if kind != "equal":
                yield from _marked("+", new[new_start:new_end])


def _span(start: int, end: int) -> str:
    """Lines count from 1, and an empty span names the line before it."""
    count = end - start
    return str(end) if count == 1 else f"{start + bool(count)},{count}"


def _marked(mark: str, lines: Lines) -> Iterator[str]:
    for line in lines:
        yield (
            mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
        )


class _Matcher(SequenceMatcher[str]):
    """Has `difflib` group our matches into hunks."""

    def __init__(self, old: Lines, new: Lines) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks = [Match(0, 0, 0)]
        for match in _matches(self._old, self._new, _RUN_LENGTHS):
            last = blocks[-1]
            # Two that touch must become one, or a hunk would get the wrong lines of context.
            if (last.a + last.size, last.b + last.size) == (match.a, match.b):
                blocks[-1] = Match(last.a, last.b, last.size + match.size)
            elif match.size:
                blocks.append(match)
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _matches(old: Lines, new: Lines, run_lengths: Sequence[int]) -> Iterator[Match]:
    """The stretches that stay as they are, in order. Some may be empty."""
    if max(len(old), len(new)) <= _MOST_LINES_FOR_DIFFLIB:
        yield from SequenceMatcher(None, old, new).get_matching_blocks()
        return
    a = b = 0
    while run_lengths and a < len(old) and b < len(new):
        run_a, run_b = _nearest_run(old, new, a, b, run_lengths[0])
        for between in _matches(old[a:run_a], new[b:run_b], run_lengths[1:]):
            yield Match(a + between.a, b + between.b, between.size)
        a, b = run_a, run_b
        while a < len(old) and b < len(new) and old[a] == new[b]:
            a, b = a + 1, b + 1
        yield Match(run_a, run_b, a - run_a)


def _nearest_run(old: Lines, new: Lines, a: int, b: int, length: int) -> tuple[int, int]:
    """Where each side next has the same `length` lines, from `a` and `b` on, or else their ends.

    It looks no further than the place that it gives, which is what keeps the whole diff linear.
    """
    seen_in_old: dict[int, int] = {}
    seen_in_new: dict[int, int] = {}
    for step in range(max(len(old) - a, len(new) - b)):
        old_run, new_run = old[a + step : a + step + length], new[b + step : b + step + length]
        # Only hashes are kept, since the runs would take `length` times the memory.
        seen_in_old.setdefault(old_hash := hash(old_run), a + step)
        seen_in_new.setdefault(new_hash := hash(new_run), b + step)
        for at_a, at_b in (
            (a + step, seen_in_new.get(old_hash)),
            (seen_in_old.get(new_hash), b + step),
        ):
            if at_a is not None and at_b is not None:
                run = old[at_a : at_a + length]
                if run and run == new[at_b : at_b + length]:
                    return at_a, at_b
    return len(old), len(new)
