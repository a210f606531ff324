"""HTML, XML and SVG."""

import html
import re

from task_render._escaping.core import rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.literals import CONTROL, replacing
from task_render._escaping.core.place import Place, Rule
from task_render._escaping.core.reading import Reading
from task_render._escaping.core.skeleton import Skeleton, Span
from task_render._escaping.languages import named

_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|<[%?][^<>]*>|[^'"<>])*+"""
_TOKEN = (
    rf"(?is)(?P<comment><!--.*?-->)|<!\[CDATA\[.*?\]\]>|<style\b{_ATTRIBUTES}>.*?</style"
    rf"|(?P<tag><(?P<script>script\b)?[\w:/?!-]*{_ATTRIBUTES}>)(?(script)(?P<code>.*?)</script)"
)
# An attribute's value, unless a browser runs it.
_VALUE = re.compile(r"""(?i)\s(?:(?:on\w+|srcdoc)\s*=\s*(?:"[^"]*"|'[^']*'))|("[^"]*"|'[^']*')""")
_NOT_IN_XML = CONTROL.replace("\r", "").replace("\x7f", "") + "\ufffe\uffff"
_CONTROL = Rule("in markup", "a value can't hold a control character")
_IN_SCRIPT = Place(Rule("in a script", "this would end the script").refusing("(?i)</script|<!--"))


def read(skeleton: Skeleton) -> Reading:
    def escape_in(span: Span, white_space: str) -> None:
        """A reader turns `white_space` into something else, unless it is written as a number."""
        numbered = replacing(white_space, lambda character: f"&#{ord(character)};")
        write = _CONTROL.refusing_any(_NOT_IN_XML, lambda text: numbered(html.escape(text)))
        for at in skeleton.slots_in(*span):
            reading.places[at] = Place(write, takes="html" * (skeleton.last_filter(at) == "html"))

    reading, text = Reading(skeleton), skeleton.text
    escape_in((0, len(text)), "\r")
    for token in re.finditer(_TOKEN, text):
        reading.put(token.span(), Place(rules.word("inside a tag or section", rules.IN_QUOTES)))
        reading.put(token.span("comment"), rules.comment(token, r"--|>|-\Z"))
        for found in _VALUE.finditer(text, *token.span("tag")):
            escape_in(found.span(1), "\t\n\r")
        reading.add(Excerpt.of(text, *token.span("code"), _IN_SCRIPT), named("javascript"))
    return reading
