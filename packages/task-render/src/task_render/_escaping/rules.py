"""The rules that languages share."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import lru_cache

from task_render._escaping.place import SLOT, Fix, Place, Span, UnwritableError, Writer

RAW = Fix("If the value is meant to be code, say so with raw:", "raw")
AS_JSON = Fix("Let the json filter write the whole literal:", "json")
AS_SHELL = Fix("Let the shell filter quote it:", "shell")
FIX_BY_READER = {"json": AS_JSON, "python": AS_JSON, "shell": AS_SHELL}
LINE_BREAKS = "\n\r\x85\u2028\u2029"
CODE = Place("where a statement stands", str)

_NOT_WORD = re.compile(r"[^\w./:@+=-]|\A\Z")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")
# A comment, or a string. An apostrophe in a word, or an inch mark after a digit, opens nothing.
_INNER_TOKEN = re.compile(
    r"""(?<!\S)#[^\n]*|(?:(?<!\w)([rbfuRBFU]{0,2})(?!(?<=[)\]])'s\b)|(?<=[^\W\d])(?=")|(?<=\s-\w))"""
    r"""('{3}|"{3}|'|")(?:\\.|[^\\])*?\2""",
    re.DOTALL,
)


def refusing(pattern: str | re.Pattern[str], rule: str, fix: Fix, then: Writer = str) -> Writer:
    """A writer that refuses text in which `pattern` is found, and hands the rest to `then`."""
    search = re.compile(pattern).search

    def write(text: str) -> str:
        if found := search(text):
            raise UnwritableError(rule, found[0], fix)
        return then(text)

    return write


def never(rule: str, fix: Fix) -> Writer:
    def write(_: str) -> str:
        raise UnwritableError(rule, "", fix)

    return write


def word(fix: Fix, then: Writer = str) -> Writer:
    rule = "a value must be one word of letters, digits and _ . / : @ + = -"
    return refusing(_NOT_WORD, rule, fix, then)


def inert(fix: Fix, then: Writer = str) -> Writer:
    rule = "a value can't hold a quote, a backslash, $, a backtick or a control character"
    return refusing("[\"'\\\\$`\0-\x1f\x7f-\x9f\u2028\u2029]", rule, fix, then)


def comment(also_refused: str = "") -> Place:
    """`also_refused` is a pattern for what else would end the comment or give it a meaning."""
    pattern = f"[{LINE_BREAKS}\0]" + (f"|{also_refused}" if also_refused else "")
    rule = "a value can't hold a line break, or anything else that would end the comment"
    return Place("in a comment", refusing(pattern, rule, Fix("Keep it on one line:", "json")))


def after_escape(where: str, slot: Span) -> Place:
    """A backslash just before a placeholder would swallow the value's first character."""
    fix = Fix("Double the backslash:", text=f"\\{SLOT}", span=slot)
    return Place(where, never("the backslash before it would join the value", fix))


def ends_in_backslash(text: str) -> bool:
    return (len(text) - len(text.rstrip("\\"))) % 2 == 1


def outside_quotes(language: str, literal: Callable[[object], str]) -> Place:
    """The place of a literal in JSON, TOML or Python."""
    fix = Fix("Put it in quotes (or add | raw, if the value is code):", text=f'"{SLOT}"')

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


def quoted_again(
    text: str, start: int, slot: Span, escape: Writer, reader: str, quote_width: int = 1
) -> Place | None:
    """The place for a slot that is between quotes inside `text`, a string's body from `start`.

    `reader` is the inner language, as far as it is known. `quote_width` is 2 where an inner double
    quote is written with a backslash.
    """
    if quote_width == 2:
        text = re.sub(r"\\(.)", lambda found: ' "' if found[1] == '"' else found[0], text)
    if not (found := _string_around(text, slot[0] - start)):
        return None
    prefix, quotes = found[1] or "", found[2]
    written = f"\\{quotes}" if quotes == '"' and quote_width == 2 else quotes
    outer = (found.start() + start - len(written) + len(quotes), found.end() + start)
    fix = requoted(reader, slot, outer, prefix, written)
    if "f" in prefix.lower():
        escape = refusing("[{}]", "a value in an f-string can't hold a brace", fix, escape)
    return Place("between quotes within quotes", inert(fix, escape), requote=fix)


def _string_around(text: str, at: int) -> re.Match[str] | None:
    # The language is unknown, so one stray quote could flip the pairing of all that follow. The
    # slot's own line is read apart, and again from where a comment or a `$(` starts it afresh.
    line_start, line_end = text.rfind("\n", 0, at) + 1, (text + "\n").index("\n", at)
    restarts = (max(line_start, text.rfind(mark, 0, at) + 1) for mark in ("$(", "#"))
    for start in dict.fromkeys([line_start, *restarts]):
        for found in _INNER_TOKEN.finditer(text, start, line_end):
            if found[2] and found.start() <= at < found.end():
                return found
    strings = _inner_strings(text)
    index = bisect_right(strings, at, key=lambda found: found.start()) - 1
    return strings[index] if index >= 0 and at < strings[index].end() else None


@lru_cache(maxsize=4)
def _inner_strings(text: str) -> list[re.Match[str]]:
    return [found for found in _INNER_TOKEN.finditer(text) if found[2]]


def run_again(reader: str, escape: Writer, inner: Place | None) -> Place:
    """The place in a string that is run as code in the language `reader`."""
    where = "in a string that is run or interpreted again"
    if reader not in FIX_BY_READER:
        advice = "Pass the value in an environment variable. If it is meant as code, add raw:"
        return Place(where, word(Fix(advice, "raw"), escape))
    if inner and inner.requote:
        return Place(where, word(inner.requote, escape))
    fix = FIX_BY_READER[reader]
    # Python spells JSON's true, false and null its own way.
    finished = (lambda t: escape(PYTHON_LITERAL(json.loads(t)))) if reader == "python" else escape
    return Place(where, word(fix, escape), finished={fix.filter: finished})


def requoted(reader: str, slot: Span, outer: Span, prefix: str, quotes: str) -> Fix:
    """The fix that takes a slot out of the quotes at `outer` and lets a filter quote it."""
    name = FIX_BY_READER.get(reader, AS_JSON).filter
    advice = f"Take it out of these quotes, and let the {name} filter write its own:"
    if (outer[0] + len(prefix + quotes), outer[1] - len(quotes)) == slot:
        return Fix(advice, name, span=outer)
    if reader not in ("shell", "python"):  # How, or whether, it joins strings is not known.
        return Fix(
            "Compute the whole string as a field, and write that unquoted with | json.", text=""
        )
    joint = "" if reader == "shell" else " + "
    return Fix(advice, name, f"{quotes}{joint}{SLOT}{joint}{prefix}{quotes}")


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
            fix = Fix("Give it a value for such rows:", 'default("0")')
            raise UnwritableError("there is no way to write null", "", fix)
        return constants[value]

    return write


def python_escaper(quotes: str) -> Writer:
    return backslash_escaper(quotes, "\\x{:02x}".format)


PYTHON_LITERAL = literal_writer(
    python_escaper('"'), {True: "True", False: "False", None: "None"}, ": "
)
