"""Python, read with its own tokenizer."""

import io
import re
import tokenize
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, dropwhile

import attrs

from task_render._escaping.core import literals, nested, rules
from task_render._escaping.core.place import SLOT, Edit, Fix, Place, Reading, Writer
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span, is_between_flips

_OPENING = re.compile(r"""(\w*)('''|\"\"\"|'|")""")
_BRACES = re.compile(r"\{\{|[{}]")
_UNFINISHED_ESCAPE = re.compile(r"(?:[0-7]{1,2}|x.?|u.{0,3}|U.{0,7}|N(?:\{[^}]*)?)\Z")
# Calls whose first argument is code, and in what language.
_READER_BY_CALL = (
    (r"eval|exec|compile", "python"),
    (r"(?:\w+\.)*(?:system|popen|getoutput|getstatusoutput)|shlex\.split", "shell"),
    (r"(?:ast\.)?literal_eval|.*\.execute(?:script|many)?", "raw"),
)
_MOST_NEIGHBOURS = 200
_UNSURE = Place("in Python that can't be read", rules.word(rules.RAW))


_OUTSIDE = literals.outside_quotes("Python", literals.PYTHON_LITERAL)
_STATEMENT = attrs.evolve(rules.CODE, literal=literals.PYTHON_LITERAL)


@attrs.frozen
class _Token:
    kind: int
    text: str
    start: int
    end: int
    depth: int
    """How many brackets are open before it."""
    bracket: int
    """Which token opens the innermost of them; itself, if there is none."""


def read(skeleton: Skeleton) -> Reading:
    tokens = _tokens(skeleton.ascii())
    starts = [token.start for token in tokens]
    places = []
    for slot in skeleton.slots:
        index = bisect_right(starts, slot[0]) - 1
        sure = index >= 0 and slot[1] <= tokens[index].end
        places.append(_place(skeleton, slot, tokens, index) if sure else _UNSURE)
    return Reading(places)


def _tokens(text: str) -> list[_Token]:
    """The tokens up to the first error. An f-string is one token, on every version of Python."""
    # Indentation is dropped: around a placeholder that is code, it need not add up.
    lines = io.StringIO(re.sub("\r(?!\n)", "\n", text), newline="").readlines()
    stripped = [line.lstrip(" \t\f") for line in lines]
    ends = accumulate(map(len, lines))
    offsets = [end - len(line) for end, line in zip(ends, stripped, strict=True)] + [len(text)] * 2
    tokens: list[_Token] = []
    open_strings: list[int] = []
    brackets: list[int] = []
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(iter([*stripped, ""]).__next__):
            kind, name = token.type, tokenize.tok_name[token.type]
            start, end = (offsets[row - 1] + column for row, column in (token.start, token.end))
            if kind == tokenize.ERRORTOKEN and token.string[:1] in ("'", '"', "\\"):
                break
            if name.endswith("STRING_START"):
                open_strings.append(start)
            elif name.endswith("STRING_END"):
                kind, start = tokenize.STRING, open_strings.pop()
            if not open_strings and kind != tokenize.NL:
                bracket = brackets[-1] if brackets else len(tokens)
                tokens.append(_Token(kind, text[start:end], start, end, len(brackets), bracket))
                if kind == tokenize.OP and token.string in "([{":
                    brackets.append(len(tokens) - 1)
                elif kind == tokenize.OP and token.string in ")]}":
                    del brackets[-1:]
    return tokens


def _place(skeleton: Skeleton, slot: Span, tokens: Sequence[_Token], index: int) -> Place:
    token = tokens[index]
    if token.kind == tokenize.COMMENT:
        if token.start == 0 and token.text.startswith("#!"):
            return Place("in the #! line", rules.word(rules.RAW))
        may_name_encoding = skeleton.index.line_number(token.start) <= 2
        return rules.comment("coding[:=]" if may_name_encoding else "")
    if token.kind == tokenize.STRING:
        return _in_string(skeleton, slot, token, _second_reader(tokens, index))
    is_statement = skeleton.is_alone(slot) and not token.depth and not skeleton.is_continued(slot)
    return _STATEMENT if is_statement else _OUTSIDE


def _second_reader(tokens: Sequence[_Token], index: int) -> str | None:
    """If the string is interpreted again: in what language, or "raw" for an unknown one."""
    before, after = _neighbours(tokens, index, -1), _neighbours(tokens, index, 1)
    if re.match(
        r"%|\.format(?:_map)?\(", "".join(dropwhile(lambda t: t[-1:] in ("'", '"'), after))
    ):
        return "raw"
    is_first = "," not in before
    earlier = "" if is_first else "".join(before[: len(before) - before[::-1].index(",")])
    if re.search(r"""["']-[a-z]*c["'],\Z""", earlier):
        return "python" if re.search("python|executable", earlier) else "shell"
    opening = tokens[index].bracket
    if not is_first or tokens[opening].text != "(":
        return None
    callee = ""
    for token in reversed(tokens[max(0, opening - 9) : opening]):
        if token.text != "." and (token.kind != tokenize.NAME or callee[:1] not in ("", ".")):
            break
        callee = token.text + callee
    if ",shell=True" in "".join(after):
        return "shell"
    return next((reader for call, reader in _READER_BY_CALL if re.fullmatch(call, callee)), None)


def _neighbours(tokens: Sequence[_Token], index: int, step: int) -> list[str]:
    """The nearest tokens on one side of the string, within its brackets and its statement."""
    depth, found = tokens[index].depth, []
    for at in range(index + step, index + step * _MOST_NEIGHBOURS, step):
        if (
            not 0 <= at < len(tokens)
            or tokens[at].depth < depth
            or tokens[at].kind == tokenize.NEWLINE
        ):
            break
        if tokens[at].kind != tokenize.COMMENT and (tokens[at].depth == depth or step > 0):
            found.append(tokens[at].text)
    return found[::step]


def _in_string(skeleton: Skeleton, slot: Span, token: _Token, second_reader: str | None) -> Place:
    opening = _OPENING.match(token.text)
    assert opening
    prefix, quotes = opening[1].lower(), opening[2]
    start, end = token.start + opening.end(), token.end - len(quotes)
    before, after = skeleton.before(slot, start), skeleton.after(slot, end)
    where = "inside a Python raw string" if "r" in prefix else "inside a Python string"
    whole = nested.requoted("python", slot, (token.start, token.end), opening[1], quotes)
    if "b" in prefix and isinstance(whole, Edit):
        whole = attrs.evolve(whole, text=whole.text.replace(SLOT, f"{SLOT}.encode()"))

    if "r" in prefix:
        write = _raw_writer(skeleton, slot, prefix, quotes, before, after, whole)
    elif any(map(rules.ends_in_backslash, (before, _UNFINISHED_ESCAPE.sub("", before[-12:])))):
        return rules.after_escape(where, slot)
    else:
        escape = _bytes_escaper(quotes) if "b" in prefix else literals.python_escaper(quotes)
        write = literals.keeping_quotes_apart(escape, quotes, before, after)
    if "f" in prefix or "t" in prefix:
        if is_between_flips(skeleton.once(_fields, (start, end)), slot[0]):
            return Place("inside the braces of an f-string", rules.word(rules.RAW))
        where, write = "inside an f-string", rules.inert(whole, _doubling_braces(write))

    width = 2 if quotes == '"' and "r" not in prefix else 1
    body = nested.body_of(skeleton, (start, end), width)
    if second_reader:
        return body.run_again(slot, write, second_reader)
    return body.quoted_again(slot, write, "shell") or Place(where, write)


def _fields(skeleton: Skeleton, body: Span) -> list[int]:
    """Where each outermost field of an f-string opens and closes."""
    depth, flips = 0, list[int]()
    for found in _BRACES.finditer(skeleton.text, *body):
        if found[0] == "}":
            depth = max(0, depth - 1)
        elif depth or found[0] == "{":  # Outside a field, two braces are one literal brace.
            depth += len(found[0])
        if bool(depth) != len(flips) % 2:
            flips.append(found.end())
    return flips


def _doubling_braces(write: Writer) -> Writer:
    return lambda text: write(text).replace("{", "{{").replace("}", "}}")


def _bytes_escaper(quotes: str) -> Writer:
    escape = literals.python_escaper(quotes)
    return lambda text: escape(text).encode().decode("ascii", "backslashreplace")


def _raw_writer(
    skeleton: Skeleton, slot: Span, prefix: str, quotes: str, before: str, after: str, fix: Fix
) -> Writer:
    mark = quotes[0]
    left, right = (mark * skeleton.touches_slot(edge) for edge in slot)
    refused = [literals.closing_pattern(quotes, before + left, right + after), "[\r\0]"]
    # Even here a backslash keeps the next character from closing the string.
    if not re.match(r"[^\\'\"\r\n]", right + after):
        refused.append(r"(?<!\\)(?:\\\\)*\\\Z")
    if rules.ends_in_backslash(before):
        refused.append(r"\A(?:\\|\Z)")
    if "b" in prefix:
        refused.append(r"[^\0-\x7f]")
    rule = "there are no escapes, so not every value fits"
    return rules.refusing("|".join(refused), rule, fix)
