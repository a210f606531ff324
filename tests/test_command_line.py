"""The `taskmint` command, as a real process."""

import json
import os
import pty
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from importlib.util import find_spec

import pytest

from support import (
    COMMAND,
    NAMED,
    contents,
    json_lines,
    modes,
    reward,
    run,
    signatures,
    template,
    umask,
    write,
)
from taskmint._cli.arguments import parse_arguments


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    template("t")


def test_render_says_one_line_and_json_lists_the_ids():
    done = run("render", "t", "out")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (0, "", 1)
    assert "2 tasks in out" in done.stderr
    assert "2 created" in done.stderr
    done = run(
        "render", "t", "out", "--json", "--quiet", "--rows", "-", input='{"task_id":"a","q":0}'
    )
    result = json.loads(done.stdout)
    assert [result[k] for k in ("created", "updated", "unchanged", "removed")] == [
        [],
        ["a"],
        [],
        ["b"],
    ]
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("", 2, "examples:"),
        ("render t", 2, "OUTPUT"),
        ("render t out --row x", 2, "Did you mean '--rows'?"),
        ("render t out --id x-{{ row_number }}", 2, "in single quotes"),
        ("render t t/tasks.jsonl", 1, "put --rows before it"),
        ("init t/tasks.jsonl", 1, "--rows t/tasks.jsonl"),
        ("render t out --jobs 0", 2, "from 1 up"),
        ("render nowhere out", 1, "nowhere: this does not exist"),
        ("render t out --rows nope.csv", 1, "nope.csv: the rows can't be read"),
        ("render t out --rows t/task.toml", 1, "TOML can't be read"),
        ("render t out --id '{{ qq }}'", 1, "Did you mean 'q'?"),
        ("render t out --id 'x-{row_number}'", 1, "two braces"),
        ("render t out --id '{{ q | slugg }}'", 1, "Did you mean 'slug'?"),
        ("render t out --only aa", 1, "Did you mean 'a'?"),
        ("render t out --encoding rot13", 1, "not a known encoding"),
        ("render t out --files nowhere", 1, "--files folder does not exist"),
        ("show t a instruction.txt", 1, "Did you mean 'instruction.md'?"),
        ("show t a --limit 1", 2, "did not expect --limit"),
        ("show t a --only b", 2, "did not expect --only"),
        ("init t", 1, "never overwrites"),
    ],
)
def test_mistakes(words, status, said):
    before = signatures("t")
    done = run(*shlex.split(words))
    assert (done.returncode, done.stdout) == (status, "")
    assert said in done.stderr
    assert "Traceback" not in done.stderr
    assert not os.path.exists("out")
    assert signatures("t") == before


def test_errors_as_json():
    write("t", {"tasks.jsonl": '{"task_id": "a"}\n{broken\n'})
    done = run("render", "t", "out", "--json")
    places = [(e["file"], e["line"], e["task_id"]) for e in json.loads(done.stdout)["errors"]]
    assert places == [("t/instruction.template.md", 1, "a"), ("t/tasks.jsonl", 2, None)]
    assert done.returncode == 1


def test_a_conflict_names_the_file_and_the_way_out():
    run("render", "t", "out")
    write("out", {"a/notes.txt": ""})
    done = run("render", "t", "out")
    assert (done.returncode, "a/notes.txt" in done.stderr, "--force" in done.stderr) == (
        1,
        True,
        True,
    )
    assert run("render", "t", "out", "--force").returncode == 0


def test_dry_run_diff_and_check_write_nothing():
    assert "2 to create" in run("render", "t", "out", "--dry-run").stderr
    assert run("render", "t", "out", "--check").returncode == 1
    assert os.listdir() == ["t"]
    run("render", "t", "out")
    assert run("render", "t", "out", "--check").returncode == 0
    write("t", {"tasks.jsonl": json_lines([{"task_id": "a", "q": "new"}])})
    before = signatures("."), os.stat("out/.fs-install").st_ctime_ns
    diff = run("render", "t", "out", "--diff")
    assert "--- a/a/instruction.md\n+++ b/a/instruction.md\n@@ -1 +1 @@\n-1\n+new\n" in diff.stdout
    assert diff.stdout.endswith("Only in a: b\n")
    assert (diff.returncode, run("render", "t", "out", "--check").returncode) == (0, 1)
    assert (signatures("."), os.stat("out/.fs-install").st_ctime_ns) == before


@umask(0o022)
def test_diff_shows_modes_and_empty_folders():
    write("t", {"tests/x": ""})
    os.mkdir("t/old")
    run("render", "t", "out")
    os.rmdir("t/old")
    os.makedirs("t/new/empty")
    os.chmod("t/tests", 0o700)
    os.chmod("t/tests/x", 0o755)
    assert run("render", "t", "out", "--diff", "--only", "a").stdout.splitlines() == [
        "Only in b: a/new/empty/",
        "Only in a: a/old/",
        "Mode of a/tests/ changes from 755 to 700",
        "Mode of a/tests/x changes from 644 to 755",
    ]


def test_check_sees_a_changed_dataset_file():
    run("render", "t", "out")
    write("t", {"verifier.py": ""})
    assert run("render", "t", "out", "--check").returncode == 1


def test_show():
    assert run("show", "t", "x2", "instruction.md", "--id", "x{{ row_number }}").stdout == "2\n"
    assert "==> task.toml <==\n" + NAMED.replace("blank", "b") in run("show", "t", "b").stdout


def test_lint_names_what_harbor_would_drop_and_says_what_it_could_not_check():
    write("t", {"instruction.template.md": "{{ q }}"})
    os.rename("t/instruction.template.md", "t/instructions.template.md")
    done = run("lint", "t", "--json")
    files = [error["file"] for error in json.loads(done.stdout)["errors"]]
    assert files == ["t/environment", "t/instruction.md", "t/tests/test.sh"]
    assert done.returncode == 1
    assert ("not checked against Harbor" in done.stderr) == (find_spec("harbor") is None)
    write("t", dict.fromkeys(["instruction.md", "environment/Dockerfile", "tests/test.sh"], "x"))
    assert run("lint", "t").returncode == 0
    write("t", {"instruction.md": "{{ other }} {{ q }}"})
    assert "Rename it to instruction.template.md" in run("lint", "t").stderr
    assert os.listdir() == ["t"]


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        (None, "change"),
        ('Type;Question;Best Answer\nx;"Why ""$1""?";it\'s `$HOME` \\n\n', "my-set-1"),
        ('{"task_id": "Set/0", "prompt": "p", "answer": 1}', "set-0"),
        ("source_task_id,question,answer\nA b,p,q\n", "a-b"),
        ("task_id,row_number,question,answer\na,0,p,q\nb,0,p,q\n", "a"),
        ('[{"id": 7, "input": "p", "target": ["a"]}]', "7"),
    ],
)
def test_init_prints_a_command_that_renders_a_working_task(rows, first, tmp_path):
    write(".", {"my rows": rows or ""})
    command = shlex.split(run("init", "My Set", *(["--rows", "my rows"] if rows else [])).stdout)
    assert run(*command[1:]).returncode == 0
    assert run("lint", "My Set", *command[4:]).returncode == 0
    task = tmp_path / command[3] / first
    assert [reward(task, tmp_path / "box", answer=a) for a in (None, "", "wrong")] == [1, 0, 0]
    assert not os.path.exists("My Set/.fs-install")


@pytest.mark.parametrize(
    ("mask", "plain", "runnable"), [(0o077, 0o600, 0o700), (0o002, 0o664, 0o775)]
)
def test_init_follows_the_umask(mask, plain, runnable):
    run("init", "new", umask=mask)
    found = modes("new")
    assert found == {
        p: runnable if p.endswith(".sh") or os.path.isdir(f"new/{p}") else plain for p in found
    }
    assert {"task.toml", "tests/test.sh"} < found.keys()


def on_a_terminal(*words, **settings):
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    seen = b""
    with subprocess.Popen(
        [*COMMAND, *words], stdout=theirs, stderr=theirs, env=environment | settings
    ):
        os.close(theirs)
        with suppress(OSError):
            while data := os.read(ours, 4096):
                seen += data
    os.close(ours)
    return seen


def test_colour_is_for_terminals_and_rows_can_not_steer_one():
    hostile = "\x1b]0;title\x07\x9b2J"
    write("t", {"tasks.jsonl": json_lines([{"task_id": "a", "q": hostile, hostile: 1}])})
    assert b"\x1b[" in on_a_terminal("render", "t", "out")
    assert contents("out")["a/instruction.md"] == f"{hostile}\n".encode()
    for words in (
        ["show", "t", "a"],
        ["render", "t", "x", "--diff"],
        ["lint", "t", "--id", "{{ z }}"],
    ):
        seen = on_a_terminal(*words, NO_COLOR="1").decode()
        assert "title" in seen
        assert not set(seen) & set("\x1b\x07\x9b")


def test_a_closed_pipe_ends_quietly():
    write("t", {"big.txt": "x" * 1_000_000})
    with subprocess.Popen([*COMMAND, "show", "t", "a"], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_ctrl_c_exits_with_130_and_leaves_nothing():
    command = [*COMMAND, "render", "t", "out", "--rows", "-"]
    with subprocess.Popen(
        command, stdin=-1, stderr=-1, text=True, start_new_session=True
    ) as process:
        process.stdin.write(json_lines({"task_id": f"t{n}", "q": "x" * 99} for n in range(3000)))
        process.stdin.flush()
        while process.poll() is None and not os.path.exists("out/.fs-install/staging/0"):
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.read() == "error: interrupted\n"
    assert (process.returncode, os.path.exists("out")) == (130, False)


def test_version_and_help():
    assert run("--version").stdout == "taskmint 0.2.0\n"
    for command in ("render", "init", "show", "lint"):
        assert f"examples:\n  taskmint {command} " in run(command, "--help").stdout


@pytest.mark.parametrize("ending", ["--json >&-", "--json --only nobody >&-", "--rows - <&-"])
def test_closed_standard_streams(ending):
    done = subprocess.run(
        f"{shlex.join(COMMAND)} render t out {ending}", shell=True, stderr=-1, text=True
    )
    assert (done.returncode, done.stderr[:7], "Traceback" in done.stderr) == (1, "error: ", False)


def test_lint_refuses_an_ignore_rule_that_render_would():
    run("init", "new")
    write("new", {".gitignore": "build\\\n"})
    assert ".gitignore: this has a rule" in run("lint", "new").stderr


def test_a_bad_ignore_rule_hides_nothing_from_lint():
    write("t", {".gitignore": "!", "tests/.harborignore": "!"})
    files = {error["file"] for error in json.loads(run("lint", "t", "--json").stdout)["errors"]}
    assert files == {"t/.gitignore", "t/tests/.harborignore", "t/environment", "t/tests/test.sh"}


def test_rows_in_the_place_of_the_output_of_a_template_that_has_none():
    os.rename("t/tasks.jsonl", "rows.jsonl")
    assert "put --rows before it" in run("render", "t", "rows.jsonl").stderr


@pytest.mark.parametrize(
    ("words", "rows", "only"),
    [
        ("--only a --only=b --only c=d", None, ["a", "b", "c=d"]),
        ("--rows a --rows - --rows=-b --only 1 --rows c", ["a", "-", "-b", "c"], ["1"]),
        ("--only a -q --only= --only -1", None, ["a", "", "-1"]),
    ],
)
def test_repeated_options_keep_their_values_and_order(words, rows, only):
    parsed = parse_arguments(["render", *words.split(), "--", "--only", "out"])
    assert (parsed.rows, parsed.only, parsed.template) == (rows, only, "--only")


@pytest.mark.parametrize("words", [["init", "--only", "a b"], ["verify", *["--rows", "a b"] * 2]])
def test_another_commands_option_is_not_taken_for_a_path(words, capsys):
    with pytest.raises(SystemExit):
        parse_arguments(words)
    assert f"did not expect {words[1]}" in capsys.readouterr().err
