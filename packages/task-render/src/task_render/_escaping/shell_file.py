"""Shell scripts: bash, and POSIX sh."""

import re

from tree_sitter import Node

from task_render._escaping import rules
from task_render._escaping.place import Fix, Place, Reading, Skeleton, Span
from task_render._escaping.shell.flow import code_use
from task_render._escaping.shell.here_documents import (
    fence_of,
    place_in,
)
from task_render._escaping.shell.syntax import (
    Script,
    ancestors,
)
from task_render._escaping.shell.words import VIA_VARIABLE, place_in_word

_EVALUATED = ("arithmetic_expansion", "expansion", "subscript", "c_style_for_statement")
_NO_NUL = ("\0", "the shell can't hold a NUL", Fix("Let the json filter spell it out:", "json"))


def read(skeleton: Skeleton) -> Reading:
    script = Script.parse(skeleton.text, skeleton.ascii(), skeleton.slots)
    places = [rules.guarded(_place(skeleton, script, slot), *_NO_NUL) for slot in skeleton.slots]
    fences = [
        fence_of(document)
        for document in script.here_documents
        if any(document.body[0] <= start < document.body[1] for start, _ in skeleton.slots)
    ]
    return Reading(places, fences, rules.refusing(*_NO_NUL))


def _place(skeleton: Skeleton, script: Script, slot: Span) -> Place:
    if slot[0] >= script.sure_until:
        line = skeleton.text.count("\n", 0, script.sure_until) + 1
        fix = Fix(
            f"Assign it to a variable above line {line}, in quotes, and use that here.", text=""
        )
        unsure = Place(f"in shell that can't be parsed from line {line} on", rules.word(fix))
        terminators = "|".join(re.findall(r"<<-?\s*['\"\\]?(\w+)", skeleton.text)) or "(?!)"
        rule = "a value can't be a here-document's terminator"
        return rules.guarded(unsure, rf"\A(?:{terminators})\Z", rule, fix)
    for document in script.here_documents:
        if document.body[0] <= slot[0] < document.body[1]:
            anchor = script.node_at((document.operator + 1, document.operator + 2))
            if _is_evaluated(anchor):
                return Place("in a here-document inside an expansion", rules.word(VIA_VARIABLE))
            return place_in(document, skeleton, slot, code_use(anchor, is_input=True))
        if document.operator <= slot[0] < document.opening[1]:
            return Place("in a here-document's terminator", rules.word(rules.RAW))
    node = script.node_at(slot)
    if node.type == "comment":
        is_first_line = node.start_byte == 0 and skeleton.text.startswith("#!")
        return Place("in the #! line", rules.word(rules.RAW)) if is_first_line else rules.comment()
    if _is_evaluated(node):
        return Place("inside backticks, ${...} or arithmetic", rules.word(VIA_VARIABLE))
    place = place_in_word(skeleton, slot, node)
    if any(above.type == "array" for above in ancestors(node)):
        rule = "bash corrupts this character in an array's literal"
        return rules.guarded(place, "[\1\x7f]", rule, VIA_VARIABLE)
    return place


def _is_evaluated(node: Node) -> bool:
    """Whether quotes don't protect a value here, or mean something else."""
    for above in ancestors(node):
        opening = above.children[0].type if above.children else ""
        in_body = any(
            child.type == "do_group" and child.start_byte <= node.start_byte
            for child in above.children
        )
        if (above.type in _EVALUATED and not in_body) or opening in ("`", "$`", "(("):
            return True
        if opening == "[[" and _is_compared_as_number(above, node):
            return True
    return False


def _is_compared_as_number(test: Node, node: Node) -> bool:
    text, at = (test.text or b"").decode(), node.start_byte - test.start_byte
    clause = re.split(r"&&|\|\|", text[:at])[-1] + re.split(r"&&|\|\|", text[at:])[0]
    return re.search(r"\s-(?:eq|ne|lt|le|gt|ge|v)\s", clause) is not None
