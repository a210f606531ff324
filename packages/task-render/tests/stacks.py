"""Programs that print a value, and ways to put one inside a program in another language.

The quoting here is the test's own, and only ever sees the template, in which `@` is the value.
"""

import json
import random
import re
import shlex
from typing import NamedTuple


class Program(NamedTuple):
    language: str
    text: str
    prints: str = "<@>"


WRITE = "__import__('sys').stdout.write"
PRINTERS = [
    Program("sh", 'printf %s "<@>"'),
    Program("sh", "printf %s '<@>'"),
    Program("sh", "printf '<@>'"),
    Program("sh", "cat <<EOF\n<@>\nEOF", "<@>\n"),
    Program("sh", "cat <<'EOF'\n@\nEOF", "@\n"),
    Program("py", f'{WRITE}("<@>")'),
    Program("py", f"{WRITE}('''<@>''')"),
    Program("py", f'{WRITE}(f"<@{{chr(62)}}")'),
    Program("py", f'{WRITE}(r"<@>")'),
    Program("py", f'{WRITE}("<@%s" % ">")'),
    Program("json", '{"x": "<@>"}'),
    Program("toml", "x = '<@>'"),
    Program("yaml", "x: <@>"),
    Program("yaml", "x: |\n  @", "@\n"),
    Program("csv", 'x\n"<@>"'),
]
_READERS = {
    "json": "json.load(f)",
    "toml": "tomllib.load(f.buffer)",
    "yaml": "yaml.safe_load(f)",
    "csv": "next(csv.DictReader(f))",
}


def command_for(language, path):
    """The shell command that runs or reads the file."""
    if language in _READERS:
        module = re.search(r"(\w+)\.", _READERS[language])[1]
        code = (
            f"import {module}; f = open('{path}', newline=''); {WRITE}({_READERS[language]}['x'])"
        )
        return f"python -c {shlex.quote(code)}"
    return {"sh": "sh", "py": "python -S"}[language] + f" {path}"


def _in_double_quotes(text):
    return '"' + re.sub(r'([\\"$`])', r"\\\1", text) + '"'


def _here_document(text, rng, depth):
    if rng.random() < 0.5:
        return f"<<'END{depth}'", f"{text}\nEND{depth}"
    return f"<<END{depth}", re.sub(r"([\\$`])", r"\\\1", text) + f"\nEND{depth}"


def in_shell(inner, rng, depth):
    language, text, prints = inner
    path, quoted = f"f{depth}.{language}", rng.choice([shlex.quote, _in_double_quotes])(text)
    opening, body = _here_document(text, rng, depth)
    then = command_for(language, path)
    ways = [f"cat > {path} {opening}\n{body}\n{then}", f"printf '%s\\n' {quoted} > {path}; {then}"]
    if language not in _READERS:
        program = command_for(language, "")
        ways += [f"{program}-c {quoted}", f"{program}{opening}\n{body}"]
        ways += [f"printf %s {quoted} | {program}", *[f"eval {quoted}"] * (language == "sh")]
    return Program("sh", rng.choice(ways), prints)


def in_python(inner, rng, depth):
    language, text, prints = inner
    quoted = rng.choice([repr, json.dumps])(text)
    ways = {
        "py": [f"exec({quoted})"],
        "sh": [
            f"import os; os.system({quoted})",
            f"import subprocess; subprocess.run({quoted}, shell=True)",
            f"import subprocess; subprocess.run(['sh', '-c', {quoted}])",
        ],
    }.get(language)
    return Program("py", rng.choice(ways), prints) if ways else in_shell(inner, rng, depth)


def stack(seed, layers, outermost=None):
    """A printer inside `layers` more languages, the last of which is made by `outermost`."""
    rng = random.Random(seed)
    program = rng.choice(PRINTERS)
    for depth in range(layers):
        wrap = outermost if outermost and depth == layers - 1 else rng.choice([in_shell, in_python])
        program = wrap(program, rng, depth)
    return program
