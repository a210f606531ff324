"""Shell scripts: bash, and POSIX sh."""

import re
from collections.abc import Iterator

import attrs
from tree_sitter import Node

from task_render._escaping import rules
from task_render._escaping.place import SLOT, Fix, Place, Reading, Skeleton, Span, Writer
from task_render._escaping.shell_commands import (
    CODE_USES,
    Use,
    split_program,
    use_of_argument,
    use_of_input,
)
from task_render._escaping.shell_here_documents import (
    escape_expansions,
    fence_of,
    joined_to_value,
    place_in,
)
from task_render._escaping.shell_syntax import (
    Script,
    ancestors,
    command_of,
    later_in_pipeline,
    words_of,
)

_ESCAPERS: dict[str, tuple[str, Writer]] = {
    "string": ("double quotes", lambda text: escape_expansions(text).replace('"', '\\"')),
    "raw_string": ("single quotes", lambda text: text.replace("'", "'\\''")),
    "ansi_c_string": ("$'...'", lambda text: text.replace("\\", "\\\\").replace("'", "\\'")),
}
_EVALUATED = ("arithmetic_expansion", "expansion", "subscript", "c_style_for_statement")
_NOT_BASH = re.compile(r"#![^\n]*\b(?:da|a|z|k|mk)?sh\b")
_VIA_VARIABLE = Fix("Assign it to a variable first, in quotes, and use the variable here.", text="")
_IN_QUOTES = Fix("Put it in quotes (or add | shell):", text=f'"{SLOT}"')
_NO_NUL = ("\0", "the shell can't hold a NUL", Fix("Let the json filter spell it out:", "json"))


def read(skeleton: Skeleton) -> Reading:
    script = Script.parse(skeleton.text, skeleton.ascii(), skeleton.slots)
    places = [_without_nul(_place(skeleton, script, slot)) for slot in skeleton.slots]
    fences = [
        fence_of(document)
        for document in script.here_documents
        if any(document.body[0] <= start < document.body[1] for start, _ in skeleton.slots)
    ]
    return Reading(places, fences, rules.refusing(*_NO_NUL))


def _without_nul(place: Place) -> Place:
    return _guarded(place, *_NO_NUL)


def _guarded(place: Place, pattern: str, rule: str, fix: Fix) -> Place:
    finished = {name: rules.refusing(pattern, rule, fix, w) for name, w in place.finished.items()}
    return Place(place.where, rules.refusing(pattern, rule, fix, place.write), finished=finished)


def _place(skeleton: Skeleton, script: Script, slot: Span) -> Place:
    if slot[0] >= script.sure_until:
        line = skeleton.text.count("\n", 0, script.sure_until) + 1
        fix = Fix(
            f"Assign it to a variable above line {line}, in quotes, and use that here.", text=""
        )
        unsure = Place(f"in shell that can't be parsed from line {line} on", rules.word(fix))
        terminators = "|".join(re.findall(r"<<-?\s*['\"\\]?(\w+)", skeleton.text)) or "(?!)"
        rule = "a value can't be a here-document's terminator"
        return _guarded(unsure, rf"\A(?:{terminators})\Z", rule, fix)
    for document in script.here_documents:
        if document.body[0] <= slot[0] < document.body[1]:
            anchor = script.node_at((document.operator + 1, document.operator + 2))
            if _is_evaluated(anchor):
                return Place("in a here-document inside an expansion", rules.word(_VIA_VARIABLE))
            return place_in(document, skeleton, slot, _code_use(anchor, is_input=True))
        if document.operator <= slot[0] < document.opening[1]:
            return Place("in a here-document's terminator", rules.word(rules.RAW))
    node = script.node_at(slot)
    if node.type == "comment":
        is_first_line = node.start_byte == 0 and skeleton.text.startswith("#!")
        return Place("in the #! line", rules.word(rules.RAW)) if is_first_line else rules.comment()
    if _is_evaluated(node):
        return Place("inside backticks, ${...} or arithmetic", rules.word(_VIA_VARIABLE))
    place = _in_word(skeleton, slot, node)
    if any(above.type == "array" for above in ancestors(node)):
        rule = "bash corrupts this character in an array's literal"
        return _guarded(place, "[\1\x7f]", rule, _VIA_VARIABLE)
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


def _in_word(skeleton: Skeleton, slot: Span, node: Node) -> Place:
    quoted = _quotes_around(node)
    word = quoted or node
    while word.parent and word.parent.type in ("concatenation", "simple_expansion", "command_name"):
        word = word.parent
    if not quoted and _is_statement(skeleton, slot, word):
        return rules.CODE
    kind, escape = _ESCAPERS[quoted.type] if quoted else ("", str)
    where = f"inside shell {kind}" if quoted else "outside quotes in shell"
    before = skeleton.text[quoted.start_byte if quoted else skeleton.line_around(slot)[0] : slot[0]]
    if quoted and quoted.type == "ansi_c_string":
        if _NOT_BASH.match(skeleton.text) or re.search(r"\\(?:[0-7xuUc][0-9a-fA-F]*)?\Z", before):
            return Place(where, rules.word(_VIA_VARIABLE))
    elif (not quoted or quoted.type == "string") and (
        joined := joined_to_value(where, before, slot)
    ):
        return joined

    is_assigned = word.parent is not None and word.parent.type == "variable_assignment"
    command = command_of(word.parent if word.parent and is_assigned else word)
    command = command if _is_argument(word) else None
    own_start = re.sub("['\"]", "", skeleton.text[word.start_byte : slot[0]])
    words = words_of(command, word.start_byte) if command else []
    use = use_of_argument(words, own_start) if words else "text"
    is_input = skeleton.text[: word.start_byte][-80:].rstrip().endswith("<<<")
    code = use if use in CODE_USES else _code_use(word, is_input=is_input)
    if use in ("format", "arithmetic"):
        fix = _as_printf_argument(skeleton, slot, word, quoted) if use == "format" else rules.RAW
        return Place(f"in {split_program(words)[0]}'s {use}", rules.word(fix))
    if quoted:
        content = _content_of(word, skeleton.text)
        width = 2 if quoted.type == "string" else 1
        inner = rules.quoted_again(content, word.start_byte, slot, escape, code, width)
        place = (
            rules.run_again(code, escape, inner)
            if code != "text"
            else inner or Place(where, escape)
        )
    else:
        place = _outside_quotes(skeleton, slot, word, words, code)
    if use == "echo" and command:
        return _given_to_echo(place, skeleton, slot, command, word)
    if use == "escapes":
        fix = Fix('Pass it in the environment, and read it with ENVIRON["name"].', text="")
        return _guarded(place, r"\\", "awk would read a backslash as an escape", fix)
    if use == "regex":
        fix = Fix("Add -F to match it as text. If it is a pattern, pass it in a variable.", text="")
        extended = "+?(){|" * any(re.fullmatch(r"egrep|-\w*[EP]\w*", w) for w in words)
        return _guarded(place, rf"[\\[*^$\n{extended}]", "grep would read it as a pattern", fix)
    return place


def _quotes_around(node: Node) -> Node | None:
    for above in ancestors(node):
        if above.type in _ESCAPERS:
            return above
        if above.type == "command_substitution":  # Quoting starts afresh inside.
            break
    return None


def _is_statement(skeleton: Skeleton, slot: Span, word: Node) -> bool:
    command = word.parent
    return (
        command is not None
        and command.type == "command"
        and command.start_byte >= skeleton.line_around(slot)[0]
        and skeleton.is_alone(slot, indented=True)
        and not skeleton.text[: command.start_byte].rstrip(" \t").endswith("\\\n")
    )


def _is_argument(word: Node) -> bool:
    parent = word.parent
    if parent and parent.type == "file_redirect":  # Words after the target are the command's.
        return word.prev_sibling is not None and word.prev_sibling.is_named
    return parent is not None and parent.type != "herestring_redirect"


def _outside_quotes(
    skeleton: Skeleton, slot: Span, word: Node, words: list[str], code: Use
) -> Place:
    # These join their arguments and read them again, which undoes one level of quoting.
    reread = code != "text" and (
        (word.start_byte, word.end_byte) != slot
        or split_program(words)[0] in ("eval", "ssh", "watch")
    )
    if reread:
        fix = Fix("Quote it for both readings:", "shell", f'"{SLOT}"')
        return Place("in a command that is read again", rules.word(fix))
    place = Place("outside quotes in shell", rules.word(_IN_QUOTES), finished={"shell": str})
    if skeleton.text[slot[1] : slot[1] + 1] in ("<", ">"):
        fix = Fix("Put a space after it:", text=f"{SLOT} ")
        return _guarded(place, r"\A[0-9]+\Z", "a number would join the redirection after it", fix)
    return place


def _code_use(node: Node, *, is_input: bool) -> Use:
    """Whether what `node`'s command reads or prints is run: by it, down a pipe or by `eval`."""
    return next((use for use in _uses(node, is_input) if use in CODE_USES), "text")


def _uses(node: Node, is_input: bool) -> Iterator[Use]:
    command = command_of(node)
    if command and is_input:
        yield use_of_input(words_of(command))
    # Only these print their arguments or input as they are.
    if not command or split_program(words_of(command))[0] not in ("echo", "printf", "cat", "tee"):
        return
    for reader in later_in_pipeline(command):
        yield use_of_input(words_of(reader))
    for above in ancestors(command.parent):
        outer = above.parent
        if outer and outer.type == "command" and (words := words_of(outer, above.start_byte)):
            is_script = above.type in ("process_substitution", "herestring_redirect")
            yield use_of_input(words) if is_script else use_of_argument(words, "")


def _content_of(word: Node, text: str) -> str:
    """The word's text with the shell's own quotes, and what it expands, blanked out."""
    content = list(text[word.start_byte : word.end_byte])

    def blank(start: int, end: int) -> None:
        content[start - word.start_byte : end - word.start_byte] = " " * (end - start)

    pending = [word]
    while pending:
        part = pending.pop()
        if part.type in _ESCAPERS:
            blank(part.start_byte, part.start_byte + 1 + (part.type == "ansi_c_string"))
            blank(part.end_byte - 1, part.end_byte)
        if part.type in ("command_substitution", "expansion"):
            blank(part.start_byte, part.end_byte)
        else:
            pending += part.named_children
    return "".join(content)


def _as_printf_argument(skeleton: Skeleton, slot: Span, word: Node, quoted: Node | None) -> Fix:
    advice = "Put %s in the format, and pass the value as an argument"
    if not quoted or "%" in skeleton.text[word.start_byte : word.end_byte] or "%b" in skeleton.text:
        return Fix(f"{advice}.", text="")
    rest = skeleton.text[slot[1] : word.end_byte]
    return Fix(f"{advice}:", text=f'%s{rest} "{SLOT}"', span=(slot[0], word.end_byte))


def _given_to_echo(
    place: Place, skeleton: Skeleton, slot: Span, command: Node, word: Node
) -> Place:
    _, arguments = split_program(words_of(command, word.start_byte))
    options = [argument for argument in arguments if re.fullmatch("-[neE]+", argument)]
    fix = Fix("Use printf '%s\\n', which prints any text as it is.", text="")
    if options == list(arguments) and words_of(command)[0] == "echo":
        line_end = "" if "n" in "".join(options) else "\\n"
        text = f"printf '%s{line_end}' {skeleton.text[word.start_byte : slot[0]]}{SLOT}"
        fix = attrs.evolve(
            fix, advice=f"{fix.advice[:-1]}:", text=text, span=(command.start_byte, slot[1])
        )
        if not re.sub(
            "['\"]",
            "",
            skeleton.text[word.start_byte : slot[0]] + skeleton.text[slot[1] : word.end_byte],
        ):
            place = _guarded(place, r"\A-[neE]+\Z", "echo would take this value for an option", fix)
    if _NOT_BASH.match(skeleton.text) or "e" in "".join(options):
        place = _guarded(place, r"\\", "this echo would eat a backslash", fix)
    return place
