"""Python's string literals: where one ends, what it stands for, and how text is written in it."""

import re
from collections.abc import Iterator
from functools import cache

from task_render._escaping.core import literals, rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Place, Rule, Writer
from task_render._escaping.core.skeleton import HOLE, SLOT, Span

_ESCAPE = rf"""{literals.UNFINISHED}|\\(?:[0-7]{{1,3}}|x\w\w|[uUN]|\r?\n|[\\'"abfnrtv])"""
_SYNTAX = {
    "{}": r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}",
    "%": rf"%(?:\([^)]*\))?[-+ #\d.*{SLOT}]*.?",
}
_IN_FIELD = Place(rules.word("inside the braces of an f-string"))
_RAW = Rule("inside a Python raw string", "it has no escapes, and can't be closed here")


def _joining(mark: str) -> str:
    """A pattern for a quote that could join others into three: a first, last or repeated one."""
    is_first = rf"(?<![\s\S]{mark})"
    return rf"{mark}(?:{is_first}|(?={mark}|\Z))"


@cache
def escaper(quotes: str, is_bytes: bool = False) -> Writer:
    characters, patterns = ("", [_joining(quotes[0])]) if len(quotes) == 3 else (f"{quotes}\n", [])
    patterns += [literals.BEYOND_ASCII] * is_bytes
    return literals.backslashes(characters + literals.CONTROL, *patterns, spell=_as_bytes)


def _as_bytes(code: int) -> str:
    return "".join(f"\\x{byte:02x}" for byte in chr(code).encode())


def read(text: str, start: int, prefix: str, quotes: str) -> tuple[Excerpt, int]:
    """The value of the string whose body begins at `start`, and its end. Or `ValueError`."""
    has_fields, pieces = "f" in prefix or "t" in prefix, []
    *fields, (end, _) = _fields(text, start, quotes, has_fields)
    for field in (*fields, (end, end)):
        piece = _unescaped(Excerpt.of(text, start, field[0]), prefix, quotes)
        code = Excerpt.of(text, *field, _IN_FIELD)
        pieces += [formatted(piece, "{}") if has_fields else piece]
        pieces += [code if SLOT in code.text else Excerpt.fixed(HOLE * bool(code.text))]
        start = field[1]
    return Excerpt.joined(pieces), end + len(quotes)


def formatted(string: Excerpt, marks: str) -> Excerpt:
    """What is left of a string after `.format`, if `marks` are braces, or after `%`."""
    return string.decoded(
        _SYNTAX[marks],
        lambda found: found[0] if found in ("{{", "}}", "%%") else HOLE,
        literals.doubling(marks),
    )


def _fields(text: str, start: int, quotes: str, has_fields: bool) -> Iterator[Span]:
    """Each outermost field of an f-string, and last the closing quotes."""
    outside = re.compile(rf"(?s)\\[^{{}}]|{quotes}|\n" + r"|\{\{|\{" * has_fields)
    # Since Python 3.12, a string in a field may have the same quotes as the string around it.
    inside, depth, at = re.compile(r""""[^"\n]*"|'[^'\n]*'|[{}]"""), 0, start
    while found := (inside if depth else outside).search(text, at):
        if found[0] == "\n" and len(quotes) == 1:
            break
        start, at = start if depth else found.start(), found.end()
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth and found[0] in ("}", quotes):
            yield start, at
            if found[0] == quotes:
                return
    raise ValueError


def _unescaped(body: Excerpt, prefix: str, quotes: str) -> Excerpt:
    escape, mark = escaper(quotes, "b" in prefix), quotes[0]
    if "r" not in prefix:
        # An empty value must not let the quotes around it join. A backslash-newline is nothing.
        apart = body.at_slots(lambda i: _or_nothing if body.text[i - 1 : i] == mark else str)
        return apart.decoded(_ESCAPE, _meaning, escape)
    closers = _joining(mark) if len(quotes) == 3 else f"[{mark}\n]"
    unfit = rf"{closers}|[\r\0]|\\\Z" + r"|[^\0-\x7f]" * ("b" in prefix)

    def write(text: str) -> str:
        """A value that doesn't fit goes into an ordinary string, between two halves of this one."""
        ordinary = f"{prefix.replace('r', '')}{quotes}{escape(text)}{quotes}"
        return f"{quotes} {ordinary} {prefix}{quotes}" if re.search(unfit, text) else text

    stuck, after = _RAW.refusing(rf"{unfit}|\A(?:\\|\Z)"), ("\\", mark)
    return body.after(write).at_slots(lambda i: stuck if body.text[i - 1 : i] in after else str)


def _or_nothing(text: str) -> str:
    return text or "\\\n"


def _meaning(escape: str) -> str:
    is_known = re.fullmatch(r"\\(?:x[0-9a-fA-F]{2}|[^xuUN]+)", escape)
    return escape.replace("\r", "").encode().decode("unicode_escape") if is_known else HOLE
