"""The languages that nest no other, each as its comments and strings."""

import re
from collections.abc import Callable

from task_render._escaping.core import literals, rules
from task_render._escaping.core.literals import CONTROL, OCTAL, as_json, backslashes, literal_writer
from task_render._escaping.core.place import Fix, Place, Rule, Writer
from task_render._escaping.core.skeleton import SLOT, Change
from task_render._escaping.languages.tokens import InToken, Tokens

DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\.)*+"', r"(?<![0-9])'(?:[^'\\\n]|\\.)*+'"
_LONG, _BACKTICKS = r'"""(?:[^\\]|\\.)*?"""', r"`(?:[^`\\]|\\.)*+`"
_SLASHES, _NONE, _UNSURE = r"//[^\n]*|/\*.*?\*/", "(?!)", Place(rules.UNSURE)
_REGEX = r"(?:[(,=:!&|?~]|return|^)[ \t]*/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]*\])+/"
_RUNS = r"""(?:["']-[a-z]*c["']|\b(?:eval|exec(?:Sync)?|system|popen)|ln!|String\.raw)[\s(,]*\Z"""
_FORMATS = r"(?:[pP]rintf|String\.format)\s*\(?(?:[^\"'()]*,)?\s*\Z"
_NO_NUL = Rule("inside a string", "the string would end at a NUL")
_UNFIT = Rule("outside quotes", "what the filter writes would mean something else here")


def _string(write: Writer) -> Callable[[re.Match[str], int], Place]:
    """A string in a program. A call may run it or take it for a format, and it may hold code."""

    def place(token: re.Match[str], at: int) -> Place:
        text, start = token.string, token.start()
        before, opened = text[max(0, start - 80) : start], text.rfind("${", start, at)
        is_in_code = opened >= 0 and text.count("{", opened, at) > text.count("}", opened, at)
        if is_in_code or (re.search(_RUNS, before) and token.end() - start > 3):
            return _UNSURE
        is_format = re.search(_FORMATS, before)
        return Place(lambda value: write(value.replace("%", "%%") if is_format else value))

    return place


def _program(fix: Fix = rules.IN_QUOTES, digits: int = 18) -> InToken:
    def place(token: re.Match[str], at: int) -> Place:
        write = literals.in_program(token.string[at - 1 : at], fix, digits)
        return Place(write, lambda v: repr(v) if isinstance(v, float) else write(literals.JSON(v)))

    return place


def _javascript(quotes: str) -> Writer:
    # A page's parser ends a script at `</script`, even inside a string.
    return backslashes(f"{quotes}\n{CONTROL}\u2028\u2029", r"<(?=[/!]|\Z)")


def _utf16(code: int) -> str:
    """Java reads \\u before anything else, so a control character needs its octal escape."""
    units = re.sub("....", r"\\u\g<0>", chr(code).encode("utf-16-be").hex())
    return OCTAL(code) if code < 0x80 else units


def _like_c(write: Writer, unsure: str) -> Tokens:
    says = "a value must be one ASCII character"
    one = Rule("in a character literal", says).refusing(r"\A(?![ -~]\Z)", backslashes("'"))
    strings: dict[str, InToken] = {unsure: _UNSURE, _SINGLE: Place(one)}
    strings[f"{_LONG}|{DOUBLE}"] = _string(write)
    return Tokens(_SLASHES, strings, _program(), {"json": as_json(literal_writer(write))})


def _doubling(quote: str, then: Writer = str) -> Place:
    return Place(lambda text: then(text.replace(quote, quote * 2)))


def _table(separators: str, refused: str) -> Tokens:
    says = "a value can't hold a separator, a line break or a quote"
    outside = Rule("outside quotes in a table", says, (rules.IN_QUOTES,), True).refusing(refused)
    cell = rf'(?<![^{separators}\n])"(?:[^"]|"")*+"(?![^{separators}\r\n])'
    finished = {"json": Place(_UNFIT.refusing(r"\\|\A[\[{]"))}
    return Tokens(_NONE, {cell: _doubling('"')}, Place(outside), finished, None, False)


def _unknown(expanded: str, unfit_json: str, *, is_code: bool, has_lines: bool = False) -> Tokens:
    """`expanded` is what its strings expand besides `$`, and `unfit_json` the same in JSON."""

    def in_quotes(token: re.Match[str], at: int) -> Place:
        fix = rules.AS_JSON._replace(changes=(Change(*token.span(), SLOT),))
        says = "a value can't hold a quote, a backslash, a control character or what may expand"
        rule = Rule("between quotes", says, (fix,) if is_code and len(token[0]) == 3 else ())
        inert = rule.refusing(f"[\"'\\\\$`\0-\x1f\x7f-\x9f\u2028\u2029]|{expanded}")
        return _string(inert)(token, at)

    # A here-document, or a quote that its line doesn't close: too uncertain to say more.
    unsure = rf"""<<[~-]?["']?[A-Z_]+\b.*?^\s*[A-Z_]+;?$|{_REGEX}|"[^"]*"?"""
    in_one_line = Place(_UNFIT.refusing(rf"[\r\n]|{expanded}"))
    return Tokens(
        r"/\*.*?\*/|\(\*\s.*?\*\)|(?<!\S)(?:#|//|-- )[^\n]*|^[ \t]*;[^\n]*",
        {rf"{_LONG}|{DOUBLE}|(?<!\w){_SINGLE}|{_BACKTICKS}": in_quotes, unsure: _UNSURE},
        _program(rules.AS_JSON) if is_code else Place(rules.word("outside quotes")),
        {"json": Place(_UNFIT.refusing(unfit_json)), "shell": in_one_line, "html": in_one_line},
        "\\,([=+*&|?" if is_code or has_lines else None,
    )


IN_JSON = Place(lambda text: literals.JSON(text)[1:-1])
_OUTSIDE_JSON = literals.in_data("JSON", literals.JSON)
JSON = Tokens(_NONE, {DOUBLE: IN_JSON}, _OUTSIDE_JSON, {"json": as_json(literals.JSON)}, ",:[{")
_TEMPLATE_LITERAL = rf"`(?:[^`\\$]|\\.|\$\{{(?:[^`{{}}]|{_BACKTICKS})*+\}}|\$)*+`"
_JS_QUOTES = {DOUBLE: '"', _SINGLE: "'", _TEMPLATE_LITERAL: "`${"}
JAVASCRIPT = Tokens(
    _SLASHES,
    {token: _string(_javascript(quotes)) for token, quotes in _JS_QUOTES.items()}
    | {_REGEX: Place(Rule("in a pattern", "a value must be letters and digits").refusing(r"\W"))},
    _program(digits=15),
    {"json": as_json(literal_writer(_javascript('"')))},
    "\\,([=+*&|?:",
)
# Before version 18, javac reads a file in the locale's encoding. A text block trims its lines.
_IN_JAVA = backslashes(f'"\t\n{CONTROL}', literals.BEYOND_ASCII, r"\A ", r" \Z", spell=_utf16)
JAVA = _like_c(_IN_JAVA, _NONE)
# Two question marks may start a trigraph, so one is escaped at the start or after another.
_IN_C = _NO_NUL.refusing_any("\0", backslashes(f'"\n{CONTROL}', r"\?(?<![^?]\?)", spell=OCTAL))
C = _like_c(_IN_C, r'R"\(.*?\)"|R"\w+\(.*?\)\w+"|#[ \t]*include[ \t]*[<"][^\n]*')
SQL = Tokens(
    r"--[^\n]*|/\*.*?\*/",
    {r"\b[eE]'(?:[^'\\]|\\.)*+'|\$\w*\$.*?\$\w*\$": _UNSURE}
    | {f"{q}(?:[^{q}]|{q}{q})*+{q}": _doubling(q, _NO_NUL.refusing_any("\0")) for q in "'\"`"},
    _program(Fix("Put it in single quotes", ("'", "'"))),
    {"json": Place(_UNFIT.refusing(r"\\")), "shell": Place(_UNFIT.refusing(r"\A[^']|'\"'\"'"))},
    has_escapes=False,
)
CSV, TSV = _table(",;\t", '[",;\t\r\n]'), _table("\t", '[\t\r\n]|\\A"')
PLAIN_CODE = _unknown(_NONE, r"\\[ubf]", is_code=True)
CODE = _unknown(r"#[{@]|@[\w{]|\[|%\{", r"\\[ubf]|[$`]|#[{@]|%\{|@[\w{]", is_code=True)
MAKE = _unknown("[#$]", r"[$`\\#]", is_code=False, has_lines=True)
BATCH = _unknown("%", r"[\\%]", is_code=False)
SETTINGS = _unknown(_NONE, "[$`]", is_code=False)
