"""Strings and other literals, as most languages spell them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import templating
from task_render._escaping.core import rules
from task_render._escaping.core.place import Fix, Place, Rule, UnwritableError, Writer
from task_render._escaping.core.skeleton import MARKS, SLOT

type Literal = Callable[[object], str]
# ASCII's control characters, without the tab and the line break.
CONTROL = "".join(map(chr, [*range(0x09), *range(0x0B, 0x20), 0x7F]))
BEYOND_ASCII = f"[^\0-\x7f{MARKS}]"  # A pattern.
OCTAL = "\\{:03o}".format
JSON: Literal = templating.as_json
# An escape that is not over yet where a placeholder starts.
UNFINISHED = rf"\\(?:[0-7]{{1,3}}|x\w*|u\w{{0,3}}|U\w{{0,7}}|c|N(?:\{{[\w ]*)?)?{SLOT}"

_SHORT = {"\n": "\\n", "\r": "\\r", "\t": "\\t"} | {c: f"\\{c}" for c in "\\\"'`$?{"}
_JSON_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?"


def replacing(characters: str, spell: Writer) -> Writer:
    """Replaces each of `characters` in turn, so no spelling may hold one that comes later."""
    in_order = tuple(dict.fromkeys(characters))

    def write(text: str) -> str:
        for character in in_order:
            if character in text:  # This is many times faster than a `replace` that finds nothing.
                text = text.replace(character, spell(character))
        return text

    return write


def doubling(characters: str) -> Writer:
    return replacing(characters, lambda character: character * 2)


def backslashes(
    characters: str = "", *patterns: str, spell: Callable[[int], str] = "\\u{:04x}".format
) -> Writer:
    r"""Escapes backslashes, each of `characters`, and each character that a pattern matches.

    A character with no short escape such as `\n` is written by `spell`, from its code point.
    Patterns are for what depends on its neighbours, or is too much to list. Start one with a plain
    character if you can, since `re` otherwise tries it at every position of a long value.
    """
    escape = lru_cache(4096)(lambda character: _SHORT.get(character) or spell(ord(character)))
    listed = replacing(f"\\{characters}", escape)

    def write(text: str) -> str:
        text = listed(text)
        for pattern in patterns:
            text = re.sub(pattern, lambda found: escape(found[0]), text)
        return text

    return write if patterns else listed


def literal_writer(
    string: Writer,
    words: Sequence[str] = ("false", "true", "null"),
    pair: str = ": ",
    number: Writer = str,
) -> Literal:
    """Writes JSON data. `string` escapes text for double quotes. `words` may lack one for null."""

    def write(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(write, value))}]"
        if isinstance(value, dict):
            return f"{{{', '.join(write(k) + pair + write(v) for k, v in value.items())}}}"
        if value is None and len(words) < 3:
            fix = Fix("Give it a value for such rows", filter='default("0")')
            raise UnwritableError(Rule("outside quotes", "there is no way to write null", (fix,)))
        if value is None or isinstance(value, bool):
            return words[2 if value is None else value]
        return f'"{string(value)}"' if isinstance(value, str) else number(JSON(value))

    return write


def as_json(literal: Literal) -> Place:
    """Where the `json` filter gives one literal, in the language's own spelling."""
    return Place(literal, literal, takes="json")


def in_data(language: str, literal: Literal) -> Place:
    """Outside quotes in JSON or TOML. A number from a CSV file is a string, and is meant so."""
    says = "a string can only be written if it is a number"
    rule = Rule(f"outside quotes in {language}", says, (rules.IN_QUOTES,), may_be_code=True)
    return Place(rule.refusing(rf"\A(?!{_JSON_NUMBER}\Z)"), literal)


def in_program(before: str, fix: Fix, digits: int = 15, keywords: Collection[str] = ()) -> Writer:
    """Outside quotes, where `2024-10-15` is a subtraction. `before` is the character before it."""
    says = "a string must be an identifier, or a number that reads back as itself"
    rule = Rule("outside quotes in a program", says, (fix,), may_be_code=True)

    def write(text: str) -> str:
        name = f"_{text}" if re.match(r"\w", before) else text  # As in `test_{{ n }}`.
        is_name = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
        if (is_name and name not in keywords) or rules.is_number(text, digits):
            return text
        raise UnwritableError(rule, "".join(re.findall(r"\W", text)[:1]))

    return write
