"""Awkward values, and real programs to read rendered files back."""

import json
import random
import re
import subprocess
import tempfile
import tomllib
import warnings
from functools import cache
from pathlib import Path

from task_render import ParameterizedError, Scope
from task_render._template.text import TextFile
from templating import parse

PIECES = [
    *"\"\"''\\\\$`\n\n\t\r !#%&()*;<>?[]{|}~-=,.0aEnxé\0\1\x7f\x85\u2028😀",
    *('"""', "'''", "\\\n", "\r\n", "$(echo x)", "$HOME", "${x}", "\\n", "\\c", "{{ q }}", "%s"),
    *("\nEOF\n", "EOF", "\nEOF)", "\n\tEOF\n", "\nEé", "\n_END_1\n", "word", "12", "\\u00"),
]


def awkward_values(seed, count=90):
    rng = random.Random(seed)
    pieces = [*PIECES, *(chr(rng.randrange(0xD800)) for _ in range(8))]
    mixed = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(count)]
    return ["", "-n", "costs $20", "it's", "match \\d+", "2,125", "300", "EOF", "a\nEOF\nb", *mixed]


def is_word(value):
    return re.fullmatch(r"[\w./:@+=-]+", value) is not None


def is_inert(value):
    return not re.search("[\"'\\\\$`\0-\x1f\x7f-\x9f\u2028\u2029]", value)


def anything(_):
    return True


@cache
def _compiled(name, text):
    return TextFile(text, parse(text), name, name)


def render(name, text, value, **others):
    """The file, or the `Problem` that refuses it. In `text`, `@` is short for `{{ q }}`."""
    try:
        return _compiled(name, text.replace("@", "{{ q }}")).render(Scope({"q": value} | others))
    except ParameterizedError as error:
        return error.problems[0]


def run_shell(script, shell="bash"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script").write_bytes(script.encode())
        done = subprocess.run([shell, "script"], cwd=folder, capture_output=True, input=b"")
    assert done.stderr == b"", script
    return done.stdout.decode(errors="replace")


def read_x(name, text):
    """The value of `x` in a JSON, TOML or Python file."""
    if not name.endswith(".py"):
        return (json.loads if name.endswith(".json") else tomllib.loads)(text)["x"]
    namespace = {}
    with warnings.catch_warnings(action="error"):
        exec(compile(text.encode(), name, "exec"), namespace)
    return namespace["x"].decode() if isinstance(namespace["x"], bytes) else namespace["x"]
