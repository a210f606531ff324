"""Environments whose downloads can't lead out of the trial's folder.

Harbor later reads and writes among the files that a task left, and would follow a link there.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harbor.environments.base import BaseEnvironment
from harbor.environments.docker.docker import DockerEnvironment
from harbor.environments.podman import PodmanEnvironment


class Contained(BaseEnvironment):
    """Goes before another environment among the bases."""

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        with self._links_checked():
            await super().download_file(source_path, target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        with self._links_checked():
            await super().download_dir(source_dir, target_dir)

    async def service_download_file(
        self, source_path: str, target_path: Path | str, *, service: str | None = None
    ) -> None:
        with self._links_checked():
            await super().service_download_file(source_path, target_path, service=service)

    async def service_download_dir(
        self, source_dir: str, target_dir: Path | str, *, service: str | None = None
    ) -> None:
        with self._links_checked():
            await super().service_download_dir(source_dir, target_dir, service=service)

    async def service_download_dir_with_exclusions(
        self,
        *,
        source_dir: str,
        target_dir: Path | str,
        exclude: list[str],
        service: str | None = None,
    ) -> None:
        with self._links_checked():
            await super().service_download_dir_with_exclusions(
                source_dir=source_dir, target_dir=target_dir, exclude=exclude, service=service
            )

    @contextmanager
    def _links_checked(self) -> Iterator[None]:
        try:
            yield
        finally:
            _remove_ways_out(self.trial_paths.trial_dir.resolve())


class ContainedDocker(Contained, DockerEnvironment):
    pass


class ContainedPodman(Contained, PodmanEnvironment):
    pass


CONTAINED = {"docker": ContainedDocker, "podman": ContainedPodman}


def _remove_ways_out(top: Path) -> None:
    """Remove each link that leaves its part of `top`, such as `agent/`, and each device or pipe."""
    for folder, folders, files in os.walk(top):
        for path in (f"{folder}/{name}" for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            if stat.S_ISLNK(mode):
                part = top.joinpath(*Path(folder).relative_to(top).parts[:1])
                if os.readlink(path)[0] == "/" or not Path(os.path.realpath(path)).is_relative_to(
                    part
                ):
                    os.unlink(path)
            elif stat.S_ISDIR(mode):
                if mode & stat.S_IRWXU != stat.S_IRWXU:  # Or it would hide its links from us.
                    os.chmod(path, mode | stat.S_IRWXU)
            elif not stat.S_ISREG(mode):
                os.unlink(path)
