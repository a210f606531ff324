"""What the tests that cross packages share."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "taskmint"]
NAMED = '[task]\nname = "org/blank"\n'
IMAGE = "python:3.12-slim"
MANIFEST = '# mine\n[dataset]\nname = "org/set"\n'


@pytest.fixture(scope="session")
def engine():
    if (
        not shutil.which("docker")
        or subprocess.run(["docker", "info"], capture_output=True).returncode
    ):
        assert not os.environ.get("DOCKER_HOST"), "the engine does not answer"
        pytest.skip("needs a Docker engine; tools/with-docker starts one")


needs_engine = pytest.mark.usefixtures("engine")


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def template(folder, files=None, rows=({"task_id": "a", "q": "1"}, {"task_id": "b", "q": "2"})):
    """A small template. A file given as None is left out."""
    usual = {
        "task.toml": NAMED,
        "instruction.template.md": "{{ q }}\n",
        "tasks.jsonl": json_lines(rows),
    }
    return write(folder, {k: v for k, v in (usual | (files or {})).items() if v is not None})


def paths_in(folder):
    everything = sorted(Path(folder).rglob("*"))
    return {str(p.relative_to(folder)): p for p in everything if ".fs-install" not in p.parts}


def contents(folder):
    return {name: path.read_bytes() for name, path in paths_in(folder).items() if path.is_file()}


def modes(folder):
    return {name: path.stat().st_mode & 0o777 for name, path in paths_in(folder).items()}


@contextmanager
def umask(mask):
    before = os.umask(mask)
    try:
        yield
    finally:
        os.umask(before)


def signatures(folder):
    """Equal only if nothing in `folder` was touched."""
    statuses = {name: path.lstat() for name, path in paths_in(folder).items()}
    return {name: (s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for name, s in statuses.items()}


def run(*words, **options):
    options.setdefault("input", "")
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, **options)


def real_copy(source, target):
    """Under Bazel every data file is a link, which a template may not hold."""
    # Outside Bazel, a checkout also holds gigabytes of tools and build results.
    left_out = shutil.ignore_patterns("__pycache__", ".git", ".toolchain", ".*_cache", "bazel-*")
    return Path(shutil.copytree(source, target, ignore=left_out))


def reward(task, scratch, *, answer):
    """Run a task outside Docker, with its container paths moved under `scratch`.

    With `answer=None` the task's own solution runs first; otherwise every answer file is `answer`.
    """
    shutil.rmtree(scratch, ignore_errors=True)
    for folder in ("app", "logs/verifier"):
        (scratch / folder).mkdir(parents=True)
    for folder in ("tests", "solution"):
        for path in shutil.copytree(task / folder, scratch / folder).rglob("*.sh"):
            text = path.read_bytes()
            for top in (b"/app", b"/tests", b"/logs", b"/solution"):
                text = text.replace(b" " + top + b"/", b" " + bytes(scratch) + top + b"/")
            path.write_bytes(text)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run([scratch / "solution/solve.sh"], check=True, env=environment)
    if answer is not None:
        for path in (scratch / "app").iterdir():
            path.write_text(answer)
    subprocess.run([scratch / "tests/test.sh"], capture_output=True, env=environment)
    return int((scratch / "logs/verifier/reward.txt").read_text())
