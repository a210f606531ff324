"""A root shell in a container, at the other end of one engine client's pipes.

Commands go in on standard input. What a task's commands print comes back on standard output, where
a process that they left running may go on printing. So our own commands answer on standard error,
which no other has open. Each answer ends with a random word and the exit status.
"""

import asyncio
import os
import re
from collections.abc import Callable, Sequence
from typing import IO, cast

from task_verify._harbor.fast.unfit import UnfitError

_CHUNK_BYTES = 1 << 18
_TASKS_OUTPUT, _OWN_OUTPUT = 1, 2
_LONGEST_ENDING = 40
_SECONDS_TO_END = 10
# Only what starts with the word is run, so the rest of an archive that `tar` gave up on is not.
# With `set -m` each command has a process group of its own, as it has under `docker exec`. While a
# task's command runs, a second process watches the input, so that the shell still ends with it.
_LOOP = r"""
type -P env head tar >/dev/null || exit
exec 3>&2 2>/dev/null
set -m
trap exit XCPU
for_task() {
  ( cd -- "$1" 2>&1 || exit 126; shift; unset OLDPWD; exec "$@" 2>&1 ) </dev/null 3>&- &
  local _job=$!
  ( read -r -d '' || kill -XCPU $$ ) &
  local _watcher=$!
  wait $_job; local _status=$?
  kill -KILL $_watcher; wait $_watcher
  return $_status
}
while IFS= read -r -d '' _request; do
  if [[ $_request == "$_word"* ]]; then eval "${_request:${#_word}}"; fi
done; exit
"""


class Shell(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self._word = os.urandom(12).hex()
        self._ending = re.compile(rb"%s(\d+)\n" % self._word.encode())
        self._ended = asyncio.Event()
        self._can_write = asyncio.Event()
        self._can_write.set()
        self._status: asyncio.Future[int] | None = None
        self._channel, self._held = 0, b""
        self._take: Callable[[bytes], object] = len

    @classmethod
    async def open(cls, client: Sequence[str]) -> Shell:
        """`client` runs further words in the container, with its input attached."""
        shell = cls()
        # With -p, bash doesn't run the image's BASH_ENV. The bash of each command will.
        await asyncio.get_running_loop().subprocess_exec(lambda: shell, *client, "bash", "-p")
        # Not as an argument, whose words a test would find among those of running processes.
        shell._input.write(f"_word={shell._word}{_LOOP}".encode())
        complaint = bytearray()
        try:
            if await shell.run(":", complaint.extend):
                raise UnfitError(complaint.decode(errors="replace"))
        except BaseException:
            shell.close()
            raise
        return shell

    @property
    def is_ready(self) -> bool:
        """Not after its end, nor after a command that was not waited for to its end."""
        return self._status is None and not self._ended.is_set()

    async def run(
        self, script: str, take: Callable[[bytes], object], data: IO[bytes] | None = None
    ) -> int:
        """Run a script of our own, which may read `data`. `take` is given its output in pieces."""
        return await self._ask(f"{{ {script}; }} >&3", _OWN_OUTPUT, take, data)

    async def run_for_task(self, quoted: str, take: Callable[[bytes], object]) -> int:
        """`quoted` has the working folder, and then the command's words."""
        return await self._ask(f"for_task {quoted}", _TASKS_OUTPUT, take, None)

    def close(self) -> None:
        if not self._input.is_closing():
            self._input.abort()

    async def end(self, last_script: str = "") -> bool:
        """Close it, and give whether its client ended in good time."""
        try:
            async with asyncio.timeout(_SECONDS_TO_END):
                if last_script and self.is_ready:
                    await self.run(last_script, len)
                self.close()
                await self._ended.wait()
        except TimeoutError:
            self.close()
        return self._ended.is_set()

    async def _ask(
        self, script: str, channel: int, take: Callable[[bytes], object], data: IO[bytes] | None
    ) -> int:
        status = self._status = asyncio.Future[int]()
        self._channel, self._held, self._take = channel, b"", take
        ending = f"echo {self._word}$? >&{1 if channel == _TASKS_OUTPUT else 3}"
        self._input.write(os.fsencode(f"\0{self._word}{script}; {ending}\0"))
        while data and not status.done() and (chunk := data.read(_CHUNK_BYTES)):
            self._input.write(chunk)
            await self._can_write.wait()
        if self._ended.is_set():
            self.connection_lost(None)
        result = await status
        self._status = None
        return result

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._process.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != self._channel or not self._status or self._status.done():
            return
        data = self._held + data
        if found := self._ending.search(data):
            self._take(data[: found.start()])
            self._status.set_result(int(found[1]))
        else:  # The ending may come in two pieces.
            self._take(data[:-_LONGEST_ENDING])
            self._held = data[-_LONGEST_ENDING:]

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended.set()
        self._can_write.set()
        self._process.close()
        if self._status and not self._status.done():
            self._take(self._held)
            self._status.set_result(self._process.get_returncode() or 1)

    def pause_writing(self) -> None:
        self._can_write.clear()

    def resume_writing(self) -> None:
        self._can_write.set()
