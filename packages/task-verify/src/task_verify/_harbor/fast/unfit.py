"""Giving a trial up, for Harbor's own environment to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_REASONS: ContextVar[list[str]] = ContextVar("reasons")


class UnfitError(Exception):
    """The fast environment can't run this task as Harbor's own would."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        _REASONS.get([]).append(reason)


@contextmanager
def reasons_to_give_up() -> Iterator[list[str]]:
    """Those of each `UnfitError` in the block, since Harbor swallows some and wraps others."""
    reasons: list[str] = []
    token = _REASONS.set(reasons)
    try:
        yield reasons
    finally:
        _REASONS.reset(token)
