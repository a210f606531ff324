"""The rules and fixes that languages share."""

import re

from task_render._escaping.core.place import Fix, Place, Rule, Writer
from task_render._escaping.core.skeleton import HOLE, SLOT

IN_QUOTES = Fix("Put it in quotes", ('"', '"'))
AS_JSON = Fix("Let the json filter write the whole literal", filter="json")


def word(where: str, *fixes: Fix, may_be_code: bool = True) -> Writer:
    says = "a value must be one word of letters, digits and _ . / : @ + = -"
    return Rule(where, says, fixes, may_be_code).refusing(rf"[^\w./:@+={SLOT}{HOLE}-]|\A\Z")


def comment(found: re.Match[str], also: str = "(?!)") -> Place:
    """`also` is a pattern for what else would end the comment, or give it a meaning."""
    if found.start() == 0 and found[0].startswith("#!"):
        return Place(word("in the #! line"))
    says = "a value can't hold a line break, or anything else that would end the comment"
    rule = Rule("in a comment", says, (Fix("Keep it on one line", filter="json"),))
    return Place(rule.refusing(f"[\0-\10\12-\37\x7f-\x9f\u2028\u2029\ufffe\uffff]|{also}"))


def is_number(text: str, most_digits: int = 15) -> bool:
    """Whether a program that reads `text` as a number, and prints it, prints `text`."""
    if re.fullmatch("0|-?[1-9][0-9]*", text):
        return len(text.lstrip("-")) <= most_digits
    return bool(re.fullmatch(r"-?\d+(?:\.\d+)?(?:e[+-]\d+)?", text)) and repr(float(text)) == text


NO_NUL = Rule("in a script", "not even a raw value can hold a NUL").refusing_any("\0")
UNSURE = word("where the quoting can't be worked out")
_DOUBLE_IT = Fix("Double the backslash", ("\\", ""))
JOINED = Rule("after a backslash", "the escape would take in the value", (_DOUBLE_IT,)).refusing("")
_WHOLE = "a value must be a whole number of at most 18 digits, with no leading zero"
ARITHMETIC = Rule("in arithmetic", _WHOLE, (), True).refusing(r"\A(?!(?:0|-?[1-9][0-9]{0,17})\Z)")
