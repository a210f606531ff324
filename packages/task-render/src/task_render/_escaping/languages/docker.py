"""Dockerfiles. A command is shell or a JSON list, and other instructions have their own quotes."""

import json
import re
from functools import partial

from task_render._escaping.core import literals, rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import AS_IT_IS, Fix, Place, Rule, Writer
from task_render._escaping.core.reading import Language, Nested, Reading, everywhere
from task_render._escaping.core.skeleton import HOLE, MARKS, SLOT, Change, Skeleton
from task_render._escaping.languages import fallback, language_of, named
from task_render._escaping.languages.json import IN_STRING
from task_render._escaping.languages.json import read as read_json
from task_render._escaping.languages.programs import Call, languages_in
from task_render._escaping.languages.shell.here_documents import terminator, without_tabs
from task_render._escaping.languages.token_places import DOUBLE_QUOTED, ONLY_A_WORD
from task_render._escaping.languages.tokens import Tokens

# A backslash joins the next line that is neither blank nor a comment.
_JOIN = r"\\[ \t]*\r?\n(?:[ \t]*(?:#[^\n]*|\r)?\n)*+"
_INSTRUCTION = re.compile(
    rf"[ \t]*(?:#[^\n]*|(?i:ONBUILD +)?(?P<name>[^\s\\]*)(?:[ \t]|{_JOIN}|--[^\s\\]+|\bCMD\b)*+"
    rf"(?P<rest>(?:{_JOIN}|[^\r\n]|\r(?!\n))*+))\r?\n?"
)
_OPENING = rf"""{DOUBLE_QUOTED}|'[^']*'|\(\(.*?\)\)|(?<!\S)\d*<<(-?) *(["']?([^\s<"']+)["']?)"""
_JSON_LIST = rf"\[\s*(?:(?:{DOUBLE_QUOTED}|[{MARKS}])\s*(?:,\s*|(?=\])))*\]\s*"
_BLANK = f" \t{SLOT}"
_ONE_LINE = Rule("in a Dockerfile", "a value can't start or end a line, or join the next one")
_FROM = everywhere(rules.word("in a FROM line", Fix("Correct the row"), may_be_code=False))
_WORDS = Tokens(
    strings={
        rf'"(?:[^"\\$]|\\.|\$(?!(?:\{{[^}}]*|\w*){SLOT}))*+"': Place(literals.backslashes('"$')),
        "'[^']*'": Place(lambda text: text.replace("'", "'\"'\"'")),
        rf"{DOUBLE_QUOTED}|\$\{{[^}}]*\}}|\\.": ONLY_A_WORD,
    },
    outside=Place(rules.word("outside quotes in a Dockerfile", rules.IN_QUOTES)),
    after_filter={"shell": AS_IT_IS, "json": Place(_ONE_LINE.refusing(r'\$|\\[^"\\]|\A[\[{]'))},
    continues_after=None,
)


def read(skeleton: Skeleton) -> Reading:
    text, at, shell, reading = skeleton.text, 0, ["/bin/sh", "-c"], Reading(skeleton)
    reading.fences.append(((0, len(text)), rules.NO_NUL))
    if re.match(r"(?i)(?:#.*=.*\n)*#\s*escape\s*=\s*`", text):  # It is for Windows.
        return fallback.read_batch(skeleton)
    while at < len(text) and (found := _INSTRUCTION.match(text, at)):
        name, at = (found["name"] or "").upper(), found.end()
        line = _in_one_line(text, *found.span("rest"), reading)
        is_command = name in ("RUN", "CMD", "ENTRYPOINT", "HEALTHCHECK")
        if name in ("FROM", "SHELL"):
            shell = re.findall('"([^"]*)"', line.text * (name == "SHELL")) or ["/bin/sh", "-c"]
        language = named(Call(shell).language or "code")
        if found["name"] is None:
            reading.put(found.span(), rules.comment(found, r"\A\s*(?i:syntax|escape|check)\s*="))
        elif re.fullmatch(rf"\s*[{MARKS}]+\s*", found[0]):
            reading.put(found.span(), AS_IT_IS)
        elif is_command and re.fullmatch(_JSON_LIST, line.text):
            entrypoint = "".join(re.findall(r"(?mi)^ENTRYPOINT +(\[.*)", text * (name == "CMD")))
            reading.add(line, partial(_exec_form, re.findall('"([^"]*)"', entrypoint)))
        elif name in ("RUN", "COPY", "ADD") and any(o[2] for o in re.findall(_OPENING, line.text)):
            at = _here_documents(found, line, language, reading)
        elif is_command:
            _shell_form(found, line, shell, language, reading)
        else:
            others = _FROM if name == "FROM" else fallback.read_settings
            reading.add(line, _WORDS if name in ("ENV", "LABEL", "ARG", "WORKDIR") else others)
    return reading


def _in_one_line(text: str, start: int, end: int, reading: Reading) -> Excerpt:
    """Without its joins. A value at either end of a line must not change what the line is."""

    def first(piece: str, is_last: bool, index: int) -> Writer:
        starts = r"|\A\s*(?:[#\[]|--|\Z)" * (not piece[max(0, index - 99) : index].strip(_BLANK))
        ends = r"|[\\\s]\Z" * (is_last and not piece[index : index + 99].strip(_BLANK))
        return _ONE_LINE.refusing(rf"[\r\n]{starts}{ends}")

    pieces = []
    for join in re.compile(rf"{_JOIN}|\Z").finditer(text, start, end):
        reading.put(join.span(), rules.comment(join))
        piece, start = Excerpt.of(text, start, join.start()), join.end()
        pieces.append(piece.at_slots(partial(first, piece.text, not join[0])))
    return Excerpt.joined(pieces)


def _shell_form(
    found: re.Match[str], line: Excerpt, shell: list[str], language: Language, reading: Reading
) -> None:
    """What one line can't hold goes into the JSON form, which Docker runs in the same way."""

    def spell(command: str) -> str:
        fits = not re.search(r"[\r\n]|<<|\A\s*(?:[#\[]|--|\Z)|\\\s*\Z", command)
        return command if fits and line.text == SLOT else literals.JSON([*shell, command])

    if line.text == SLOT:  # A list is the JSON form itself.
        takes = "json" * (reading.skeleton.last_filter(line.origins[0][0]) == "json")
        reading.places[line.origins[0][0]] = Place(spell, literals.JSON, takes)
    else:
        loses_none = line.text.count(SLOT) == found["rest"].count(SLOT)  # None is in a comment.
        respell = (found.span("rest"), spell) if loses_none else None
        reading.nested.append(Nested(language, line.after(_ONE_LINE.refusing("<<")), respell))


def _exec_form(entrypoint: list[str], skeleton: Skeleton) -> Reading:
    reading, text, words = read_json(skeleton), skeleton.text, [*map(Excerpt.fixed, entrypoint)]
    for found in re.finditer(f"{DOUBLE_QUOTED}|[{MARKS}]", text):
        word = Excerpt.of(text, found.start() + 1, found.end() - 1)
        words.append(word.decoded(rf"{literals.UNFINISHED}|\\.", _meaning, IN_STRING.write))
    for part in (words[len(entrypoint) :], words):
        for index, language in languages_in([word.text for word in part]):
            reading.add(part[index], language)
    return reading


def _meaning(escape: str) -> str:
    return str(json.loads(f'"{escape}"')) if escape[1] in '"\\/bfnrt' else HOLE


def _here_documents(found: re.Match[str], line: Excerpt, shell: Language, reading: Reading) -> int:
    """Reads the instruction with the bodies after it, and gives where they end."""
    text, at, is_run = found.string, found.end(), found["name"].upper() == "RUN"
    for opening in (opening for opening in re.finditer(_OPENING, line.text) if opening[3]):
        tabs, name = r"\t*" * len(opening[1]), opening[3]
        if not (closing := re.compile(rf"(?m)^{tabs}({re.escape(name)})\r?$\n?").search(text, at)):
            return len(text)
        span, at = (at, closing.start()), closing.end()
        if is_run and line.text.strip() != opening[0]:
            continue
        delimiter = line.origins[opening.start(2)][0], line.origins[opening.end(2) - 1][1]
        reading.fences.append(terminator(text, delimiter, span, closing.span(1)))
        body = without_tabs(Excerpt.of(text, *span)) if tabs else Excerpt.of(text, *span)
        if not is_run and opening[2] == name:
            edits = () if re.search(r"[$\\]", body.text) else (Change(*delimiter, f"'{name}'"),)
            fix = Fix("Put its name in quotes, so that nothing in it is expanded", changes=edits)
            rule = Rule("in a here-document that Docker expands", "it would change", (fix,))
            body = body.after(rule.refusing_any("$\\"))
        target = "" if is_run else line.text.split()[-1].rpartition("/")[2] or name
        language = language_of(target, body.text, "prose")
        reading.add(body, shell if is_run and language == "prose" else named(language))
    if is_run:  # The shell gets the here-documents as its own, unless one is the whole script.
        reading.add(Excerpt.joined([line, Excerpt.of(text, found.end() - 1, at)]), shell)
    return at
