"""The patterns of grep and sed. Their escapes differ from one to the next, so none is written."""

import re
from collections.abc import Set

from task_render._escaping.core import rules
from task_render._escaping.core.place import AS_IT_IS, Fix, Place, Rule, Writer
from task_render._escaping.core.reading import Language, Reading
from task_render._escaping.core.skeleton import SLOT, Skeleton

BASIC, EXTENDED = r".*^$\\\[", r".*^$\\\[+?(){|"
_IN_A_VARIABLE = Fix('Set a variable to it. As text, use that in [[ ]] or ${a//"$b"/c}; else here')
_NOT_TEXT = Rule("in a pattern for grep or sed", "it would not be taken as text", (_IN_A_VARIABLE,))


def grep(program: str, options: Set[str]) -> Language:
    is_fixed = program == "fgrep" or options & {"-F", "--fixed-strings"}
    is_extended = program == "egrep" or options & {"-E", "-P", "--extended-regexp", "--perl-regexp"}
    write = Rule("in a grep pattern", "a line break would start another pattern").refusing("\n")
    if not is_fixed:
        write = _NOT_TEXT.refusing(f"[{EXTENDED if is_extended else BASIC}]", write)

    def read(skeleton: Skeleton) -> Reading:
        reading = Reading(skeleton, Place(write)) if is_fixed else _pattern(skeleton, write)
        if not options & {"-e", "--regexp", "--"}:
            rule = Rule("in a grep pattern", "grep would take it for an option")
            leading = len(skeleton.text) - len(skeleton.text.lstrip(SLOT))
            reading.put((0, leading), Place(rule.refusing(r"\A-", write)))
        return reading

    return read


def sed(skeleton: Skeleton) -> Reading:
    if not skeleton.text.strip(SLOT):
        return Reading(skeleton, AS_IT_IS)
    # An empty pattern stands for the last one, and any mark after an `s` may be its delimiter.
    delimiters = re.escape("".join({*re.findall(rf"(?<![a-z])s([^\w\s{SLOT}])", skeleton.text)}))
    return _pattern(skeleton, _NOT_TEXT.refusing(rf"[{EXTENDED}/&;}}\n{delimiters}]|\A\Z"))


def _pattern(skeleton: Skeleton, write: Writer) -> Reading:
    reading = Reading(skeleton, Place(write))
    for found in re.finditer(r"\\.|\[[^\]]*\]", skeleton.text):
        in_syntax = rules.JOINED if found[0][0] == "\\" else _NOT_TEXT.refusing(r"\W|\A\Z")
        reading.put(found.span(), Place(in_syntax))
    return reading
