"""Every other language. Only comments and quotes are recognised, so the rules are strict."""

import re
from collections.abc import Mapping

import attrs

from task_render._escaping.core import nested, rules
from task_render._escaping.core.place import Fix, Place, Reading, Writer
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.core.tokens import holding_tokens, opening_of

_STRINGS = (
    r'(?P<string>"{3}.*?"{3}|"(?:[^"\\\n]|\\.)*"|(?<!\w)\'(?:[^\'\\\n]|\\.)*\'|`(?:[^`\\]|\\.)*`)'
    # A here-document, or a quote that its line doesn't close: too uncertain to say more.
    r"""|(?P<unsure><<[~-]?["']?(?P<end>[A-Z_]+)\b.*?^\s*(?P=end)\b|"[^"]*"?)"""
)
_RUNS_NEXT_STRING = r"""(?:[\s"']-[a-z]*c["']?|\b(?:eval|exec\w*|system|printf))[\s(,-]*\Z"""
_COMMAND = re.compile(r"\t|RUN\b|\s*(?:- )?run:")
_LITERALS = ("json", "shell", "html")


@attrs.frozen
class Syntax:
    comments: str = "(?!)"
    """A pattern for one comment. The default matches nothing."""
    has_statements: bool = True
    expanded: str = ""
    """A pattern for what this language expands inside double quotes, besides `$`."""
    unfit: Mapping[str, str] = attrs.Factory(dict)
    """By filter, a pattern for what makes its finished literal mean something else here."""


_SLASHES = r"//[^\n]*|/\*.*?\*/"
_HASH = r"(?<!\S)#[^\n]*"
_ONE_LINE = {"shell": "[\r\n]", "html": "[\r\n]"}
_DOLLAR = {"json": r"\$"}
_BY_SUFFIXES = {
    "c h cc cpp cxx hpp cu cs go java rs scala swift zig v sv sol dfy proto": Syntax(_SLASHES),
    "js jsx mjs cjs ts tsx": Syntax(_SLASHES),
    "kt kts groovy gradle dart": Syntax(_SLASHES, unfit=_DOLLAR),
    "php": Syntax(f"{_SLASHES}|{_HASH}", unfit=_DOLLAR),
    "rb ex exs cr": Syntax(_HASH, expanded="#[{@]", unfit={"json": "#[{@$]"}),
    "pl pm": Syntax(_HASH, expanded="@", unfit={"json": "[$@]"}),
    "jl tcl ps1 fish cmake nix tf": Syntax(_HASH, expanded=r"\[|%\{", unfit={"json": r"[$`\\[]"}),
    "r nim awk": Syntax(_HASH),
    "lua hs lean elm": Syntax(r"--[^\n]*|/-.*?-/|\{-.*?-\}"),
    "ml mli fs thy": Syntax(r"\(\*.*?\*\)"),
    "lisp clj scm rkt el smt2": Syntax(r";[^\n]*"),
    "sql": Syntax(r"--[^\n]*|/\*.*?\*/", unfit={"json": r"\\", "shell": r"\A[^']|'\"'\"'"}),
    "makefile mk": Syntax(_HASH, unfit={"shell": "[$\r\n]", "json": "[$`\\\\]", "html": "."}),
    "ini cfg conf properties": Syntax(r"^[#;][^\n]*", False, unfit=_ONE_LINE),
    "env": Syntax(_HASH, False, unfit={"json": "[$`]", "html": "."}),
    "css scss": Syntax(r"/\*.*?\*/", False),
    "csv tsv": Syntax(has_statements=False, unfit=_ONE_LINE | {"json": r"\\|\A[\[{]"}),
}
_SYNTAX = {suffix: syntax for names, syntax in _BY_SUFFIXES.items() for suffix in names.split()}
_UNKNOWN = Syntax(has_statements=False)


def read(skeleton: Skeleton) -> Reading:
    kind = skeleton.file_name.lower().removeprefix("gnu").rpartition(".")[2]
    return Reading(places_by(_SYNTAX.get(kind, _UNKNOWN), skeleton))


def places_by(syntax: Syntax, skeleton: Skeleton) -> list[Place]:
    token = re.compile(f"(?P<comment>{syntax.comments})|{_STRINGS}", re.DOTALL | re.MULTILINE)
    return [
        _place(syntax, skeleton, slot, found) for slot, found in holding_tokens(skeleton, token)
    ]


def _place(syntax: Syntax, skeleton: Skeleton, slot: Span, token: re.Match[str] | None) -> Place:
    text, line_start = skeleton.text, skeleton.index.line_around(slot)[0]
    is_command = _COMMAND.match(text, line_start, slot[0])
    filter_name = "shell" if is_command and "shell" in syntax.unfit else "json"
    if rules.ends_in_backslash(skeleton.before(slot, line_start)):
        return rules.after_escape("after a backslash", slot)
    if token is None:
        # After an operator or an open bracket, a line goes on with an expression.
        last = skeleton.index.last(r"\S(?!\S)", line_start)
        continued = last >= 0 and text[last] in "\\,([=+"
        if syntax.has_statements and skeleton.is_alone(slot) and not continued:
            return rules.CODE
        word = rules.word(rules.FIX_BY_READER[filter_name])
        return Place("outside quotes", word, by_filter=_by_filter(syntax), is_unquoted=True)
    opening = opening_of(token)
    if token.lastgroup == "comment" and not opening.startswith("#!"):
        # A backslash can join the next line to a comment, and Java reads \u000a as a line break.
        ends = "" if opening.startswith(("#", ";", "//", "--")) else r"[*-][/})]|[/{(][*-]|"
        return rules.comment(ends + r"\\\s*\Z|\\u|\?>")
    if token.lastgroup != "string" or _is_interpolated(skeleton, slot, token.start()):
        return Place("where the quoting can't be worked out", rules.word(rules.RAW))
    quotes = opening if opening == '"""' else opening[0]
    fix = nested.requoted(filter_name, slot, token.span(), "", quotes)
    write: Writer = str
    if syntax.expanded:
        write = rules.refusing(syntax.expanded, "a value can't hold what the string expands", fix)
    if re.search(_RUNS_NEXT_STRING, text[max(0, token.start() - 80) : token.start()]):
        return Place("in a string that is run", rules.word(rules.RAW))
    return Place("between quotes", rules.inert(fix, write))


def _is_interpolated(skeleton: Skeleton, slot: Span, string_start: int) -> bool:
    last = skeleton.index.last
    return any(
        last(opener, slot[0]) > max(string_start, last(closer, slot[0]))
        for opener, closer in ((r"[$#]\{", r"\}"), (r"\$\(", r"\)"))
    )


def _by_filter(syntax: Syntax) -> dict[str, Writer]:
    fix = Fix("Put the value in a file of its own, and read that file here.")
    return {
        name: rules.refusing(pattern, f"what {name} writes would mean something else", fix)
        if (pattern := syntax.unfit.get(name))
        else str
        for name in _LITERALS
    }
