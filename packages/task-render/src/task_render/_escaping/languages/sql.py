"""SQL, in which a quote inside quotes is doubled."""

from task_render._escaping.core.literals import doubling
from task_render._escaping.core.place import Fix, Place
from task_render._escaping.languages import token_places as common
from task_render._escaping.languages.tokens import Tokens

_POSTGRES_STRING = r"\b[eE]'(?:[^'\\]|\\.)*+'|\$\w*\$.*?\$\w*\$"
_QUOTED = {
    f"{q}(?:[^{q}]|{q}{q})*+{q}": Place(common.NO_NUL.refusing_any("\0", doubling(q)))
    for q in "'\"`"
}

read = Tokens(
    comment=r"--[^\n]*|/\*.*?\*/",
    strings={_POSTGRES_STRING: common.ONLY_A_WORD, **_QUOTED},
    outside=common.name_or_number(Fix("Put it in single quotes", ("'", "'"))),
    after_filter={
        "json": Place(common.UNFIT_FILTER.refusing(r"\\")),
        "shell": Place(common.UNFIT_FILTER.refusing(r"\A[^']|'\"'\"'")),
    },
    has_escapes=False,
)
