"""C, C++ and Java."""

import re

from task_render._escaping.core import literals
from task_render._escaping.core.literals import BEYOND_ASCII, CONTROL, OCTAL, backslashes
from task_render._escaping.core.place import Place, Rule, Writer
from task_render._escaping.languages import token_places as common
from task_render._escaping.languages.tokens import NEVER, Tokens

_CHARACTER = Rule("in a character literal", "a value must be one ASCII character")


def _tokens(write: Writer, without_escapes: str = NEVER) -> Tokens:
    return Tokens(
        comment=common.SLASH_COMMENT,
        strings={
            without_escapes: common.ONLY_A_WORD,
            common.SINGLE_QUOTED: Place(_CHARACTER.refusing(r"\A(?![ -~]\Z)", backslashes("'"))),
            f"{common.TRIPLE_QUOTED}|{common.DOUBLE_QUOTED}": common.in_string(write),
        },
        outside=common.name_or_number(),
        after_filter={"json": literals.as_json(literals.literal_writer(write))},
    )


def _utf16(code: int) -> str:
    """Java reads \\u before anything else, so a control character needs its octal escape."""
    units = re.sub("....", r"\\u\g<0>", chr(code).encode("utf-16-be").hex())
    return OCTAL(code) if code < 0x80 else units


# Before version 18, javac reads a file in the locale's encoding. A text block trims its lines.
read_java = _tokens(backslashes(f'"\t\n{CONTROL}', BEYOND_ASCII, r"\A ", r" \Z", spell=_utf16))

# Two question marks may start a trigraph, so one is escaped at the start or after another.
_IN_C = backslashes(f'"\n{CONTROL}', r"\?(?<![^?]\?)", spell=OCTAL)
_RAW_OR_INCLUDE = r'R"\(.*?\)"|R"\w+\(.*?\)\w+"|#[ \t]*include[ \t]*[<"][^\n]*'
read_c = _tokens(common.NO_NUL.refusing_any("\0", _IN_C), _RAW_OR_INCLUDE)
