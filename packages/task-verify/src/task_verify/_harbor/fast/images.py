"""Builds or pulls each image once for all the trials that use it."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import attrs
from harbor.environments.base import SandboxBuildFailedError

from task_verify._harbor.fast.client import call
from task_verify._snapshot import content_of, stamp_of

_REPOSITORY = "task-verify"
_MOST_KEPT = 16
"""Of the images that a run builds. With one for each task, all would not fit on the disk."""


@attrs.frozen
class Image:
    id: str
    user: str
    workdir: str
    has_entrypoint: bool
    has_health_check: bool


@attrs.define
class _Slot:
    lock: asyncio.Lock = attrs.Factory(asyncio.Lock)
    outcome: Image | Exception | None = None
    users: int = 0


class Images:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._slots: dict[str, _Slot] = {}
        """By name, the most recently used last."""

    @asynccontextmanager
    async def use(self, prebuilt: str | None, context: Path) -> AsyncIterator[Image]:
        stamp = 0 if prebuilt else stamp_of(str(context))
        name = prebuilt or f"{_REPOSITORY}:{await asyncio.to_thread(content_of, str(context))}"
        slot = self._slots[name] = self._slots.pop(name, _Slot())
        slot.users += 1
        try:
            async with slot.lock:
                if (outcome := slot.outcome) is None:
                    outcome = await (self._pull(name) if prebuilt else self._build(name, context))
                    # Or it is not what the other tasks with this name have.
                    if prebuilt or stamp_of(str(context)) == stamp:
                        slot.outcome = outcome
            if isinstance(outcome, Exception):
                raise outcome.with_traceback(None)
            yield outcome
        finally:
            slot.users -= 1
            await self._remove_oldest()

    async def _build(self, name: str, context: Path) -> Image | Exception:
        status, log = await call(self._engine, "build", "--force-rm", "--tag", name, str(context))
        return SandboxBuildFailedError(log) if status else await self._inspect(name)

    async def _pull(self, name: str) -> Image | Exception:
        if isinstance(image := await self._inspect(name), Image):
            return image
        status, log = await call(self._engine, "pull", "--quiet", "--", name)
        return ImageNotFoundError(log) if status else await self._inspect(name)

    async def _inspect(self, name: str) -> Image | Exception:
        status, text = await call(self._engine, "image", "inspect", "--", name, with_errors=False)
        if status:
            return ImageNotFoundError(f"the engine has no image {name}")
        (facts,) = json.loads(text)
        config = facts.get("Config") or {}
        check = (config.get("Healthcheck") or facts.get("Healthcheck") or {}).get("Test")
        user, workdir = config.get("User") or "", config.get("WorkingDir") or "/"
        has_check = bool(check) and check != ["NONE"]
        return Image(facts["Id"], user, workdir, bool(config.get("Entrypoint")), has_check)

    async def _remove_oldest(self) -> None:
        if len(self._slots) > _MOST_KEPT:
            idle = (name for name, slot in self._slots.items() if not slot.users)
            if name := next(idle, None):
                del self._slots[name]
                if name.startswith(f"{_REPOSITORY}:"):  # Its parents are other builds' cache.
                    await call(self._engine, "rmi", "--no-prune", name)


class ImageNotFoundError(Exception):
    pass


images_of = cache(Images)
