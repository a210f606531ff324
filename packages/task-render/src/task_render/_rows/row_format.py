"""What a user says about files of rows, where the files themselves don't."""

import attrs


@attrs.frozen(kw_only=True)
class RowFormat:
    """Its `repr` stands for its effect on the rows, and so goes into keys."""

    encoding: str | None = None
    columns: tuple[str, ...] | None = None
    """The names for a table that has no header."""
    within: str | None = None
    """Where the rows are in a JSON file: keys joined by dots, or `.` for the top."""
    quotes: bool | None = None
    """Whether quotes in a table enclose cells. None: they do, unless that may merge rows."""
