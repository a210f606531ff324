"""What `echo` and `printf` print, and how text must be written for them to print it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from task_render._escaping.core import rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.literals import UNFINISHED, backslashes
from task_render._escaping.core.place import Fix, Rule
from task_render._escaping.core.reading import Reading, everywhere
from task_render._escaping.core.skeleton import HOLE, SLOT, Change
from task_render._escaping.languages.shell.words import Word, c_escape

_ESCAPE = rf"{UNFINISHED}|\\[0-7abefnrtv\\xuUc]"
_DOUBLED = backslashes()


def echoed(words: Sequence[Word], is_bash: bool, reading: Reading) -> Excerpt:
    """`words` start with the command's name."""
    options = list(takewhile(lambda word: re.fullmatch("-[neE]+", word.excerpt.text), words[1:]))
    letters, arguments = "".join(word.excerpt.text for word in options), words[1 + len(options) :]
    output = Excerpt.joined([word.excerpt for word in arguments], " ")
    has_escapes = "e" in letters or not is_bash
    directives = " ".join(["%s"] * len(arguments)) + "\\n" * ("n" not in letters)
    edit = Change(words[0].start, words[len(options)].end, f"printf '{directives}'")
    edits = () if has_escapes and "\\" in output.text else (edit,)  # Or it would print otherwise.
    fix = Fix("Use printf with %s, which prints any text as it is", changes=edits)
    rule = Rule("in an argument of echo", "echo may take it for an option or an escape", (fix,))
    if arguments and not arguments[0].excerpt.text.strip(f"-neE{SLOT}"):
        check = rule.refusing(r"""\A(?:["']*-["']*[neE][neE"']*\Z|-[neE]+ )""")
        reading.fences.append(((arguments[0].start, arguments[0].end), check))
    if has_escapes:  # Whether the echo of sh reads them differs from system to system.
        output = output.decoded(_ESCAPE, c_escape, _DOUBLED if is_bash else rule.refusing(r"\\"))
    reading.add(output)
    return Excerpt.joined([output, Excerpt.fixed("" if "n" in letters else "\n")])


def printed(words: Sequence[Word], reading: Reading) -> Excerpt:
    """The output of `printf`. `words` start with the command's name."""
    texts = [word.excerpt.text for word in words[:2]]
    words = words[{"-v": 3, "--": 2}.get(texts[-1], 1) :] or [Word(0)]

    def in_format(text: str) -> str:  # A leading dash would make the format an option.
        text = _DOUBLED(text).replace("%", "%%")
        return f"\\055{text[1:]}" if text.startswith("-") else text

    form = words[0].excerpt.decoded(_ESCAPE, c_escape, in_format)
    directives = list(re.finditer(rf"%[-+ #0-9.*'{SLOT}{HOLE}]*[a-zA-Z%]?", form.text))
    pieces, arguments, count = list[Excerpt](), [word.excerpt for word in words[:0:-1]], -1
    while len(arguments) != count and (arguments or count < 0):  # It repeats for what is left.
        done, count = 0, len(arguments)
        for found in directives:
            reading.add(form[slice(*found.span())].after(rules.ARITHMETIC))
            del arguments[max(0, len(arguments) - found[0].count("*")) :]
            filled = arguments.pop() if arguments and found[0] != "%%" else Excerpt.fixed("")
            if found[0] == "%b":
                filled = filled.decoded(_ESCAPE, c_escape, _DOUBLED)
            elif found[0] != "%s":
                reading.add(
                    filled, everywhere(rules.ARITHMETIC if found[0][-1] in "diuxX" else str)
                )
                filled = Excerpt.fixed("%" if found[0] == "%%" else HOLE)
            pieces += [form[done : found.start()], filled]
            done = found.end()
        pieces.append(form[done:])
    reading.add(output := Excerpt.joined(pieces))
    return Excerpt.fixed("") if "-v" in texts else output
