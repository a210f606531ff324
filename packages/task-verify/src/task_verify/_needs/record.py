"""The record of what one task needs."""

import attrs


@attrs.frozen
class Needs:
    images: set[str] = attrs.Factory(set)
    """A name that still has a `$` could not be worked out."""
    variables: dict[str, bool] = attrs.Factory(dict)
    """By name, whether the task has a default for it."""
    host_paths: list[str] = attrs.Factory(list)
    """What its Compose files mount or read that is, or may be, outside the task."""

    def ask(self, name: str, *, has_default: bool) -> None:
        self.variables[name] = self.variables.get(name, True) and has_default
