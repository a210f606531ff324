"""Shell scripts: bash, and POSIX sh."""

import re
from bisect import bisect_right

from task_render._escaping.core import rules
from task_render._escaping.core.place import Edit, Fix, Place, Reading
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.languages.shell.arguments import as_read
from task_render._escaping.languages.shell.flow import code_use
from task_render._escaping.languages.shell.here_documents import (
    VIA_VARIABLE,
    fence_of,
    place_in,
    word_that_ends_nothing,
)
from task_render._escaping.languages.shell.nodes import Node
from task_render._escaping.languages.shell.saved_files import saved_as, use_of_saved
from task_render._escaping.languages.shell.syntax import HereDocument, Script, parse
from task_render._escaping.languages.shell.words import place_in_word

_EVALUATED = ("arithmetic_expansion", "expansion", "subscript")
_NO_NUL = ("\0", "the shell can't hold a NUL", Edit("Let the json filter spell it out:", "json"))


def read(skeleton: Skeleton) -> Reading:
    script, places = parse(skeleton), []
    node = script.root
    for slot in skeleton.slots:
        if slot[0] >= script.sure_until:
            place = skeleton.once(_where_unsure, script.sure_until)
        elif document := _document_around(script, slot[0]):
            node = node.smallest_around((document.operator + 1, document.operator + 2))
            place = _in_here_document(skeleton, slot, document, node, script.root)
        else:
            node = node.smallest_around(slot)
            place = _in_script(skeleton, slot, node)
        places.append(rules.guarded(place, *_NO_NUL))
    fences = [fence_of(d) for d in script.here_documents if skeleton.holds_slot(d.body)]
    return Reading(places, fences, rules.refusing(*_NO_NUL))


def _where_unsure(skeleton: Skeleton, sure_until: int) -> Place:
    line = skeleton.index.line_number(sure_until)
    fix = Fix(f"Assign it to a variable above line {line}, in quotes, and use that here.")
    where = f"in shell that can't be parsed from line {line} on"
    return word_that_ends_nothing(skeleton, where, fix)


def _document_around(script: Script, at: int) -> HereDocument | None:
    """The one with `at` in its body, or in its opening."""
    documents = script.here_documents
    if (index := bisect_right(documents, at, key=lambda d: d.body[0])) and (
        at < documents[index - 1].body[1]
    ):
        return documents[index - 1]
    index = bisect_right(documents, at, key=lambda d: d.operator)
    return documents[index - 1] if index and at < documents[index - 1].opening[1] else None


def _in_here_document(
    skeleton: Skeleton, slot: Span, document: HereDocument, redirection: Node, root: Node
) -> Place:
    if slot[0] < document.body[0]:
        return Place("in a here-document's terminator", rules.word(rules.RAW))
    if _is_evaluated(redirection):
        return Place("in a here-document inside an expansion", rules.word(VIA_VARIABLE))
    file, use = saved_as(redirection), code_use(skeleton, redirection, is_input=True)
    if file and use == "text":
        use = use_of_saved(skeleton, root, file)
    return as_read(place_in(document, skeleton, slot, file, use), redirection)


def _in_script(skeleton: Skeleton, slot: Span, node: Node) -> Place:
    if node.type == "comment":
        is_first_line = node.start == 0 and skeleton.text.startswith("#!")
        return Place("in the #! line", rules.word(rules.RAW)) if is_first_line else rules.comment()
    if _is_evaluated(node):
        return Place("inside backticks, ${...} or arithmetic", rules.word(VIA_VARIABLE))
    place = place_in_word(skeleton, slot, node)
    if any(above.type == "array" for above in node.ancestors()):
        rule = "bash corrupts this character in an array's literal"
        return rules.guarded(place, "[\1\x7f]", rule, VIA_VARIABLE)
    return place


def _is_evaluated(node: Node) -> bool:
    """Whether quotes don't protect a value here, or mean something else."""
    for above in node.ancestors():
        opening = above.children[0].type if above.children else ""
        in_loop_head = above.type == "c_style_for_statement" and not any(
            child.type == "do_group" and child.start <= node.start for child in above.children
        )
        if above.type in _EVALUATED or in_loop_head or opening in ("`", "$`", "(("):
            return True
        if opening == "[[" and _is_compared_as_number(above, node):
            return True
    return False


def _is_compared_as_number(test: Node, node: Node) -> bool:
    text, at = test.text, node.start - test.start
    clause = re.split(r"&&|\|\|", text[:at])[-1] + re.split(r"&&|\|\|", text[at:])[0]
    return re.search(r"\s-(?:eq|ne|lt|le|gt|ge|v)\s", clause) is not None
