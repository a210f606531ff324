"""What common programs do with their arguments and their input. It works on plain words."""

import re
from collections.abc import Iterator, Sequence

from task_render._escaping.core import rules
from task_render._escaping.core.literals import backslashes
from task_render._escaping.core.reading import Language, everywhere
from task_render._escaping.core.skeleton import HOLE
from task_render._escaping.languages import language_run_by, named, patterns

_WRAPPERS = "sudo|env|timeout|nohup|exec|command|builtin|time|nice|stdbuf|setsid|xargs|find|docker"
_WRAPPERS += "|podman|kubectl|uv|poetry|conda|chroot|busybox|gosu|tini|CMD"
_OPTION, _GIVEN_CODE = r"-[-\w]|\+[a-z]\Z", r"(?:[-+]\w*[oOWX] \S+ |[-+]\S+ )*-(?:\w*[ce])? "
_RUN_SH = "su|runuser|flock|script"
_KNOWN = f"{_RUN_SH}|[ef]?grep|g?sed|echo|printf|cat|tee|eval|ssh|watch"
# By a pattern for programs or languages: the options that take code, and others that take a word.
# An option that takes two words is listed twice.
_OPTIONS = {
    "[gm]?awk": ("-e", "-f -v -F"),
    "[jy]q": ("", "-f --arg --arg --argjson --argjson --slurpfile --slurpfile --indent"),
    "g?sed": ("-e --expression", "-f"),
    "[ef]?grep": ("-e --regexp", "-f -m -A -B -C --file --max-count --include --exclude"),
    "php": ("-r", ""),
    "ssh|watch": ("", "-F -i -J -L -l -o -p -R"),
    f"pwsh|{_RUN_SH}|.*{HOLE}.*": ("-c --command -Command", ""),
    "sql": ("-c --command -cmd", "-separator -d -U -h -p -v -f"),
    "sh|bash": ("", "-o -O --rcfile"),
    "python": ("-c", "-m -W -X"),
    "javascript": ("-e -p --eval --print", "-r"),
}
_OF_OTHER_INTERPRETERS = ("-e -E --execute", "-I -M -u -h")


def _program_among(names: Sequence[str], words: Sequence[str]) -> int:
    known = [i for i, n in enumerate(names) if language_run_by(n) or re.fullmatch(_KNOWN, n)]
    # Whatever stands before it, an interpreter that is given code is the program.
    runs = (i for i in known if re.match(_GIVEN_CODE, " ".join([*words[i + 1 : i + 6], ""])))
    first = known[0] if known and re.fullmatch(_WRAPPERS, names[0]) else 0
    if 0 in known or (first and not language_run_by(names[first])):
        return first
    return next((i for i in runs if language_run_by(names[i])), first)


class Call:
    """A command, past `sudo`, `timeout` and the like. The numbers are indexes into `words`."""

    def __init__(self, words: Sequence[str]) -> None:
        names = [word.rpartition("/")[2] for word in words] or [""]
        names[1:2] = ["python"] if names[:3] == ["uv", "run", "-"] else names[1:2]
        self.words, self.at = words, _program_among(names, words)
        self.program, self.language = names[self.at], language_run_by(names[self.at])
        keys = (
            k for name in (self.program, self.language) for k in _OPTIONS if re.fullmatch(k, name)
        )
        unlisted = _OF_OTHER_INTERPRETERS if self.language else ("", "")
        for_code, others = map(str.split, _OPTIONS.get(next(keys, ""), unlisted))
        self.options, self.operands, self._values = set[str](), list[int](), dict[int, str]()
        self._split(for_code + others)
        self.code = [index for index, option in self._values.items() if option in for_code]

    def _split(self, take_words: list[str]) -> None:
        # After a script's name, options are the script's.
        stops = self.language in ("sh", "bash", "python", "javascript") or self.program == "ssh"
        waiting = list[str]()
        for index, word in enumerate(self.words[self.at + 1 :], self.at + 1):
            if waiting:
                self._values[index] = waiting.pop()
                self.options.update(["--"] * (stops and self._values[index] in ("-c", "-m")))
            elif "--" in self.options or (stops and self.operands) or not re.match(_OPTION, word):
                self.operands.append(index)
            else:
                is_one = word in take_words or word.startswith("--")
                bundle = [word.partition("=")[0]] if is_one else [f"-{c}" for c in word[1:]]
                last = next((option for option in bundle if option in take_words), bundle[-1])
                self.options.update(bundle[: bundle.index(last) + 1])
                ends_word = bundle.index(last) == len(bundle) - 1 or word == "-pe"
                if last in take_words and ends_word and "=" not in word:
                    waiting = [bundle[-1]] * take_words.count(bundle[-1])
                elif last in take_words:  # Its value follows in the same word.
                    self._values[index] = last

    def argument_languages(self) -> Iterator[tuple[int, Language]]:
        """The arguments that are not just text, each with the language that reads it."""
        program, options, operands, code = self.program, self.options, self.operands, self.code
        script = code or ([] if options & {"-f", "--file"} else operands[:1])
        language = named(self.language or ("sh" if re.fullmatch(_RUN_SH, program) else "code"))
        if re.fullmatch("[ef]?grep", program):
            yield from ((i, patterns.grep(program, options)) for i in script)
            return
        if program in ("sed", "gsed"):
            code, language = script, patterns.sed
        elif program in ("let", "unset") or (program in ("declare", "local") and "-i" in options):
            code = operands
            language = everywhere(rules.UNSURE if program == "unset" else rules.ARITHMETIC)
        elif self.language in ("sh", "bash"):
            code = operands[:1] if "-c" in options else []
        elif program in ("sqlite3", "duckdb"):
            code = code + operands[1:]
        elif re.fullmatch("[gm]?awk|[jy]q", program):
            code, assigned = script, [i for i in operands if re.match(r"\w+=", self.words[i])]
            assigned += [index for index, option in self._values.items() if option == "-v"]
            yield from ((i, everywhere(backslashes("\n"))) for i in assigned if "awk" in program)
        for index in code:
            is_attached = self.words[index].startswith(self._values.get(index, HOLE * 2))
            yield index, everywhere(rules.UNSURE) if is_attached else language

    def input_language(self) -> Language | None:
        """What reads the standard input, if it is not just text."""
        program, operands = self.program, [self.words[index] for index in self.operands]
        if "xargs" in self.words[: self.at + 1]:
            is_split = not any(re.match(r"-\w*[0d]|--null", word) for word in self.words)
            return everywhere(rules.word("in the input of xargs")) if is_split else None
        if program == "jq":
            return None if operands[1:] or self.options & {"-R", "--raw-input"} else named("json")
        if program in ("ssh", "su", "source", ".") and not self.code:
            return Call(operands[1:] * (program != "su") or ["sh"]).input_language()
        has_script = operands[:1] not in ([], ["-"], ["/dev/stdin"]) and "-s" not in self.options
        if self.code or self.options & {"-c", "-m"} or "awk" in program:
            return None
        if has_script and self.language != "sql" and program not in ("mysql", "mariadb"):
            return None
        return named(self.language or "code") if self.language or HOLE in program else None


def languages_in(words: Sequence[str]) -> Iterator[tuple[int, Language]]:
    """As `argument_languages`, for a list that no shell reads, and that may be a command."""
    first = {"CMD-SHELL": ["sh", "-c"], "-c": [HOLE, "-c"]}.get("".join(words[:1]), words[:1])
    call = Call([*first, *words[1:]])
    formats = [(i, everywhere(rules.UNSURE)) for i in call.operands[:1] if call.program == "printf"]
    return ((i + 1 - len(first), inner) for i, inner in (*call.argument_languages(), *formats))
