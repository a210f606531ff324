"""What common commands do with an argument or with their input. It works on plain words."""

import re
from collections.abc import Sequence
from typing import Literal

from task_render._escaping.languages import SHELLS

Use = Literal[
    "shell", "python", "json", "raw", "format", "arithmetic", "echo", "regex", "escapes", "text"
]
CODE_USES = ("shell", "python", "json", "raw")
"""It is run: by a shell, by Python, in a language that reads JSON literals, or in another."""

# Program, its language, and its option that takes code.
_INTERPRETERS: Sequence[tuple[str, Use, str]] = (
    (f"{SHELLS}|su|runuser|flock|script", "shell", "-[a-zA-Z]*c[a-z]*|--command"),
    (r"i?python[\d.]*|pypy[\d.]*", "python", "-[a-zA-Z]*c"),
    ("node|nodejs|bun|deno", "json", "-p?[ep]|--eval|--print|eval"),
    (r"perl|ruby|lua[\d.]*|Rscript|R|julia|osascript|mysql|mariadb", "raw", "-[a-zA-Z]*[eE]"),
    ("php", "raw", "-r"),
    ("psql|pwsh|tclsh|expect", "raw", "-[a-zA-Z]*c|--command|-Command"),
)
# Programs whose first operand is code, with how many words follow each option that takes some.
_SCRIPTED: Sequence[tuple[str, Use, dict[str, int]]] = (
    ("[gm]?awk", "raw", {"-v": 1, "-F": 1}),
    ("g?sed", "raw", {}),
    ("[jy]q", "json", {"--arg": 2, "--argjson": 2, "--slurpfile": 2, "--rawfile": 2}),
)
_RUN_EVERY_ARGUMENT = "eval|trap|alias|watch|ssh|parallel"
_DATABASES = "sqlite3|duckdb"
_DASH_C_IS_NOT_CODE = (
    r"[ef]?grep|rg|wc|head|tail|cut|tr|uniq|sort|cmp|diff|tar|g?cc|git|test|\[|ls|pip3?|cp|tee|od"
    r"|stat|sha\d+sum|md5sum|curl|pytest"
)
_PREFIXES = "sudo|env|timeout|nohup|exec|command|builtin|time|nice|stdbuf|setsid"
_WRAPPERS = f"{_PREFIXES}|xargs|find|docker|podman|kubectl|uv|poetry|conda|chroot|busybox"
_THIS_ARGUMENT = "<this argument>"
_KNOWN = re.compile(
    "|".join(
        [
            *(row[0] for row in (*_INTERPRETERS, *_SCRIPTED)),
            *(_RUN_EVERY_ARGUMENT, _DATABASES, _DASH_C_IS_NOT_CODE, "echo|printf"),
        ]
    )
)


def split_program(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The program that ends up running, past `sudo`, `timeout` and the like, and its arguments."""
    names = enumerate(word.rpartition("/")[2] for word in words)
    at, program = next(names, (0, ""))
    if re.fullmatch(_WRAPPERS, program):
        at, program = next(((i, name) for i, name in names if _KNOWN.fullmatch(name)), (0, program))
    return program, words[at + 1 :]


def runs_next_word(words: Sequence[str]) -> bool:
    """Whether the word after these is the program, as it is after none or after `timeout 5`."""
    return all(re.fullmatch(rf"{_PREFIXES}|-.*|\d.*|\w+=.*", word) for word in words)


def use_of_argument(words_before: Sequence[str], own_start: str) -> Use:
    """What becomes of the argument after `words_before`. `own_start` is its text up to the slot."""
    program, before = split_program(words_before)
    if program in ("echo", "printf"):
        return "echo" if program == "echo" else _use_by_printf(before)
    if re.fullmatch(_RUN_EVERY_ARGUMENT, program):
        return "shell"
    option = before[-1] if before else ""
    if program in ("let", "unset") or (program in ("test", "[") and option == "-v"):
        return "arithmetic"
    if program in ("declare", "typeset", "local") and _has(before, "-[a-z]*[in][a-z]*"):
        return "arithmetic"
    if program in ("grep", "egrep"):
        is_pattern = option == "-e" or not (
            _operands(before, dict.fromkeys(("-m", "-A", "-B", "-C"), 1)) or _has(before, "-[ef]")
        )
        return "regex" if is_pattern and not _has(before, r"-\w*F\w*|--fixed-strings") else "text"
    if re.fullmatch(_DATABASES, program):
        return "raw" if _operands(before, {}) else "text"
    for names, use, takes in _SCRIPTED:
        if re.fullmatch(names, program):
            if program.endswith("awk") and (option == "-v" or re.match(r"(?:-v)?\w+=", own_start)):
                return "escapes"
            operands = _operands([*before, _THIS_ARGUMENT], takes)
            has_script = _has(before, "-f|--file|--from-file|-[a-z]*e" if use == "raw" else "-f")
            is_script = operands == [_THIS_ARGUMENT] and not has_script
            return use if is_script or (use == "raw" and _has([option], "-[a-zA-Z]*e")) else "text"
    for names, use, code_option in _INTERPRETERS:
        if re.fullmatch(names, program):
            return use if _follows(code_option, before, own_start, use) else "text"
    return "raw" if option == "-c" and not _KNOWN.fullmatch(program) else "text"


def use_of_input(words: Sequence[str]) -> Use:
    """What the command `words` does with its standard input."""
    if words and words[0] == "xargs":
        return "text" if _has(words, r"-\w*0\w*|--null") else "raw"
    program, arguments = split_program(words)
    operands = _operands(arguments, {"-o": 1, "-W": 1, "-X": 1})
    from_input = not operands or operands[0] in ("-", "/dev/stdin")
    if program in ("source", ".") or (program == "ssh" and len(operands) < 2):
        return "shell"
    if re.fullmatch(f"{_DATABASES}|psql|mysql|mariadb|bc", program):
        return "raw"
    for names, use, code_option in _INTERPRETERS:
        if re.fullmatch(names, program) and not _has(arguments, f"{code_option}|-m"):
            reads_code = from_input or (use == "shell" and _has(arguments, "-[a-z]*s[a-z]*"))
            return use if reads_code else "text"
    return "raw" if program.startswith("$") and from_input else "text"


def _use_by_printf(before: Sequence[str]) -> Use:
    operands = _operands(before, {"-v": 1})
    return "format" if not operands or "%b" in operands[0] else "text"


def _follows(code_option: str, before: Sequence[str], own_start: str, use: Use) -> bool:
    """Whether an argument is the code of `code_option`."""
    if re.match(f"(?:{code_option})(?:=|$)", own_start):
        return True
    for index, word in enumerate(before):
        if re.fullmatch(code_option, word):
            between = before[index + 1 :]
            if not between or (use == "shell" and not _operands(between, {"-o": 1})):
                return True
    return False


def _has(words: Sequence[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words)


def _operands(words: Sequence[str], takes: dict[str, int]) -> list[str]:
    operands, skip = [], 0
    for word in words:
        if skip:
            skip -= 1
        elif re.fullmatch(r"--?[\w-]\S*", word):
            # In a bundle such as -euo, the last letter may take a word.
            skip = takes.get(word, 0) or takes.get(f"-{word[-1]}", 0) * bool(
                re.fullmatch("-[a-z]+", word)
            )
        else:
            operands.append(word)
    return operands
