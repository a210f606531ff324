"""CSV and TSV."""

from task_render._escaping.core import rules
from task_render._escaping.core.literals import doubling
from task_render._escaping.core.place import Place, Rule
from task_render._escaping.languages.token_places import UNFIT_FILTER
from task_render._escaping.languages.tokens import Tokens

_SAYS = "a value can't hold a separator, a line break or a quote"
_BARE_CELL = Rule("outside quotes in a table", _SAYS, (rules.IN_QUOTES,), may_be_code=True)


def _table(separators: str, unfit_for_bare_cell: str) -> Tokens:
    quoted_cell = rf'(?<![^{separators}\n])"(?:[^"]|"")*+"(?![^{separators}\r\n])'
    return Tokens(
        strings={quoted_cell: Place(doubling('"'))},
        outside=Place(_BARE_CELL.refusing(unfit_for_bare_cell)),
        after_filter={"json": Place(UNFIT_FILTER.refusing(r"\\|\A[\[{]"))},
        continues_after=None,
        has_escapes=False,
    )


read_csv = _table(",;\t", '[",;\t\r\n]')
read_tsv = _table("\t", '[\t\r\n]|\\A"')
