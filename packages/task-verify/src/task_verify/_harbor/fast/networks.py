"""Networks that containers use one after another.

Making a container's network takes the engine longer than all the rest of starting it. So an idle
container holds a network, and a trial's container joins that. No two have it at the same time, and
one in which a task has left any trace is not used again.

Networks are made and removed one at a time, since Docker 20.10 can deadlock over several at once.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import attrs

from task_verify._harbor.fast.client import Output, run_command
from task_verify._harbor.fast.images import Image
from task_verify._harbor.fast.shell import Shell

# All that can outlast a container which may not set up interfaces: the files that the engine shares
# along with a network, and closed connections that still block their ports.
_TRACES = """
for file in /etc/{hosts,hostname,resolv.conf} /proc/net/tcp{,6}; do
  mapfile lines <"$file"; echo "${lines[@]}"
done
ls -ln /etc/{hosts,hostname,resolv.conf}
"""


@attrs.frozen
class _Holder:
    name: str
    shell: Shell
    traces_when_new: bytes


class Networks:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._idle: dict[bool, list[_Holder]] = {True: [], False: []}
        self._turn, self._started = asyncio.Lock(), 0

    @asynccontextmanager
    async def borrow(self, image: Image, name: str, *, is_off: bool) -> AsyncIterator[str]:
        """Gives the value for `--network`. The borrower's container must end within the block."""
        idle = self._idle[is_off]
        while idle and not idle[-1].shell.is_ready:
            idle.pop()
        holder = idle.pop() if idle else await self._start(image, f"{name}-network", is_off)
        try:
            yield f"container:{holder.name}"
            if await _traces(holder.shell) == holder.traces_when_new:
                idle.append(holder)
        finally:
            if holder not in idle:
                await self._end(holder)

    async def close(self) -> None:
        for holder in (*self._idle[True], *self._idle[False]):
            if not await self._end(holder):
                break  # The engine hangs, so the rest are left to the janitor.

    async def _end(self, holder: _Holder) -> bool:
        async with self._turn:
            return await holder.shell.end("trap - EXIT")

    async def _start(self, image: Image, name: str, is_off: bool) -> _Holder:
        # Under Compose, a task's container answers to the name `main`.
        options = ["--entrypoint=", "--network=none" if is_off else "--add-host=main:127.0.0.1"]
        async with self._turn:
            shell = await Shell.open([*run_command(self._engine, name), "-i", *options, image.id])
        # If we are killed, all holders lose their input at once. Each then waits for another time.
        self._started += 1
        await shell.run(f"trap 'sleep {self._started % 16 / 4}' EXIT", len)
        return _Holder(name, shell, await _traces(shell))


async def _traces(shell: Shell) -> bytes:
    output = Output()
    await shell.run(_TRACES.strip(), output.add)
    return bytes(output)


networks_of = cache(Networks)
