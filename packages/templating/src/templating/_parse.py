"""The grammar of placeholders."""

import json
import re
from typing import NoReturn

from templating._errors import PatternError, did_you_mean
from templating._filters import FILTERS
from templating._pattern import Pattern, Placeholder

_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_KEY = re.compile(rf"\.(\w+)|\[\s*(?:([0-9]{{1,18}})|({_STRING}))\s*\]")
_FILTER = re.compile(rf"\s*\|\s*(\w+)(?:\s*\(\s*({_STRING})\s*\))?")
_PLACEHOLDER = re.compile(
    r"\{\{\s*(?:(?P<braces>\"\{\{\"|'\{\{')|"
    rf"(?P<name>\w+)(?P<keys>(?:{_KEY.pattern})*)(?P<filters>(?:{_FILTER.pattern})*))\s*\}}\}}"
)
_LITERAL_BRACES = 'For literal braces write {{ "{{" }}.'
_MOST_SHOWN = 60


def parse(text: str) -> Pattern:
    """Compile `text` into a picklable callable that takes a row. Raises `PatternError`."""
    parts: list[str | Placeholder] = []
    literal: list[str] = []
    position = 0
    while (start := text.find("{{", position)) >= 0:
        # In `\boxed{{{ n }}}` the first brace is text.
        start += text.startswith("{{{", start)
        found = _PLACEHOLDER.match(text, start) or _refuse_malformed(text, start)
        literal.append(text[position:start])
        if found["braces"]:
            literal.append("{{")
        else:
            parts += ["".join(literal), _placeholder(found)]
            literal.clear()
        position = found.end()
    parts.append("".join(literal) + text[position:])
    return Pattern(tuple(part for part in parts if part != ""), text)


def _placeholder(found: re.Match[str]) -> Placeholder:
    keys = tuple(
        int(index) if index else name or _unquote(quoted, found)
        for name, index, quoted in _KEY.findall(found["keys"])
    )
    filters = _FILTER.findall(found["filters"])
    for name, argument in filters:
        if name not in FILTERS:
            reason = f"unknown filter {name!r} in {found[0]}.{did_you_mean(name, tuple(FILTERS))}"
            fix = (
                f"The filters are {', '.join(FILTERS)}; for more, compute a field in taskmint.toml."
            )
            _refuse(found.string, found.start(), reason, fix)
        if bool(argument) != (name == "default"):
            usage = 'default("text")' if name == "default" else f"{name}, with no argument"
            _refuse(found.string, found.start(), f"{found[0]} misuses a filter.", f"Write {usage}.")
    return Placeholder(
        source=found[0],
        offset=found.start(),
        name=found["name"],
        keys=keys,
        filters=tuple(name for name, _ in filters),
        defaults=tuple(_unquote(argument, found) for _, argument in filters if argument),
        indentation=_indentation(found) if ("indent", "") in filters else "",
    )


def _indentation(found: re.Match[str]) -> str:
    line = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unquote(quoted: str, found: re.Match[str]) -> str:
    try:
        text = quoted[1:-1] if quoted[0] == "'" else str(json.loads(quoted, strict=False))
        return text.encode().decode()  # An escape may have made a lone surrogate.
    except ValueError:
        fix = "Double the backslash, or use single quotes."
        _refuse(found.string, found.start(), f"{quoted} has an unknown escape.", fix)


def _refuse_malformed(text: str, start: int) -> NoReturn:
    end = text.find("}}", start)
    if end < 0:
        opening = text[start : start + _MOST_SHOWN].splitlines()[0]
        _refuse(text, start, f"{opening} never closes.", f"Add }}}}. {_LITERAL_BRACES}")
    inside = " ".join(text[start + 2 : end].split())
    if re.fullmatch(r"\w[\w @-]*", inside):
        usage = f'Write a field with such a name as {{{{ task_data["{inside}"] }}}}.'
    else:
        usage = 'Write {{ field }}, {{ field.key }}, {{ field[0] }} or {{ field | default("x") }}.'
    shown = text[start : end + 2][:_MOST_SHOWN]
    _refuse(text, start, f"{shown} is not a placeholder.", f"{usage} {_LITERAL_BRACES}")


def _refuse(text: str, offset: int, reason: str, fix: str) -> NoReturn:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    raise PatternError(reason, fix, offset, line, column)
