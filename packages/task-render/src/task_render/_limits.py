"""The stated limits. Past one, input is refused by the limit's name."""

MAX_ROW_BYTES = 64 << 20
MAX_EXPRESSION_BYTES = 256 << 20
MAX_JSON_DEPTH = 100
MAX_ROWS = 5_000_000
MAX_BAD_ROWS = 10_000
MAX_BLANK_LINES = 2_000_000
MAX_LINES_IN_ROW = 2_000_000
MAX_PAGE_BYTES = 256 << 20
"""For a page of Parquet that is stored in under a hundredth of its size."""
MAX_FOLDER_DEPTH = 64

ROW_TOO_LARGE = f"this row is over the limit of {MAX_ROW_BYTES >> 20} MiB a row."
LARGE_ROW_FIX = "Move large values into files, and attach them with --files."
FOLDERS_TOO_DEEP = f"folders are nested deeper than the limit of {MAX_FOLDER_DEPTH}."
NESTED_TOO_DEEPLY = f"is nested deeper than the limit of {MAX_JSON_DEPTH} levels."


class RunawayError(Exception):
    def __str__(self) -> str:
        row, work = MAX_ROW_BYTES >> 20, MAX_EXPRESSION_BYTES >> 20
        return (
            f"it is over the limit of {row} MiB a row, or over that of {work} MiB or about a "
            "million steps on the way."
        )


def utf8_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def is_too_large(text: str) -> bool:
    # UTF-8 takes at most four bytes a character, so most text needs no encoding to tell.
    return len(text) > MAX_ROW_BYTES // 4 and (
        len(text) > MAX_ROW_BYTES or utf8_size(text) > MAX_ROW_BYTES
    )
