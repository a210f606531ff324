"""Against the real `harbor` package."""

import hashlib
import json
import os
import random
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from harbor.cli.sync import sync_dataset
from harbor.models.task.task import Task
from harbor.publisher.packager import Packager

import taskmint
from harbor_names import DigestRecipe, is_ignore_file
from support import NAMED, real_copy, reward, run, template, write

EXAMPLES = Path(__file__).parents[1] / "docs"
FOLDERS = [
    "",
    "tests/",
    "tests/d/",
    "tests/d/e/",
    "solution/",
    "environment/",
    "environment/d/",
    "d/",
]
FOLDERS += [
    "steps/s/",
    "steps/s/tests/",
    "steps/s/tests/d/",
    "steps/s/solution/",
    "tests/__pycache__/",
]
FILES = [
    "a.txt",
    "b.log",
    "c.pyc",
    "é%s",
    "x~",
    "README.md",
    "task.toml",
    "trajectory.json",
    "tests.md",
]
RULES = ["*.log", "a.txt", "/a.txt", "d/", "d", "/d", "d/*", "d/**", "**/e/", "*", "*/", "tests/"]
RULES += ["tests/d/a.txt", "*.md", "[ab].*", "# note", "", "e/b.log", "**", ".harborignore", "é*"]


def harbor_lint(*tasks):
    command = [sys.executable, "-c", "from harbor.cli.main import app; app()", "lint", *tasks]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"HARBOR_TELEMETRY": "0"})
    assert done.returncode == 0, done.stdout + done.stderr


def assert_publishable(dataset):
    listed = tomllib.loads((dataset / "dataset.toml").read_text())["tasks"]
    tasks = sorted(path.parent for path in dataset.glob("*/task.toml"))
    assert all(map(Task.is_valid_dir, tasks))
    assert listed == [
        {"name": Task(task).name, "digest": f"sha256:{Packager.compute_content_hash(task)[0]}"}
        for task in tasks
    ]
    return tasks


@pytest.mark.parametrize("name", ["gsm8k", "humaneval", "truthfulqa"])
def test_the_examples_as_bazel_builds_them(name, tmp_path):
    dataset = real_copy(EXAMPLES / name, tmp_path / name)
    for path in [dataset, *dataset.rglob("*")]:  # Bazel's outputs are read-only.
        path.chmod(0o755)
    tasks = assert_publishable(dataset)
    assert (len(tasks), (dataset / ".fs-install").exists()) == (3, False)
    for task in tasks:
        assert [reward(task, tmp_path / "box", answer=answer) for answer in (None, "")] == [1, 0]
    harbor_lint(*tasks)


@pytest.mark.parametrize("seed", range(8))
def test_digests_of_random_trees_and_ignore_rules(seed, tmp_path):
    rng = random.Random(seed)
    for number in range(50):
        files = {rng.choice(FOLDERS) + rng.choice(FILES): str(rng.random()) for _ in range(25)}
        ignore_files = [rng.choice(FOLDERS) + ".harborignore" for _ in range(rng.randrange(6))]
        for path in ignore_files + rng.choice([[], [".gitignore"], ["tests/.gitignore"]]):
            rules = [rng.choice(["", "!"]) + rule for rule in rng.sample(RULES, rng.randrange(4))]
            files[path] = rng.choice(["\n", "\r\n"]).join(rule for rule in rules if rule != "!")
        recipe = DigestRecipe.for_files(
            list(files), {p: files[p] for p in files if is_ignore_file(p)}
        )
        task = write(tmp_path / str(number), files)
        digest, counted = Packager.compute_content_hash(task)
        assert list(recipe.paths) == [str(path.relative_to(task)) for path in counted], files
        hashes = b"".join(hashlib.sha256(text.encode()).digest() for text in files.values())
        assert recipe.digest(hashes) == f"sha256:{digest}"


def test_harbor_sync_finds_nothing_to_change(tmp_path):
    files = {
        "dataset.toml": '[dataset]\nname = "org/set"\n',
        "metric.py": "pass\n",
        "environment/Dockerfile": "FROM scratch\n",
        "tests/test.sh": "",
        "tests/1": "",
        "tests/.harborignore.template": "{{ q }}\n",
        "solution/{{ q }}.template.txt": "",
    }
    folder, out = template(tmp_path / "t", files), tmp_path / "out"
    taskmint.render(folder, out)
    taskmint.render(folder, out, only="a")
    assert_publishable(out)
    assert [change.source for change in sync_dataset(out)] == ["unchanged"] * 3
    assert len(taskmint.render(folder, out).saved) == 1


def test_what_init_writes_passes_harbor_lint(tmp_path):
    run("init", tmp_path / "t")
    taskmint.render(tmp_path / "t", tmp_path / "out")
    harbor_lint(*assert_publishable(tmp_path / "out"))


@pytest.mark.parametrize(
    ("changes", "valid"),
    [
        ({}, True),
        ({"task.toml": NAMED + '[agent]\ntimeout_sec = "soon"\n'}, False),
        ({"instruction.template.md": None}, False),
        ({"tests/test.sh": None}, False),
        ({"tests/.harborignore": "*.sh"}, False),
        ({"environment/Dockerfile": None}, False),
        ({"environment/Dockerfile": None, "task.toml": 'environment.docker_image = "x"'}, True),
        ({"task.toml": 'environment.os = "windows"'}, False),
        ({"task.toml": '[[steps]]\nname = "s"'}, False),
        ({"task.toml": '[[steps]]\nname = "s"', "steps/s/instruction.md": ""}, True),
        ({"task.toml": 'verifier.environment.docker_image = "x"', "tests/test.sh": None}, True),
    ],
)
def test_lint_agrees_with_harbor(changes, valid, tmp_path):
    folder = template(tmp_path / "t", {"environment/Dockerfile": "", "tests/test.sh": ""} | changes)
    taskmint.render(folder, tmp_path / "out")
    done = run("lint", folder, "--json")
    assert Task.is_valid_dir(tmp_path / "out/a") is valid
    assert (done.returncode, len(json.loads(done.stdout)["errors"])) == (
        (0, 0) if valid else (1, 1)
    )
    assert "not checked" not in done.stderr
