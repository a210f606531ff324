"""HTML, XML and SVG."""

import re

from task_render._escaping.core import rules
from task_render._escaping.core.place import SLOT, Edit, Fix, Place, Reading, Writer
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span, match_around
from task_render._escaping.core.tokens import holding_tokens

_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^'">])*+"""
_TOKEN = re.compile(
    rf"(?P<comment><!--.*?-->)|(?P<data><!\[CDATA\[.*?\]\]>|<style\b{_ATTRIBUTES}>.*?</style)"
    rf"|(?P<tag><(?P<script>script\b)?[\w:/?!-]*{_ATTRIBUTES}>)(?(script)(?P<code>.*?)</script)",
    re.DOTALL | re.IGNORECASE,
)
_AS_HTML = Edit("Let the html filter escape it:", "html")
_ATTRIBUTE_VALUE = re.compile(r""""[^"]*"|'[^']*'""")
_SCRIPT_STRING = re.compile(r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`[^`]*`?""", re.DOTALL)
_RUN_ATTRIBUTE = re.compile(r"""\s(?:on\w+|srcdoc)\s*=\s*["']""", re.IGNORECASE)


def read(skeleton: Skeleton) -> Reading:
    tokens = holding_tokens(skeleton, _TOKEN)
    return Reading([_place(skeleton, slot, token) for slot, token in tokens])


def _place(skeleton: Skeleton, slot: Span, token: re.Match[str] | None) -> Place:
    if token is None:
        return Place("in markup", rules.word(_AS_HTML), by_filter={"html": str})
    if token.lastgroup == "comment":
        return rules.comment("--|>")
    if token.lastgroup == "data":
        return Place("in a style or CDATA section", rules.word(rules.RAW))
    if 0 <= token.start("code") <= slot[0]:
        if match_around(skeleton.once(_matches, _SCRIPT_STRING, token.span("code")), slot[0]):
            fix = Fix("Drop the quotes, and let the json filter write its own.")
            return Place("between quotes in a script", rules.inert(fix, _without_tags(fix)))
        return Place("in a script", rules.word(rules.AS_JSON), by_filter={"json": _script_json})
    value = match_around(skeleton.once(_matches, _ATTRIBUTE_VALUE, token.span("tag")), slot[0])
    if not value:
        fix = Edit("Put it in quotes, with the html filter:", "html", f'"{SLOT}"')
        return Place("inside a tag", rules.word(fix))
    if match_around(skeleton.once(_matches, _RUN_ATTRIBUTE, token.span("tag")), value.start()):
        return Place("in an attribute that is run", rules.word(rules.RAW))
    write = rules.inert(_AS_HTML, _without_tags(_AS_HTML))
    return Place("between quotes in a tag", write, by_filter={"html": str})


def _matches(skeleton: Skeleton, pattern: re.Pattern[str], span: Span) -> list[re.Match[str]]:
    return list(pattern.finditer(skeleton.text, *span))


def _without_tags(fix: Fix) -> Writer:
    return rules.refusing("[<&]", "a value can't hold < or &", fix)


def _script_json(text: str) -> str:
    # The page's parser ends a script at `</script`, even inside a string.
    return text.replace("<", "\\u003c")
