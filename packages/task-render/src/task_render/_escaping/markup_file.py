"""HTML, XML and SVG."""

import re

from task_render._escaping import rules
from task_render._escaping.place import SLOT, Fix, Place, Reading, Skeleton, Span, Writer
from task_render._escaping.tokens import holding_tokens

_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^'">])*+"""
_TOKEN = re.compile(
    rf"(?P<comment><!--.*?-->)|(?P<data><!\[CDATA\[.*?\]\]>|<style\b{_ATTRIBUTES}>.*?</style)"
    rf"|(?P<tag><(?P<script>script\b)?[\w:/?!-]*{_ATTRIBUTES}>)(?(script)(?P<code>.*?)</script)",
    re.DOTALL | re.IGNORECASE,
)
_AS_HTML = Fix("Let the html filter escape it:", "html")
_OPEN_ATTRIBUTE = re.compile(rf"""{_ATTRIBUTES}(["'])""")
_OPEN_STRING = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|[^'"`])*+.""", re.DOTALL
)


def read(skeleton: Skeleton) -> Reading:
    return Reading([_place(slot, token) for slot, token in holding_tokens(skeleton, _TOKEN)])


def _place(slot: Span, token: re.Match[str] | None) -> Place:
    if token is None:
        return Place("in markup", rules.word(_AS_HTML), finished={"html": str})
    if token["comment"]:
        return rules.comment("--|>")
    if token["data"]:
        return Place("in a style or CDATA section", rules.word(rules.RAW))
    if token["code"] and slot[0] >= token.start("code"):
        if _OPEN_STRING.match(token.string, token.start("code"), slot[0]):
            fix = Fix("Drop the quotes, and let the json filter write its own.", text="")
            return Place("between quotes in a script", rules.inert(fix, _without_tags(fix)))
        return Place("in a script", rules.word(rules.AS_JSON), finished={"json": _script_json})
    before = token.string[token.start() : slot[0]]
    attribute = _OPEN_ATTRIBUTE.match(before)
    if not attribute:
        fix = Fix("Put it in quotes, with the html filter:", "html", f'"{SLOT}"')
        return Place("inside a tag", rules.word(fix))
    if re.search(r"\s(?:on\w+|srcdoc)\s*=\s*\Z", before[: attribute.start(1)], re.IGNORECASE):
        return Place("in an attribute that is run", rules.word(rules.RAW))
    write = rules.inert(_AS_HTML, _without_tags(_AS_HTML))
    return Place("between quotes in a tag", write, finished={"html": str})


def _without_tags(fix: Fix) -> Writer:
    return rules.refusing("[<&]", "a value can't hold < or &", fix)


def _script_json(text: str) -> str:
    # The page's parser ends a script at `</script`, even inside a string.
    return text.replace("<", "\\u003c")
