"""Everything that would stop a render, or make Harbor drop or fail a task."""

from taskmint._lint.run import lint

__all__ = ["lint"]
