"""One container, in which commands run as they would under `docker exec`."""

import shlex
from collections.abc import Mapping, Sequence

from task_verify._harbor.fast.client import Output, call, run_command
from task_verify._harbor.fast.images import Image
from task_verify._harbor.fast.shell import Shell
from task_verify._harbor.fast.unfit import UnfitError

_ROOT = {"", "root", "0", "root:root", "0:0"}


class Container:
    def __init__(self, engine: str, name: str, image: Image) -> None:
        self._engine, self._name, self._image = engine, name, image
        self._shells: list[Shell] = []
        self._main: Shell | None = None
        """The shell that is the container's first process, if one is. They end together."""

    async def start(self, options: Sequence[str]) -> None:
        run = [*run_command(self._engine, self._name), *options]
        if not self._image.has_entrypoint:
            user = ["--user=root"] * (self._image.user not in _ROOT)
            self._main = await Shell.open([*run, "--interactive", *user, self._image.id])
            self._shells.append(self._main)
            return
        # What an entrypoint does to its own process must not reach the commands.
        status, log = await call(*run, "--detach", self._image.id, "sh", "-c", "sleep infinity")
        if status:
            raise UnfitError(log)
        await self.shell()

    async def shell(self) -> Shell:
        """A command that ran out of time goes on, as it does under Harbor, and keeps its shell."""
        if not (self._shells and self._shells[-1].is_ready):
            options = ["--interactive", "--user=root", "--workdir=/"]
            self._shells.append(await Shell.open([self._engine, "exec", *options, self._name]))
        return self._shells[-1]

    async def run(
        self, command: str, cwd: str | None, variables: Mapping[str, str], user: str | None
    ) -> tuple[int, str]:
        cwd, user = cwd or self._image.workdir, self._image.user if user is None else user
        settings = [f"{name}={value}" for name, value in variables.items()]
        if user not in _ROOT:  # Only the engine knows which groups and home the user gets.
            options = [f"--user={user}", f"--workdir={cwd}", *(f"--env={s}" for s in settings)]
            return await call(self._engine, "exec", *options, self._name, "bash", "-c", command)
        words = [cwd, *(["env", "--", *settings] if settings else []), "bash", "-c", command]
        shell, output = await self.shell(), Output()
        if command == "pwd":  # The one output that Harbor reads, so nothing may mix with it.
            return await shell.run(f"for_task {shlex.join(words)}", output.add), output.text
        return await shell.run_for_task(shlex.join(words), output.add), output.text

    async def processes(self) -> set[str]:
        """The ids of all but the shell."""
        output = Output()
        await (await self.shell()).run("echo /proc/$$ /proc/[0-9]*", output.add)
        own, *others = output.text.split() or [""]
        return set(others) - {own}

    async def stop(self) -> None:
        for shell in self._shells:
            shell.close()
        if self._main and await self._main.end():
            return
        at_once = ["--time=0"] * (self._engine == "podman")
        await call(self._engine, "rm", "--force", "--volumes", *at_once, self._name)
