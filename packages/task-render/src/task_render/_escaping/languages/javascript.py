"""JavaScript and TypeScript."""

from task_render._escaping.core.literals import CONTROL, as_json, backslashes, literal_writer
from task_render._escaping.core.place import Place, Rule, Writer
from task_render._escaping.languages import token_places as common
from task_render._escaping.languages.tokens import Tokens

_TEMPLATE_LITERAL = rf"`(?:[^`\\$]|\\.|\$\{{(?:[^`{{}}]|{common.IN_BACKTICKS})*+\}}|\$)*+`"
_IN_PATTERN = Rule("in a pattern", "a value must be letters and digits")


def _escaping(quotes: str) -> Writer:
    # A page's parser ends a script at `</script`, even inside a string.
    return backslashes(f"{quotes}\n{CONTROL}\u2028\u2029", r"<(?=[/!]|\Z)")


read = Tokens(
    comment=common.SLASH_COMMENT,
    strings={
        common.DOUBLE_QUOTED: common.in_string(_escaping('"')),
        common.SINGLE_QUOTED: common.in_string(_escaping("'")),
        _TEMPLATE_LITERAL: common.in_string(_escaping("`${")),
        common.REGEX_LITERAL: Place(_IN_PATTERN.refusing(r"\W")),
    },
    outside=common.name_or_number(digits=15),
    after_filter={"json": as_json(literal_writer(_escaping('"')))},
    continues_after="\\,([=+*&|?:",
)
