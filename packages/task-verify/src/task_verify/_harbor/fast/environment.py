"""Harbor's side of the fast environment. It follows Harbor's Docker environment in what it does."""

import asyncio
import os
import posixpath
from contextlib import AsyncExitStack
from pathlib import Path
from shlex import quote
from typing import Any

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import (
    EnvironmentCapabilities,
    EnvironmentResourceCapabilities,
)
from harbor.environments.definition import COMPOSE_FILE_NAME, require_agent_environment_definition
from harbor.models.task.config import NetworkMode, TaskOS

from task_verify._harbor.contained import Contained
from task_verify._harbor.fast import transfer
from task_verify._harbor.fast.container import Container
from task_verify._harbor.fast.images import images_of
from task_verify._harbor.fast.networks import networks_of
from task_verify._harbor.fast.unfit import UnfitError

_SECONDS_THAT_HARBOR_TAKES = 1
"""About the least between two phases of a trial in its own environment."""


class _Piped(BaseEnvironment):
    def __init__(self, *, engine: str, **options: Any) -> None:
        config = options["task_env_config"]
        policies = [options["network_policy"], *options["phase_network_policies"]]
        modes = {policy.network_mode for policy in policies if policy}
        if (
            (options["environment_dir"] / COMPOSE_FILE_NAME).exists()
            or config.os != TaskOS.LINUX
            or config.gpus
            or config.tpu
            or modes not in ({NetworkMode.PUBLIC}, {NetworkMode.NO_NETWORK})
        ):
            raise UnfitError("it is not one Linux container with its network all on or all off")
        super().__init__(**options)
        self._engine, self._stack = engine, AsyncExitStack()
        self._running: Container | None = None
        self._processes: set[str] = set()

    @staticmethod
    def type() -> str:
        return "task-verify"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(disable_internet=True)

    @classmethod
    def resource_capabilities(cls) -> EnvironmentResourceCapabilities:
        return EnvironmentResourceCapabilities(
            cpu_limit=True, memory_limit=True, fractional_cpus=True
        )

    def _validate_definition(self) -> None:
        image = self.task_env_config.docker_image
        require_agent_environment_definition(self.environment_dir, docker_image=image)

    async def start(self, force_build: bool) -> None:
        in_use = images_of(self._engine).use(
            self.task_env_config.docker_image, self.environment_dir
        )
        image = await self._stack.enter_async_context(in_use)
        if image.has_health_check:
            raise UnfitError("Compose waits for an image's HEALTHCHECK")
        if image.has_entrypoint and any("$" in value for value in self._startup_env().values()):
            raise UnfitError("Compose expands a $ in the variables that an entrypoint gets")
        networks, is_off = networks_of(self._engine), self._network_disabled
        network = await self._stack.enter_async_context(
            networks.borrow(image, self.session_id, is_off=is_off)
        )
        container = Container(self._engine, self.session_id, image)
        self._stack.push_async_callback(container.stop)
        options = [f"--env={name}={value}" for name, value in self._startup_env().items()]
        options += [f"--cpus={self._effective_cpus}"] if self._effective_cpus else []
        options += [f"--memory={self._effective_memory_mb}m"] if self._effective_memory_mb else []
        await container.start([*options, f"--network={network}"])
        self._running = container
        await self._upload_environment_dir_after_start()
        await self.ensure_dirs(self._mount_targets(writable_only=True))

    async def stop(self, delete: bool) -> None:
        self._running = None
        await self._stack.aclose()

    async def pause_for_new_processes(self) -> None:
        """A server that a task starts and doesn't wait for gets the time that Harbor gives it."""
        known, self._processes = self._processes, await self._container.processes()
        await asyncio.sleep(_SECONDS_THAT_HARBOR_TAKES if self._processes - known else 0)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        user, cwd = self._resolve_user(user), cwd or self.task_env_config.workdir
        variables, name = self._merge_env(env) or {}, None if user is None else str(user)
        try:
            async with asyncio.timeout(timeout_sec or None):
                status, output = await self._container.run(command, cwd, variables, name)
        except TimeoutError:
            raise RuntimeError(f"Command timed out after {timeout_sec} seconds") from None
        return ExecResult(stdout=output or None, return_code=status)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        source, (folder, name) = Path(source_path), posixpath.split(target_path)
        shell = await self._container.shell()
        if await shell.run(f"[[ -d {quote(target_path)} ]]", len) == 0:
            folder, name = target_path, source.name
        await transfer.upload(shell, {name: source}, folder)

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        sources = {path.name: path for path in sorted(Path(source_dir).iterdir())}
        shell, mode = await self._container.shell(), os.stat(source_dir).st_mode
        await transfer.upload(shell, sources, target_dir, mode)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        folder, name = posixpath.split(source_path.rstrip("/"))
        await transfer.download(await self._container.shell(), folder, name, Path(target_path))

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        await transfer.download(await self._container.shell(), source_dir, ".", Path(target_dir))

    @property
    def _container(self) -> Container:
        if self._running is None:
            raise RuntimeError("the container is not running")
        return self._running


class FastEnvironment(Contained, _Piped):
    pass
