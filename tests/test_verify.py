"""The `verify` command, with real Harbor and real containers."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

import taskmint
from pages import PROJECT, run_page
from support import (
    engine,  # noqa: F401 (pytest finds the fixture here)
    needs_engine,
    real_copy,
    run,
    write,
)

EXAMPLES = PROJECT / "docs/examples"
TEMPLATES = ["gsm8k", "humaneval", "images", "polyglot", "swebench", "truthfulqa"]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@needs_engine
def test_the_manuals_page_which_verifies_the_starter(tmp_path):
    (tmp_path / "work").mkdir()
    assert run_page(PROJECT / "docs/verify.md", tmp_path / "work", has_engine=True) == 3


@needs_engine
def test_the_readmes_commands(tmp_path):
    real_copy(EXAMPLES, tmp_path / "docs/examples")
    commands = re.findall(r"\.venv/bin/taskmint (.*quiz.*)", (PROJECT / "README.md").read_text())
    assert [command.split()[0] for command in commands] == ["init", "render", "verify"]
    for command in commands:
        assert (done := run(*command.split())).returncode == 0, done.stderr
    assert "3 passed" in done.stderr


@needs_engine
@pytest.mark.parametrize("name", TEMPLATES)
def test_an_example_passes(name, tmp_path):
    rendered = taskmint.render(real_copy(EXAMPLES / name, tmp_path / "source") / "template", "out")
    report = taskmint.verify("out")
    assert (report.passed, report.failed) == (tuple(sorted(rendered.created)), ())


@needs_engine
def test_the_example_for_bazel_passes(tmp_path):
    source = real_copy(EXAMPLES / "bazel", tmp_path / "source")
    subprocess.run([sys.executable, source / "render.py", source / "rows.csv", "out"], check=True)
    assert taskmint.verify("out").passed == ("menu-1",)


@needs_engine
def test_an_adapter_verifies_the_tasks_that_it_wrote(tmp_path):
    path = os.pathsep.join([str(real_copy(EXAMPLES / "adapter/src", tmp_path / "src")), *sys.path])

    def adapter(*words):
        command = [sys.executable, "-m", "two_part.main", "--verify", "--json", *words]
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path})
        return {name: len(tasks) for name, tasks in json.loads(printed).items()}

    assert adapter("--limit", "1") == {"passed": 1, "unchanged": 0, "failed": 0}
    assert adapter() == {"passed": 2, "unchanged": 1, "failed": 0}


@needs_engine
def test_a_terminal_gets_a_bar_and_failures_by_cause(tmp_path):
    run("init", "t")
    taskmint.render("t", "out")
    write(tmp_path / "out", {f"{task}/tests/test.sh": "true" for task in ("capital", "change")})
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    command = [sys.executable, "-m", "taskmint", "verify", "out", "--jobs=1", "--json"]
    variables, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(command, stdout=-1, stderr=theirs, env=variables) as process:
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        failed = json.load(process.stdout)["failed"]
    assert process.returncode == 1
    assert re.search(r"Verifying.* 1/2 \[\d\d:\d\d<\d\d:\d\d.* 1 failed", shown.decode())
    assert b"2 tasks failed with the solution: the test gave no reward." in shown
    assert b"tasks: capital, change" in shown
    assert shown.endswith(b": 2 failed\r\n")
    assert [(f["task"], f["run"], os.path.isfile(f["log"])) for f in failed] == [
        ("capital", "oracle", True),
        ("change", "oracle", True),
    ]


def test_a_template_is_not_taken_for_a_task():
    run("init", "t")
    done = run("verify", "t")
    assert (done.returncode, "this is a template, not a dataset" in done.stderr) == (1, True)
