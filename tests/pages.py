"""Running the examples of a Markdown page, by the rules in CONTRIBUTING.md."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from support import write

PROJECT = Path(__file__).parents[1]
FENCE = re.compile(r"^```(\w+)(.*)\n((?s:.*?))^```$", re.MULTILINE)


def offline_environment(python, tools):
    """With `python` and `taskmint` on the path, and a pip that sees only the wheelhouse."""
    programs = {"python": [python], "python3": [python], "taskmint": [python, "-m", "taskmint"]}
    for name, words in programs.items():
        write(tools, {name: f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n'})
        (tools / name).chmod(0o755)
    return os.environ | {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_NO_CACHE_DIR": "1",
        "PIP_FIND_LINKS": str(PROJECT.parent / "taskmint_wheelhouse/wheels"),
    }


def run_page(page, folder, python=sys.executable, *, has_engine=False):
    """Gives the number of blocks that it ran."""
    environment = offline_environment(python, folder.with_name("programs"))
    available = {"engine"} if has_engine else set()
    return run_blocks(page.read_text(), folder, environment, available)


def run_blocks(text, folder, environment, available):
    """Leaves out the blocks that are marked as needing what is not `available`."""
    printed, ran = "", 0
    for language, options, body in FENCE.findall(text):
        if set(options.split()) & ({"bazel", "engine"} - available):
            continue
        if title := re.search('title="(.*)"', options):
            write(folder, {title[1]: body})
        elif language == "text":
            assert re.search(re.escape(body).replace(r"\.\.\.", "(?s:.*)"), printed), printed
        elif language == "starlark":
            builds = (PROJECT / name / "BUILD.bazel" for name in ("docs", "tests"))
            assert any(body in build.read_text() for build in builds), body
        else:
            program = {"sh": ["bash", "-ec"], "python": ["python", "-c"]}[language]
            command = [*program, re.sub("(?m)^tools/.*", "", body)]
            done = subprocess.run(
                command, cwd=folder, env=environment, stdout=-1, stderr=-2, text=True
            )
            printed, ran = done.stdout, ran + 1
            assert done.returncode == int("fails" in options), printed
    return ran
