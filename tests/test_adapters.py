"""`Dataset`, and the command line that it gives an adapter."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

import taskmint
from support import contents, json_lines, template, write

ADAPTER = """
import taskmint
def load():
    print("loading")
    return ({"task_id": f"Set/{n}", "q": n} for n in range(5))
slug = taskmint.parse("{{ task_id | slug }}")
taskmint.Dataset("my_set/task-template", rows=load, id=slug).main()
"""
RUNNABLE = {"environment/Dockerfile": "FROM scratch\n", "tests/test.sh": ""}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def adapter(*words):
    return subprocess.run([sys.executable, "-c", ADAPTER, *words], capture_output=True, text=True)


def test_an_adapters_command_line():
    template("my_set/task-template", RUNNABLE | {"tasks.jsonl": None})
    assert "loading" not in adapter("--help").stdout
    done = adapter("--output-dir", "out", "--task-ids", "set-1", "Set/3", "--json")
    assert '"created": ["set-1", "set-3"]' in done.stdout
    assert adapter("--output-dir", "out", "--check").returncode == 1
    assert "+4\n" in adapter("--output-dir", "out", "--diff").stdout
    write("out", {"set-1/instruction.md": "edited"})
    assert adapter("--output-dir", "out", "--limit", "2").returncode == 1
    assert adapter("--output-dir", "out", "--limit", "2", "--overwrite").returncode == 0
    assert sorted(path.name for path in Path("out").glob("s*")) == ["set-0", "set-1", "set-3"]
    assert (adapter("--lint").returncode, Path("datasets").exists()) == (0, False)
    assert (adapter().returncode, Path("datasets/my-set/set-4").is_dir()) == (0, True)
    write("my_set/task-template", {"a.template.md": "{{ qq }}"})
    done = adapter("--lint")
    assert (done.returncode, "Did you mean 'q'?" in done.stderr) == (1, True)


def test_a_dataset_is_frozen_and_good_for_any_number_of_uses():
    dataset = taskmint.Dataset(
        template("t", RUNNABLE | {"variants/odd/x": "", "plain.md": "{{ double }}", "L": ""}),
        rows=lambda: ({"q": n} for n in range(4)),
        where=lambda row: row["q"] > 1,
        id=("n", taskmint.dataset_field("row_number")),
        fields={"double": lambda row: row["q"] * 2},
        variants=[lambda row: "odd" if row["q"] % 2 else None],
        marked="plain.md",
        hidden=["double"],
        beside=["L"],
        task_data=False,
    )
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        dataset.limit = 1
    assert dataset.render("out").created == ("n3", "n4")
    assert (dataset.lint().problems, dataset.lint().tasks) == ((), 2)
    assert dataset.show("n4") == contents("out/n4")
    assert (dataset.show("n4")["plain.md"], "x" in dataset.show("n3")) == (b"6", False)


def test_lint_gives_its_problems_and_raises_none():
    assert "no template" in taskmint.Dataset("missing").lint().problems[0].message
    (problem,) = (
        taskmint.Dataset(template("t", RUNNABLE), fields={"x": lambda _: 1 / 0}).lint().problems
    )
    assert (isinstance(problem, taskmint.Problem), problem.count) == (True, 2)


def test_rows_yields_a_files_rows_for_joins():
    write(".", {"a.jsonl.gz": gzip.compress(json_lines([{"task_id": 1, "qs": [1, 2]}]).encode())})
    rows = (
        {"task_id": f"{r['task_id']}-{q}", "q": q}
        for r in taskmint.rows("a.jsonl.gz")
        for q in r["qs"]
    )
    assert taskmint.render(template("t"), "out", rows=rows).created == ("1-1", "1-2")
    write(".", {"bad.jsonl": json.dumps({"a": 1}) + "\n{\n"})
    with pytest.raises(taskmint.ParameterizedError, match=r"bad\.jsonl:2"):
        list(taskmint.rows("bad.jsonl"))
