"""Running the engine's command-line client."""

import asyncio
from contextlib import suppress

_MOST_BYTES_KEPT = 1 << 20


class Output(bytearray):
    """The end of what a command printed."""

    def add(self, data: bytes) -> None:
        self.extend(data)
        del self[:-_MOST_BYTES_KEPT]

    @property
    def text(self) -> str:
        return self.decode(errors="replace")


def run_command(engine: str, name: str) -> list[str]:
    """With no log, to which the engine would copy every archive that comes out."""
    return [engine, "run", "--rm", "--name", name, "--log-driver=none"]


async def call(*command: str, with_errors: bool = True) -> tuple[int, str]:
    """Its exit status and its output. If the caller is cancelled, so is the command."""
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT if with_errors else asyncio.subprocess.DEVNULL,
    )
    assert process.stdout
    output = Output()
    try:
        while chunk := await process.stdout.read(_MOST_BYTES_KEPT):
            output.add(chunk)
        return await process.wait(), output.text
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.terminate()
        raise
