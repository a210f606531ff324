"""Hashes a build context once for all the containers that start from it."""

import asyncio
from functools import lru_cache

from task_verify._snapshot import content_of

_MOST_REMEMBERED = 256  # A task's trials start close together.


async def content_at(folder: str, stamp: int) -> str:
    """The folder's `content_of`, which is read again only for another `stamp`."""
    # Shielded, so that a trial which times out does not cancel it for the others.
    return await asyncio.shield(_hashing(folder, stamp))


@lru_cache(maxsize=_MOST_REMEMBERED)
def _hashing(folder: str, _stamp: int) -> asyncio.Task[str]:
    return asyncio.create_task(asyncio.to_thread(content_of, folder))
