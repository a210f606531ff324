"""The patterns and places that most languages read by `Tokens` have in common."""

import re

from task_render._escaping.core import literals, rules
from task_render._escaping.core.place import Fix, Place, Rule, Writer
from task_render._escaping.languages.tokens import PlaceFor

DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
SINGLE_QUOTED = r"(?<![0-9])'(?:[^'\\\n]|\\.)*+'"  # Not the separator in C++'s 1'000.
TRIPLE_QUOTED = r'"""(?:[^\\]|\\.)*?"""'
IN_BACKTICKS = r"`(?:[^`\\]|\\.)*+`"
SLASH_COMMENT = r"//[^\n]*|/\*.*?\*/"
# A slash starts a regular expression only where it can't be a division.
REGEX_LITERAL = r"(?:[(,=:!&|?~]|return|^)[ \t]*/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]*\])+/"

ONLY_A_WORD = Place(rules.UNSURE)  # For a token whose escapes are not known.
NO_NUL = Rule("inside a string", "the string would end at a NUL")
UNFIT_FILTER = Rule("outside quotes", "what the filter writes would mean something else here")

# What stands just before a string that is run as code, and before one that is a format.
_RUNS = r"""(?:["']-[a-z]*c["']|\b(?:eval|exec(?:Sync)?|system|popen)|ln!|String\.raw)[\s(,]*\Z"""
_FORMATS = r"(?:[pP]rintf|String\.format)\s*\(?(?:[^\"'()]*,)?\s*\Z"


def in_string(write: Writer) -> PlaceFor:
    """A string in a program, for which `write` escapes text.

    In a format, `%` is doubled too. In `${...}`, or in part of a string that a call runs, the value
    would be code, so it must be a word.
    """

    def place(token: re.Match[str], at: int) -> Place:
        text, start = token.string, token.start()
        before, opened = text[max(0, start - 80) : start], text.rfind("${", start, at)
        is_in_code = opened >= 0 and text.count("{", opened, at) > text.count("}", opened, at)
        if is_in_code or (re.search(_RUNS, before) and token.end() - start > 3):
            return ONLY_A_WORD
        is_format = re.search(_FORMATS, before)
        return Place(lambda value: write(value.replace("%", "%%") if is_format else value))

    return place


def name_or_number(fix: Fix = rules.IN_QUOTES, digits: int = 18) -> PlaceFor:
    """Outside quotes in a program whose whole numbers are exact up to so many `digits`."""

    def place(token: re.Match[str], at: int) -> Place:
        write = literals.in_program(token.string[at - 1 : at], fix, digits)
        return Place(write, lambda v: repr(v) if isinstance(v, float) else write(literals.JSON(v)))

    return place
