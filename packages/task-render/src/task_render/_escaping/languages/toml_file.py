"""TOML. Its parsers report no positions, but its strings and comments are regular."""

import re

from task_render._escaping.core import literals, nested, rules
from task_render._escaping.core.place import (
    LONGEST_REWRITTEN,
    SLOT,
    Edit,
    Fix,
    Place,
    Reading,
    Writer,
)
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.core.tokens import holding_tokens, opening_of

_TOKEN = re.compile(
    r"""#[^\n]*|"{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'""", re.DOTALL
)
_CONTROL = "[\0-\10\13-\37\x7f]"


def _escaper(quotes: str) -> Writer:
    return literals.backslash_escaper(quotes, "\\u{:04x}".format)


_OUTSIDE = literals.outside_quotes(
    "TOML", literals.literal_writer(_escaper('"'), {True: "true", False: "false"}, " = ")
)


def read(skeleton: Skeleton) -> Reading:
    tokens = holding_tokens(skeleton, _TOKEN)
    return Reading([_place(skeleton, slot, found) if found else _OUTSIDE for slot, found in tokens])


def _place(skeleton: Skeleton, slot: Span, token: re.Match[str]) -> Place:
    opening = opening_of(token)
    if opening[0] == "#":
        return rules.comment(_CONTROL)
    quotes = opening if opening in ('"""', "'''") else opening[0]
    start, end = token.start() + len(quotes), token.end() - len(quotes)
    before, after = skeleton.before(slot, start), skeleton.after(slot, end)
    beside = [skeleton.touches_slot(edge) for edge in slot]
    if quotes[0] == '"':
        where = "inside a TOML string"
        write = literals.keeping_quotes_apart(_escaper(quotes), quotes, before, after)
        if rules.ends_in_backslash(re.sub("[uU][0-9a-fA-F]{0,7}$", "", before)):
            return rules.after_escape(where, slot)
        # A line-ending backslash eats the white space after it; an opening quote, one line break.
        if rules.ends_in_backslash(before.rstrip()) or (beside[0] and len(quotes) == 3):
            write = _guarding_leading_space(write)
    else:
        where = "inside a TOML literal string"
        fix = _in_double_quotes(token, slot, len(quotes))
        closing = literals.closing_pattern(
            quotes, before + "'" * beside[0], "'" * beside[1] + after
        )
        lost_break = r"|\A\n" if beside[0] else ""
        rule = "there are no escapes, so a value can't hold this quote or a control character"
        write = rules.refusing(f"{closing}|{_CONTROL}{lost_break}", rule, fix)
    if len(quotes) == 3 and not before:
        write = _keeping_first_line_break(write, "\n" if beside[1] else after)
    width = 2 if quotes == '"' else 1
    inner = nested.body_of(skeleton, (start, end), width).quoted_again(slot, write, "shell")
    return inner or Place(where, write)


def _in_double_quotes(token: re.Match[str], slot: Span, width: int) -> Fix:
    start, end = token.span()
    if end - start > LONGEST_REWRITTEN:
        return Fix("Use double quotes, and escape the string's own backslashes.")
    body = token.string[start + width : slot[0]] + SLOT + token.string[slot[1] : end - width]
    escaped, double = body.replace("\\", "\\\\").replace('"', '\\"'), '"' * width
    return Edit("Use double quotes:", text=double + escaped + double, span=token.span())


def _guarding_leading_space(write: Writer) -> Writer:
    def guarded(text: str) -> str:
        return f"\\u{ord(text[0]):04x}{write(text[1:])}" if text[:1].isspace() else write(text)

    return guarded


def _keeping_first_line_break(write: Writer, after: str) -> Writer:
    """TOML drops a line break that follows the opening quotes, so give it one to drop."""

    def kept(text: str) -> str:
        written = write(text)
        return f"\n{written}" if (written or after).startswith(("\n", "\r\n")) else written

    return kept
