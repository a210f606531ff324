"""Languages whose escapes are not known here. They take only values that need no escaping."""

import re

from task_render._escaping.core import rules
from task_render._escaping.core.place import Place, Rule
from task_render._escaping.core.skeleton import SLOT, Change
from task_render._escaping.languages import token_places as common
from task_render._escaping.languages.tokens import NEVER, Tokens

_ANY_COMMENT = r"/\*.*?\*/|\(\*\s.*?\*\)|(?<!\S)(?:#|//|-- )[^\n]*|^[ \t]*;[^\n]*"
_ANY_STRING = (
    rf"{common.TRIPLE_QUOTED}|{common.DOUBLE_QUOTED}|(?<!\w){common.SINGLE_QUOTED}"
    rf"|{common.IN_BACKTICKS}"
)
# A here-document, a regular expression, or a quote that its line doesn't close.
_UNCERTAIN = rf"""<<[~-]?["']?[A-Z_]+\b.*?^\s*[A-Z_]+;?$|{common.REGEX_LITERAL}|"[^"]*"?"""


def _tokens(*, expands: str, unfit_json: str, is_code: bool, has_lines: bool = False) -> Tokens:
    """`expands` is a pattern for what the language's strings expand besides `$`.

    `unfit_json` is one for what it would misread in the result of the `json` filter. `has_lines`
    says that a placeholder may give a whole line, although the language is no program's.
    """

    def in_quotes(token: re.Match[str], at: int) -> Place:
        fix = rules.AS_JSON._replace(changes=(Change(*token.span(), SLOT),))
        says = "a value can't hold a quote, a backslash, a control character or what may expand"
        rule = Rule("between quotes", says, (fix,) if is_code and len(token[0]) == 3 else ())
        inert = rule.refusing(f"[\"'\\\\$`\0-\x1f\x7f-\x9f\u2028\u2029]|{expands}")
        return common.in_string(inert)(token, at)

    in_one_line = Place(common.UNFIT_FILTER.refusing(rf"[\r\n]|{expands}"))
    as_json = Place(common.UNFIT_FILTER.refusing(unfit_json))
    word = Place(rules.word("outside quotes"))
    return Tokens(
        comment=_ANY_COMMENT,
        strings={_ANY_STRING: in_quotes, _UNCERTAIN: common.ONLY_A_WORD},
        outside=common.name_or_number(rules.AS_JSON) if is_code else word,
        after_filter={"json": as_json, "shell": in_one_line, "html": in_one_line},
        continues_after="\\,([=+*&|?" if is_code or has_lines else None,
    )


read_plain_code = _tokens(expands=NEVER, unfit_json=r"\\[ubf]", is_code=True)
read_code = _tokens(
    expands=r"#[{@]|@[\w{]|\[|%\{", unfit_json=r"\\[ubf]|[$`]|#[{@]|%\{|@[\w{]", is_code=True
)
read_make = _tokens(expands="[#$]", unfit_json=r"[$`\\#]", is_code=False, has_lines=True)
read_batch = _tokens(expands="%", unfit_json=r"[\\%]", is_code=False)
read_settings = _tokens(expands=NEVER, unfit_json="[$`]", is_code=False)
