"""Awkward values, and real programs to read rendered files back."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import warnings
from functools import cache
from pathlib import Path

import pytest
import yaml

from task_render import ParameterizedError, Scope
from task_render._escaping.languages import language_of
from task_render._template.text import TextFile
from templating import parse

PIECES = [
    *"\"\"''\\\\$`\n\n\t\r !#%&()*;<>?[]{|}~-=,.:0aEnxé\0\1\x7f\x85\u2028😀",
    *('"""', "'''", "\\\n", "\r\n", "$(echo x)", "$HOME", "${x}", "\\n", "\\c", "{{ q }}", "%s"),
    *("\nEOF\n", "EOF", "\nEOF)", "\n\tEOF\n", "\nEé", "\n_END_1\n", "word", "12", "\\u00"),
    *(" #", ": ", "- ", "??/", "</script>", "$$", "<<EOF"),
]
ORDINARY = ["", "-n", "costs $20", "it's", "match \\d+", "2,125", "300", "3.10", "null", "a b"]


def awkward_values(seed, count=90):
    rng = random.Random(seed)
    pieces = [*PIECES, *(chr(rng.randrange(0xD800)) for _ in range(8))]
    mixed = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(count)]
    return [*ORDINARY, "EOF", "a\nEOF\nb", *mixed]


def is_word(value):
    return re.fullmatch(r"[\w./:@+=-]+", value) is not None


def is_inert(value):
    return not re.search("[\"'\\\\$`\0-\x1f\x7f-\x9f\u2028\u2029]", value)


def without(pattern):
    return lambda value: not re.search(pattern, value)


anything, one_line = without("(?!)"), without("[\0-\10\12-\37\x7f-\x9f\u2028\u2029]")


@cache
def _compiled(name, text):
    return TextFile(text, parse(text), name, language_of(name, text))


def render(name, text, value, **others):
    """The file, or the `Problem` that refuses it. In `text`, `@` is short for `{{ q }}`."""
    try:
        return _compiled(name, text.replace("@", "{{ q }}")).render(Scope({"q": value} | others))
    except ParameterizedError as error:
        return error.problems[0]


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def run(command, files):
    """What the shell command prints in a folder with these files. `python` is this Python."""
    python = f'#!/bin/sh\nexec {sys.executable} -B -X utf8 "$@"\n'
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bin").mkdir()
        for name, text in (files | {"bin/python": python}).items():
            Path(folder, name).write_bytes(text.encode())
        Path(folder, "bin/python").chmod(0o755)
        environment = os.environ | {
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
        }
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, input=b""
        )
    assert done.stderr == b"", (files, done.stderr)
    return done.stdout.decode(errors="replace")


def run_shell(script, shell="bash"):
    return run(f"{shell} script", {"script": script})


def read_x(name, text):
    """The value of `x` in a JSON, TOML, YAML or Python file."""
    readers = {"json": json.loads, "toml": tomllib.loads, "yaml": yaml.safe_load}
    if reader := readers.get(name.rpartition(".")[2]):
        return reader(text)["x"]
    namespace = {}
    with warnings.catch_warnings(action="error"):
        exec(compile(text.encode(), name, "exec"), namespace)
    return namespace["x"].decode() if isinstance(namespace["x"], bytes) else namespace["x"]
