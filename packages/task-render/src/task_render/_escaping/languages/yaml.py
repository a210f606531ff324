"""YAML and Compose files. A scalar with a placeholder is written anew, in a style that holds it."""

import re
from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import Any

import yaml

from task_render._escaping.core import literals, rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Fix, Place, Rule, Writer, first_of
from task_render._escaping.core.reading import Language, Nested, Reading
from task_render._escaping.core.skeleton import HOLE, SLOT, Change, Skeleton
from task_render._escaping.languages import fallback, named
from task_render._escaping.languages.programs import languages_in

_SPECIAL = literals.CONTROL + "".join(map(chr, range(0x80, 0xA0)))
_SPECIAL += "\u2028\u2029\ufeff\ufffe\uffff"
# YAML 1.1 reads `1e5` as a string.
_AS_FLOAT = partial(re.sub, r"(\.\d+)?[eE]([-+]?)", lambda m: f"{m[1] or '.0'}e{m[2] or '+'}")
_LITERAL = literals.literal_writer(literals.backslashes(f'"\t\n{_SPECIAL}'), number=_AS_FLOAT)
# What some version of YAML reads as something else, or not as one plain scalar.
_NOT_PLAIN = (
    r"""\A(?:[-+.0-9\s?:,\[\]{}#&*!|>'"%@`]|\Z)""",
    r"\A(?i:y|n|yes|no|on|off|true|false|null|~|=|<<)\Z",
    r":(?:\s|\Z)",
    r"#(?<=\s#)",
)
_VARIABLE = rf"\$(?:\$|\{{[^}}]*\}}|([A-Za-z_]\w*)?{SLOT}|[A-Za-z_]\w*)"


class _Loader(yaml.BaseLoader):
    def check_printable(self, data: str) -> None:
        """It would refuse the marks."""

    def scan_to_next_token(self) -> None:
        """Skips the lines that raw placeholders give, since they may be anything."""
        super().scan_to_next_token()
        while found := re.compile(rf"{HOLE}+ *(?=[\r\n\0])").match(self.buffer, self.pointer):
            if self.buffer[self.pointer - self.column : self.pointer].strip():
                return
            self.forward(len(found[0]))
            super().scan_to_next_token()


def read(skeleton: Skeleton, is_compose: bool = False) -> Reading:
    text, reading, languages = skeleton.text, Reading(skeleton), dict[yaml.Node, Language]()
    try:
        root = yaml.SequenceNode("", list(yaml.compose_all(text, _Loader)))
        scalars = list(_scalars(root, [], set(), languages, is_compose))
    except yaml.YAMLError, RecursionError:  # Perhaps it is a template for another program too.
        return (fallback.read_make if is_compose else fallback.read_settings)(skeleton)
    for found in re.finditer(r"(?<!\S)#.*", text):
        reading.put(found.span(), rules.comment(found))
    for node, in_flow, is_key in scalars:
        start, end, expands = node.start_mark.index, node.end_mark.index, is_compose and not is_key
        # Its anchor and tag stay, and so do the empty lines after a block.
        source = re.sub(r"\A(?:[&!]\S*\s+)*", "", text[start:end])
        start, source = end - len(source), source.rstrip("\r\n ")
        span = start, start + len(source)
        is_cut_short = span[1] == len(text) and source.startswith(("|", ">"))  # By the file's end.
        spell = partial(_spelled, '"' if is_cut_short else source, in_flow, is_compose)
        if re.match(rf"[|>][^\r\n]*[{SLOT}{HOLE}]", source):  # It has one in its header's comment.
            continue
        if source == SLOT and node in root.value and skeleton.is_alone(start):  # A document.
            reading.put(span, Place(str, _any_data(spell, expands, False).literal))
        elif source == SLOT:
            reading.put(span, _any_data(spell, expands, skeleton.last_filter(start) == "json"))
        elif SLOT in node.value:
            language = languages.get(node) or named("prose")
            value = Excerpt.fixed(node.value, skeleton.slots_in(*span))
            inner = partial(_interpolated, language) if expands else language
            reading.nested.append(Nested(inner, value, (span, spell)))
    return reading


read_compose = partial(read, is_compose=True)


def _any_data(spell: Writer, expands: bool, is_json: bool) -> Place:
    """The place of a plain scalar that is only a placeholder."""
    first = _doubled if expands else copy
    literal = lambda value: _LITERAL(first(value))  # noqa: E731
    return literals.as_json(literal) if is_json else Place(lambda text: spell(first(text)), literal)


def _scalars(
    node: Any, path: list[str], seen: set[Any], languages: dict[Any, Language], is_compose: bool
) -> Iterator[tuple[Any, bool, bool]]:
    """Each with whether it is in brackets, and a key. Notes in `languages` what reads it again."""
    is_mapping = isinstance(node, yaml.MappingNode)
    pairs: Any = node.value if is_mapping else [(None, item) for item in node.value]
    # A container's command may be spread over two keys. Compose splits a string as a shell does.
    is_data = is_compose and path[-1:] in (["environment"], ["labels"], ["args"])
    keys = () if is_data else ("entrypoint", "command", "args", "test")
    given = [v for key in keys for k, v in pairs if k.value == key] if is_mapping else [node]
    languages |= dict.fromkeys(given if is_compose else (), named("sh"))
    items = [item for part in given for item in _items(part)]
    words = [item.value if isinstance(item, yaml.ScalarNode) else HOLE for item in items]
    languages |= {items[i]: language for i, language in languages_in(words)}
    for key, value in pairs:
        for child in (child for child in (key, value) if child and child not in seen):
            seen.add(child)  # An alias gives it again.
            if isinstance(child, yaml.ScalarNode):
                yield child, node.flow_style, child is key
            else:
                name = key.value if isinstance(key, yaml.ScalarNode) else ""
                yield from _scalars(child, [*path, name], seen, languages, is_compose)


def _items(node: Any) -> list[Any]:
    if isinstance(node, yaml.ScalarNode):
        return [yaml.ScalarNode("", word) for word in node.value.split()]
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _interpolated(language: Language, skeleton: Skeleton) -> Reading:
    """A Compose value, in which `$` starts a variable."""
    whole, reading = Excerpt.of(skeleton.text, 0, len(skeleton.text)), Reading(skeleton)
    for found in (f for f in re.finditer(_VARIABLE, whole.text) if f[0].endswith(SLOT)):
        edit = Change(found.start(), found.end() - 1, f"${{{found[1]}}}" if found[1] else "$$")
        fix = Fix("Keep the two apart", changes=(edit,))
        rule = Rule("after $ in Compose", "the value would be part of a variable's name", (fix,))
        reading.put(found.span(), Place(rule.refusing("")))
        return reading
    reading.add(whole.decoded(_VARIABLE, lambda v: "$" if v == "$$" else HOLE, _doubled), language)
    return reading


def _doubled(value: Any) -> Any:
    """Compose expands no key."""
    if isinstance(value, list):
        return list(map(_doubled, value))
    if isinstance(value, dict):
        return {key: _doubled(item) for key, item in value.items()}
    return value.replace("$", "$$") if isinstance(value, str) else value


def _spelled(source: str, in_flow: bool, is_compose: bool, value: str) -> str:
    """`value` in the style of `source` if that can hold it, and else in double quotes."""
    if source[0] == "'" and not first_of(f"\n{_SPECIAL}", value):
        return "'" + value.replace("'", "''") + "'"
    if source[0] in "|>" and _fits_a_block(value):
        indentation = re.findall(r"[\r\n\x85\u2028\u2029]( *)[^ \r\n]", source)[0]
        lines = indentation + re.sub("\n(?=.)", f"\n{indentation}", value.removesuffix("\n"))
        mark = "|" if "\n" in lines else source[0]
        return f"{mark}\n{lines}" if value.endswith("\n") else f"{mark}-\n{lines}"
    is_plain = source[0] not in "'\"|>" and _needs_no_quotes(value, in_flow, is_compose)
    return value if is_plain else _LITERAL(value)


def _fits_a_block(value: str) -> bool:
    """A block's first and last lines would need further marks to hold white space."""
    ending = value[len(value.rstrip()) :]
    has_plain_ends = value[:1].strip() and (ending == "\n" or "\n" not in ending)
    return bool(has_plain_ends) and not first_of(_SPECIAL, value)


def _needs_no_quotes(value: str, in_flow: bool, is_compose: bool) -> bool:
    if rules.is_number(value):  # Compose may print a fraction in another way.
        return not first_of(".e" if is_compose else "e", value)
    if value[-1:].isspace() or first_of(f"\t\n{_SPECIAL}" + ",[]{}?" * bool(in_flow), value):
        return False
    return value in ("true", "false") or not any(re.search(p, value) for p in _NOT_PLAIN)
