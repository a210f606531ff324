"""The text of a template's files."""

import webencodings

from task_render._problems import refusal
from task_render._template.file import File
lazy from task_render._escaping.languages import language_of

_LONGEST_FIRST_LINE = 256


def text_of(data: bytes, file: str, *, is_toml: bool = False) -> str:
    """UTF-8 without any byte-order mark, which no shell, TOML or JSON reader accepts.

    A TOML file may also be UTF-16, as PowerShell writes it.
    """
    try:
        return (
            str(webencodings.decode(data, "utf-8", "strict")[0])
            if is_toml
            else data.decode("utf-8-sig")
        )
    except UnicodeDecodeError as error:
        fix = "Save it as UTF-8" + ("." if is_toml else ", or leave it unmarked.")
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal("this is not UTF-8 text.", file, line, fix) from None


def check_runnable(source: File, file: str) -> None:
    first_line = source.read(_LONGEST_FIRST_LINE).partition(b"\n")[0].decode("utf-8-sig", "replace")
    if first_line.endswith("\r") and language_of("", first_line) in ("sh", "bash"):
        message = "this script's #! line ends in a carriage return, so it can't run."
        raise refusal(message, file, 1, "Save it with LF line ends, for instance with dos2unix.")
