"""What this machine offers: Harbor, a container engine with its images, and variables."""

import os
import shutil
import subprocess
from collections.abc import Collection, Mapping, Sequence
from importlib import metadata

import attrs

from task_verify._report import VerifyError

ENGINES = ("docker", "podman")
_SECONDS_TO_ANSWER = 60
_IMAGES_PER_CALL = 500
# What Python, an engine's client and Compose need. Harbor's process gets no other variable.
_NEEDED = {"HOME", "LANG", "LOGNAME", "PATH", "REGISTRY_AUTH_FILE", "SSH_AUTH_SOCK", "USER"}
_NEEDED_PREFIXES = (
    *("BUILDAH_", "BUILDKIT_", "BUILDX_", "COMPOSE_", "CONTAINER", "DBUS_", "DOCKER_", "DYLD_"),
    *("LC_", "LD_", "PODMAN_", "PYTHON", "SSL_CERT_", "STORAGE_", "XDG_"),
)


@attrs.frozen
class Host:
    harbor_version: str
    engine: str
    """Empty if tasks run elsewhere."""
    variables: Mapping[str, str]
    """For Harbor's process."""

    @classmethod
    def find(cls, env: str | None, passed: Collection[str]) -> Host:
        version = _harbor_version()
        if missing := sorted(set(passed) - os.environ.keys()):
            fix = "Give only the name, and set it before you run verify."
            raise VerifyError(f"the variable {missing[0].partition('=')[0]} is not set.", fix)
        if env and env not in ENGINES:
            return cls(version, "", dict(os.environ))  # Its credentials could have any name.
        variables = {
            name: value
            for name, value in os.environ.items()
            if name in passed or name in _NEEDED or name.startswith(_NEEDED_PREFIXES)
        }
        return cls(version, _engine_among([env] if env else ENGINES), variables)

    def image_ids(self, names: Sequence[str]) -> dict[str, str]:
        """Of those that the engine has."""
        if not self.engine or not names:
            return {}
        if len(names) <= _IMAGES_PER_CALL:
            ids = _ask(self.engine, "image", "inspect", "--format={{.Id}}", "--", *names).stdout
            if len(ids.split()) in (0, len(names)):
                return dict(zip(names, ids.split(), strict=False))
        # The answer doesn't say which are missing.
        half = len(names) // 2
        return self.image_ids(names[:half]) | self.image_ids(names[half:])


def probe_of(engine: str) -> tuple[str, ...]:
    """A quick command that succeeds only if the engine answers."""
    return engine, "ps", "--quiet", "--last=1"


def _harbor_version() -> str:
    try:
        return metadata.version("harbor")
    except metadata.PackageNotFoundError:
        fix = "Install taskmint with its harbor extra, as in pip install '.[harbor]'."
        raise VerifyError("Harbor is not installed, and it runs the tasks.", fix) from None


def _engine_among(engines: Sequence[str]) -> str:
    complaints = []
    for engine in filter(shutil.which, engines):
        if (answer := _ask(*probe_of(engine))).returncode == 0:
            return engine
        complaints.append(f"{engine} does not answer: {answer.stderr.strip().rstrip('.')}.")
    fix = "Install and start Docker or Podman, or name one of Harbor's cloud environments in --env."
    raise VerifyError(" ".join(complaints) or f"there is no {' or '.join(engines)} command.", fix)


def _ask(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS_TO_ANSWER,
        )
    except subprocess.TimeoutExpired:
        message = f"{command[0]} did not answer within {_SECONDS_TO_ANSWER} seconds."
        raise VerifyError(message, "Restart it.") from None
