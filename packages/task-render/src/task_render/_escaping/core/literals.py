"""Strings and other literals, as JSON, TOML and Python spell them."""

import json
import re
from collections.abc import Callable, Mapping

from task_render._escaping.core.place import SLOT, Edit, Place, UnwritableError, Writer

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")


def outside_quotes(language: str, literal: Callable[[object], str]) -> Place:
    """The place of a literal in JSON, TOML or Python."""
    fix = Edit("Put it in quotes (or add | raw, if the value is code):", text=f'"{SLOT}"')

    def number(text: str) -> str:
        if _JSON_NUMBER.fullmatch(text):
            return text
        lead = _JSON_NUMBER.match(text)
        culprit = text[lead.end() if lead else 0 :][:1]
        raise UnwritableError("a string can only be written if it is a number", culprit, fix)

    as_json: Writer = str if language == "JSON" else lambda text: literal(json.loads(text))
    return Place(f"outside quotes in {language}", number, literal, {"json": as_json})


def backslash_escaper(quotes: str, control: Callable[[int], str]) -> Writer:
    """For a TOML or Python string that `quotes` closes. `control` spells a control character."""
    mark, long = quotes[0], len(quotes) == 3
    # In a long string, only a quote that could join others into three needs escaping.
    risky_quote = re.compile(rf"\A{mark}|{mark}\Z|{mark}(?={mark})|(?<={mark}){mark}")
    unprintable = re.compile("[\0-\10\13-\37\x7f]")

    def escape(text: str) -> str:
        text = text.replace("\\", "\\\\")
        if not long:
            text = text.replace(mark, f"\\{mark}").replace("\n", "\\n")
        elif mark in text:
            text = risky_quote.sub(rf"\\{mark}", text)
        return unprintable.sub(lambda found: control(ord(found[0])), text.replace("\r", "\\r"))

    return escape


def closing_pattern(quotes: str, before: str, after: str) -> str:
    """What would close a string that has no escapes, given the text around the slot in it.

    A neighbouring placeholder is passed as the quote itself, since it may hold one.
    """
    mark = quotes[0]
    if len(quotes) == 1:
        return f"{mark}|\n"
    left, right = before.endswith(mark), after.startswith(mark) or not after
    edges = [rf"\A{mark}"] * left + [rf"{mark}\Z"] * right
    return "|".join([quotes, *edges, *[r"\A\Z"] * _joins_if_empty(quotes, before, after)])


def keeping_quotes_apart(escape: Writer, quotes: str, before: str, after: str) -> Writer:
    """For a long string with escapes, in which a backslash and a line break stand for nothing."""
    joins = len(quotes) == 3 and _joins_if_empty(quotes, before, after)
    return (lambda text: escape(text) or "\\\n") if joins else escape


def _joins_if_empty(quotes: str, before: str, after: str) -> bool:
    return quotes in before[-2:] + (after + quotes)[:2]


def literal_writer(
    string: Writer, constants: Mapping[object, str], pair: str
) -> Callable[[object], str]:
    """Writes JSON data in a language that spells `constants` and a table's `pair` its own way."""

    def write(value: object) -> str:
        if isinstance(value, str):
            return f'"{string(value)}"'
        if isinstance(value, list):
            return f"[{', '.join(map(write, value))}]"
        if isinstance(value, dict):
            return f"{{{', '.join(write(k) + pair + write(v) for k, v in value.items())}}}"
        if value is not None and not isinstance(value, bool):
            return repr(value)
        if value not in constants:
            fix = Edit("Give it a value for such rows:", 'default("0")')
            raise UnwritableError("there is no way to write null", "", fix)
        return constants[value]

    return write


def python_escaper(quotes: str) -> Writer:
    return backslash_escaper(quotes, "\\x{:02x}".format)


PYTHON_LITERAL = literal_writer(
    python_escaper('"'), {True: "True", False: "False", None: "None"}, ": "
)
