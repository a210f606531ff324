"""Refusing an argument of the wrong type, with the way to mend it."""

import os


def wrong_type(what: str, wanted: str, given: object, fix: str = "") -> TypeError:
    kind = "Path" if isinstance(given, os.PathLike) else type(given).__name__
    return TypeError(f"{what} must be {wanted}, not {kind}" + (fix and f"; {fix}"))


def wrong_content(what: str, wanted: str, given: object) -> TypeError:
    fix = ""
    if isinstance(given, str):
        fix = "for text, use text.encode()"
    elif isinstance(given, os.PathLike):
        fix = "to copy a file, use Content.from_path(path)"
    elif isinstance(given, bytearray | memoryview):
        fix = "use bytes(data)"
    elif isinstance(given, dict):
        fix = 'give each file of a folder by its whole path, such as "a/b"'
    return wrong_type(what, wanted, given, fix)


def checked_text(what: str, given: str) -> str:
    if isinstance(given, str):
        return given
    raise wrong_type(what, "a str", given, "decode it" if isinstance(given, bytes) else "use str()")


def checked_mode(path: str, mode: int) -> int:
    if isinstance(mode, int):
        return mode
    raise wrong_type(f"the mode of {path!r}", "an int", mode, "write it like 0o644")
