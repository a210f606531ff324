"""The words of a shell script: their quotes and expansions, and how text is written in them."""

import re
import shlex
from collections.abc import Callable

import attrs

from task_render._escaping.core import rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.literals import CONTROL, OCTAL, UNFINISHED, backslashes
from task_render._escaping.core.place import Fix, Place, Rule
from task_render._escaping.core.reading import Reading
from task_render._escaping.core.skeleton import HOLE, NEXT_WORD, NO_WORDS, SLOT, Change, Skeleton

_OUTSIDE = "outside quotes in shell"
_QUOTE_IT = Fix("Put it in quotes (or add | shell)", ('"', '"'))
BARE_TEXT = Place(rules.word(_OUTSIDE, _QUOTE_IT, may_be_code=False))
BARE = Place(rules.word(_OUTSIDE, rules.IN_QUOTES))
_FINISHED = Place(lambda t: "" if t == NO_WORDS else shlex.join(t.split(NEXT_WORD)), takes="shell")
_SINGLE = Place(lambda text: text.replace("'", "'\\''"))
EXPANDING = Place(backslashes("$`"))
_DOUBLE = Place(backslashes('$`"'))
_ANSI = Place(backslashes(f"'\t\n{CONTROL}", spell=OCTAL))
_DESCRIPTOR = Rule(_OUTSIDE, "a number would name a file descriptor", (rules.IN_QUOTES,))
_ESCAPES = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


class UnreadableError(Exception):
    """The script has a syntax error, or syntax that is not known here."""


@attrs.define(eq=False)
class Word:
    start: int
    end: int = 0
    excerpt: Excerpt = attrs.Factory(lambda: Excerpt.fixed(""))
    substitutions: list[object] = attrs.Factory(list)  # The command of each `$(...)` in it.


def c_escape(escape: str) -> str:
    """What an escape of `$'...'`, `printf` or `echo -e` stands for."""
    return _ESCAPES.get(escape[1:], HOLE)


class WordReader:
    """Reads from `at` on. A slot inside an expansion is in no word, and goes to `reading`."""

    substitution: Callable[[], object]  # Reads commands, up to a closing parenthesis.
    array: Callable[[], None]  # Reads an array's items, up to the same.

    def __init__(self, skeleton: Skeleton, is_bash: bool) -> None:
        self.skeleton, self.text, self.is_bash = skeleton, skeleton.text, is_bash
        self.at, self.end, self.reading = 0, len(skeleton.text), Reading(skeleton)
        self._subshells: set[int] = set()  # Where `((` proved to be no arithmetic.

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern, re.DOTALL).match(self.text, self.at, self.end):
            self.at = found.end()
        return found

    def expect(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise UnreadableError

    def word(self, bare: Place = BARE_TEXT, also: str = "(?!)") -> Word:
        """`also` is a pattern for operators that are letters here."""
        word = Word(self.at)
        word.excerpt = Excerpt.joined(iter(lambda: self._piece(word, bare, also), None))
        word.end = self.at
        if word.end == word.start:
            raise UnreadableError
        return word

    def _piece(self, word: Word, bare: Place, also: str) -> Excerpt | None:
        start, text = self.at, self.text
        if self.take(rf"(?:[^ \t\n|&;()<>'\"\\$`{SLOT}]|\\.?|{also})++"):
            return Excerpt.of(text, start, self.at, bare).decoded(r"\\.", _unescaped, str)
        if self.take(SLOT):
            place = _FINISHED if self.skeleton.last_filter(start) == "shell" else bare
            if start == word.start and text.startswith(("<", ">"), self.at):
                place = place.after(_DESCRIPTOR.refusing(r"\A[0-9]+\Z"))
            return Excerpt.of(text, start, self.at, place)
        if self.take("'"):
            return Excerpt.of(text, start + 1, self.expect("[^']*'").end() - 1, _SINGLE)
        if self.take(r"\$'(?:[^'\\]|\\.)*+'"):  # Only some shells read its escapes.
            body = Excerpt.of(text, start + 2, self.at - 1, _ANSI if self.is_bash else BARE)
            return body.decoded(rf"{UNFINISHED}|\\.", c_escape, str)
        if self.take(r'\$?"'):
            return self.expanding_text(word, _DOUBLE, '"')
        if self.take(r"[<>]\("):
            word.substitutions.append(self.substitution())
        elif start > word.start and self.take(r"(?<==)\("):
            self.array()
        elif start > word.start and self.take(r"(?<=[?*+@!])\("):
            self._skip_to(")", "(")
        else:
            return self._expansion(word, bare)
        return Excerpt.fixed(HOLE)

    def expanding_text(self, word: Word, place: Place, closer: str = "") -> Excerpt:
        """The inside of double quotes, or of a here-document that expands."""

        def piece() -> Excerpt | None:
            if not (found := self.take(rf"(?:[^$`\\{closer}]|\\.)++")):
                return self._expansion(word, place)
            body = Excerpt.of(self.text, *found.span(), place)
            return body.decoded(rf"\\[$`\\\n{closer}{SLOT}]", _unescaped, str)

        text = Excerpt.joined(iter(piece, None))
        self.expect(closer or r"\Z")
        return text

    def _expansion(self, word: Word, around: Place) -> Excerpt | None:
        start = self.at
        if self.arithmetic(r"\$\(\(|\$\["):
            pass
        elif self.take(r"\$\("):
            word.substitutions.append(self.substitution())
        elif self.take(r"\$\{"):
            self._skip_to("}", has_quotes=self.is_bash or around is not _DOUBLE)
        elif found := self.take(rf"\$([A-Za-z_][A-Za-z0-9_]*+)?(?={SLOT})"):
            edit = Change(*found.span(), f"${{{found[1]}}}" if found[1] else "\\$")
            fix = Fix("Keep the two apart", changes=(edit,))
            rule = Rule("after $ in shell", "the value would be part of a variable's name", (fix,))
            self.reading.put(self.expect(SLOT).span(), Place(rule.refusing("")))
        elif not self.take(r"`(?:[^`\\]|\\.)*+`|\$(?:[A-Za-z_][A-Za-z0-9_]*|[-0-9@*#?$!])"):
            return Excerpt.of(self.text, start, self.at, around) if self.take(r"\$") else None
        return Excerpt.fixed(HOLE)

    def arithmetic(self, opening: str) -> bool:
        """Reads such as `((...))`, unless that turns out to be one subshell in another."""
        if self.at in self._subshells or not (found := self.take(opening)):
            return False
        self._skip_to(*("][" if found[0] == "$[" else ")("), has_quotes=False)
        self.at = self.at if found[0] == "$[" or self.take(r"\)") else found.start()
        self.reading.put((found.start(), self.at), Place(rules.ARITHMETIC))
        self._subshells.update([self.at] * (self.at == found.start()))
        return self.at > found.start()

    def _skip_to(self, closer: str, opener: str = "", *, has_quotes: bool = True) -> None:
        depth, inside = 1, Word(self.at)
        while depth:
            if self.take('"'):
                self.expanding_text(inside, _DOUBLE, '"')
            elif not self._expansion(inside, BARE):
                found = self.expect(r"\\.|'[^']*'|." if has_quotes else r"\\.|.")
                depth += (found[0] == opener) - (found[0] == closer)


def _unescaped(escape: str) -> str:
    return escape[1].strip("\n")
