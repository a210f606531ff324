"""Here-documents: their text, and another terminator for when a value would end one early."""

import re
from itertools import count

from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Fix, Rule
from task_render._escaping.core.reading import Fence
from task_render._escaping.core.skeleton import SLOT, Change, Span
from task_render._escaping.languages.shell.words import EXPANDING, Word, WordReader

_NO_DASH = Fix("Write << without the dash, and take the tabs out of the here-document's lines")
_TABS = Rule("in a here-document with <<-", "a tab that starts a line is dropped", (_NO_DASH,))


def read(reader: WordReader, operator: str, delimiter: Word, body: Word) -> None:
    """Reads `body`, which starts where `reader` is, and the terminator's line."""
    text, start, outer_end = reader.text, reader.at, reader.end
    written = text[delimiter.start : delimiter.end]
    name, tabs = re.sub(rf"""['"\\{SLOT}]""", "", written), r"\t*" * (operator == "<<-")
    # Where the body expands, a backslash joins the next line to its own.
    line = r"(?:[^\\\n]|\\.)*+\n" if name == written else r"[^\n]*+\n"
    found = reader.expect(rf"((?:{line})*?){tabs}({re.escape(name)})(?:\n|\Z|(?=\)))")
    body.excerpt = Excerpt.of(text, *found.span(1))
    if name == written:
        reader.at, reader.end = found.span(1)
        body.excerpt = reader.expanding_text(body, EXPANDING)
        reader.at, reader.end = found.end(), outer_end
    body.excerpt = without_tabs(body.excerpt) if tabs else body.excerpt
    opening = delimiter.start, delimiter.end
    reader.reading.fences.append(terminator(text, opening, (start, found.end(1)), found.span(2)))


def without_tabs(body: Excerpt) -> Excerpt:
    body = body.decoded(r"(?<![^\n])\t+", lambda _: "", _TABS.refusing("\n\t"))
    leading = _TABS.refusing(r"\A\t")
    return body.at_slots(lambda i: leading if body.text[i - 1 : i] in f"\n{SLOT}" else str)


def terminator(text: str, opening: Span, body: Span, closing: Span) -> Fence:
    name, written = text[slice(*closing)], text[slice(*opening)]
    # Inside `$(...)`, bash also stops at a line that starts with the terminator and has a `)`.
    # And dash loses a byte of a line that starts like the terminator and goes on beyond ASCII.
    starts = "|".join(re.escape(name[:length]) for length in range(1, len(name) + 1)) or "(?!)"
    closes = rf"(?m)\n\t*(?:{re.escape(name)}(?:\r?$|.*\))|(?:{starts})[^\0-\x7f])"

    def check(rendered: str) -> list[Change]:
        # With `^` in place of the line break, the pattern would be tried at every character.
        if not re.search(closes, f"\n{rendered}"):
            return []
        firsts = {line.lstrip("\t")[:1] for line in rendered.split("\n")}
        first = next((c for c in "_ZQXJ+@:" if c not in firsts), "_")
        new = next(other for n in count(1) if (other := f"{first}END_{n}") not in rendered)
        at = opening[0] + written.find(name)
        opened = (
            Change(at, at + len(name), new) if name in written else Change(*opening, f"'{new}'")
        )
        return [opened, Change(*closing, new)]

    return body, check
