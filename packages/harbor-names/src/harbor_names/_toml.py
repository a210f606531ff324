"""Reading only the TOML that every Harbor reads.

Harbor parses with its Python's `tomllib`. Before Python 3.15 that takes only TOML 1.0, while ours
also takes what TOML 1.1 added. A dataset must load wherever it is run, so those forms are refused.
"""

import re
from collections.abc import Iterator
from typing import Any
lazy import tomllib

from harbor_names._errors import NamingError

_TOKEN = (
    r"""(?s)(?P<basic>"{3}(?:[^\\]|\\.)*?"{3,5}|"(?:[^"\\]|\\.)*+")|'{3}.*?'{3,5}|'[^']*'|#[^\n]*"""
    r"|(?P<opening>[\[{])|(?P<comma>,[ \t]*})|(?P<closing>[\]}])|(?P<line_break>\n)"
    r"|(?P<time>(?<![\d:+-])\d\d:\d\d(?!:))"
)
_LONGER_ESCAPES = r"write \xHH as \u00HH, and \e as \u001B"


def load_toml(text: str) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise NamingError("the TOML", "is nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        # A no-break space, a curly quote or a bare CR looks fine in an editor, so name it.
        found = error.doc[error.pos :][:1]
        line = error.lineno if found else text.rstrip().count("\n") + 1
        seen = f", at {found!a}" if found else ""
        raise NamingError("this", f"is not valid TOML: {error.msg}{seen}.", line) from None
    except ValueError:  # Python limits the digits of an integer.
        raise NamingError("the TOML", "has a number that is too long.") from None
    for position, remedy in _newer_forms(text):
        rule = f"is not valid TOML for Harbor on Python 3.14 or older: {remedy}."
        raise NamingError("this", rule, text.count("\n", 0, position) + 1)
    return document


def _newer_forms(text: str) -> Iterator[tuple[int, str]]:
    """Where valid TOML 1.1 is not TOML 1.0, and what to write there."""
    brackets = []
    for token in re.finditer(_TOKEN, text):
        match token.lastgroup:
            case "opening":
                brackets.append(token[0])
            case "closing":
                brackets.pop()
            case "comma":
                brackets.pop()
                yield token.start(), "take out the comma before }"
            case "line_break" if brackets[-1:] == ["{"]:
                yield token.start(), "keep a table in { } on one line, or give it a [header]"
            case "time":
                yield token.start(), "give the time its seconds, as in 07:30:00"
            case "basic":
                for escape in re.finditer(r"\\.", token[0]):
                    if escape[0] in (r"\e", r"\x"):
                        yield token.start() + escape.start(), _LONGER_ESCAPES
