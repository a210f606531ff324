"""What the name of a file of rows says about it."""

import os
import re

JSON_LINES, JSON, CSV, TSV, PARQUET = "JSON Lines", "JSON", "CSV", "TSV", "Parquet"
_FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson"), JSON_LINES),
    **dict.fromkeys((".parquet", ".pq"), PARQUET),
    ".json": JSON,
    ".csv": CSV,
    ".tsv": TSV,
}
_AS_CSV, _AS_JSON_LINES = "Save the sheet as CSV.", "Convert it to JSON Lines."
_UNPACK = "Unpack it, and give the file or folder that it holds."
_NOT_READ = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), ("a workbook", _AS_CSV)),
    **dict.fromkeys((".yaml", ".yml"), ("YAML", _AS_JSON_LINES)),
    **dict.fromkeys((".xml", ".html", ".htm"), ("XML or HTML", _AS_JSON_LINES)),
    **dict.fromkeys((".pkl", ".pickle"), ("a pickle", _AS_JSON_LINES)),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), ("a database", "Export the table as CSV.")),
    **dict.fromkeys((".arrow", ".feather"), ("an Arrow file", "Convert it to Parquet.")),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z"), ("an archive", _UNPACK)),
    ".toml": ("TOML", _AS_JSON_LINES),
}


def _split(path: str) -> tuple[str, str]:
    name = re.sub(r"(?i)\.(?:gz|bz2|xz|zst|zstd)\Z", "", os.path.basename(path))
    stem, suffix = os.path.splitext(name)
    return stem, suffix.lower()


def format_of(path: str) -> str | None:
    return _FORMATS.get(_split(path)[1])


def not_read(path: str) -> tuple[str, str] | None:
    """For a format that taskmint doesn't read: what it is, and what to do."""
    return _NOT_READ.get(_split(path)[1])


def bare_name(path: str) -> str:
    """The file's name without the suffixes of its format and its compression."""
    return _split(path)[0]
