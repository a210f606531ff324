"""What passes between `verify` and the process in which Harbor runs."""

from typing import Literal

import attrs

type Agent = Literal["oracle", "nop"]
AGENTS: tuple[Agent, ...] = ("oracle", "nop")


@attrs.frozen
class Order:
    tasks: dict[str, str]
    """Each one's folder, by its id."""
    logs: str
    mark: str
    """A word that is in the name or the labels of each container, and of no other."""
    jobs: int
    engine: str
    """`docker` or `podman`; empty if `env` is not on this machine."""
    env: str
    """One of Harbor's environments; empty for the fast one."""


@attrs.frozen
class Trial:
    """How one agent fared on one task."""

    task: str
    agent: Agent
    folder: str
    rewards: dict[str, float] = attrs.Factory(dict)
    error: str = ""
    """The type of the first exception that Harbor recorded."""
    message: str = ""
    is_fast: bool = False
    has_started: bool = True
    """If not, Harbor refused to load the task."""
