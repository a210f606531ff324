"""The table of formats for files of rows. A reader's module is loaded only when a file needs it."""

from typing import NamedTuple


class Format(NamedTuple):
    name: str  # As messages give it.
    suffixes: tuple[str, ...]
    reader: str = ""  # A subclass of `files.RowFile` in this package, as `module.Class`.
    start: bytes = b""  # A file that starts with this has the format, whatever it is called.
    fix: str = ""  # What to do with such a file, if there is no reader.


FORMATS = (
    JSON_LINES := Format("JSON Lines", (".jsonl", ".ndjson"), "text_rows.JsonLinesRows"),
    JSON := Format("JSON", (".json",), "text_rows.JsonRows"),
    CSV := Format("CSV", (".csv",), "text_rows.CsvRows"),
    TSV := Format("TSV", (".tsv",), "text_rows.TsvRows"),
    Format("Parquet", (".parquet", ".pq"), "parquet_rows.ParquetRows", start=b"PAR1\x15"),
)

_AS_CSV, _AS_JSON_LINES = "Save the sheet as CSV.", "Convert it to JSON Lines."
_UNPACK = "Unpack it, and give the file or folder that it holds."
# These are refused by name, or they would be misread as text. A line in `FORMATS` wins over them.
NOT_READ = (
    Format(
        "a workbook", (".xlsx", ".xls", ".ods", ".numbers"), start=b"\xd0\xcf\x11\xe0", fix=_AS_CSV
    ),
    Format("YAML", (".yaml", ".yml"), fix=_AS_JSON_LINES),
    Format("TOML", (".toml",), fix=_AS_JSON_LINES),
    Format("XML or HTML", (".xml", ".html", ".htm"), fix=_AS_JSON_LINES),
    Format("a pickle", (".pkl", ".pickle"), fix=_AS_JSON_LINES),
    Format("a database", (".sqlite", ".sqlite3", ".db"), fix="Export the table as CSV."),
    Format("an Arrow file", (".arrow", ".feather"), start=b"ARROW1", fix="Convert it to Parquet."),
    Format("an archive", (".zip", ".tar", ".tgz", ".7z"), start=b"PK\3\4", fix=_UNPACK),
)


def starting_with(data: bytes) -> Format | None:
    """The format, read or not, that a file's first bytes tell."""
    return next((f for f in (*FORMATS, *NOT_READ) if f.start and data.startswith(f.start)), None)
