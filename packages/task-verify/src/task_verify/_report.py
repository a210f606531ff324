"""What `verify` tells its caller."""

import attrs


class VerifyError(Exception):
    """No verdict could be reached, for a reason that lies in no task."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message, fix)
        self.message, self.fix = message, fix

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".strip()


@attrs.frozen
class Failure:
    task: str
    run: str
    """`oracle` for the solution, `nop` for doing nothing, or empty if nothing was run."""
    cause: str
    """The same for all tasks that fail in the same way."""
    fix: str
    log: str = ""
    """The path of the whole log. Harbor's own files are beside it."""
    log_end: str = ""


@attrs.frozen
class VerifyReport:
    passed: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    """The tasks that passed before, just as they are, and were not run."""
    failed: tuple[Failure, ...] = ()


@attrs.frozen
class VerifyProgress:
    """Of `total` tasks to run, `done` have ended."""

    done: int
    total: int
    failed: tuple[Failure, ...]
