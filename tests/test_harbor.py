"""Against the real `harbor` package."""

import hashlib
import json
import os
import random
import re
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path
from subprocess import check_output

import pytest
from harbor.cli.sync import sync_dataset
from harbor.models.task.task import Task
from harbor.publisher.packager import Packager

import taskmint
from harbor_names import DigestRecipe, is_ignore_file
from pages import offline_environment
from support import (
    NAMED,
    contents,
    engine,  # noqa: F401 (pytest finds the fixture here)
    needs_engine,
    real_copy,
    run,
    template,
    write,
)

DOCS = Path(__file__).parents[1] / "docs"
TEMPLATES = ["gsm8k", "humaneval", "images", "polyglot", "swebench", "truthfulqa"]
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


@pytest.fixture(scope="module", params=[*TEMPLATES, "adapter"])
def example(request, tmp_path_factory):
    """The tasks of one example, rendered as its README does it."""
    scratch = tmp_path_factory.mktemp(request.param)
    source, out = real_copy(DOCS / "examples" / request.param, scratch / "source"), scratch / "out"
    if request.param == "adapter":
        path = os.pathsep.join([str(source / "src"), *sys.path])
        command = [sys.executable, "-m", "two_part.main", "--output-dir", out]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True)
    else:
        assert taskmint.Dataset(source / "template").lint().problems == ()
        taskmint.render(source / "template", out)
    tasks = assert_publishable(out)
    assert len(tasks) == 3
    return tasks


def trial(task, is_solved):
    """A script that prints each step's reward for the task at /task, and what it should print."""
    steps = [f"/task/steps/{step.name}" for step in Task(task).config.steps or ()] or ["/task"]
    lines = ["set -e; cd /app"]
    for step in steps:
        lines += ["rm -rf /solution /tests /logs; mkdir -p /logs/verifier"]
        lines += [f"cp -R {step}/solution /solution; bash /solution/solve.sh >&2"] * is_solved
        lines += [f"cp -R /task/tests /tests; cp -R {step}/tests/. /tests"]
        lines += ["bash /tests/test.sh >&2; cat /logs/verifier/reward.txt"]
    return "\n".join(lines), f"{is_solved:d}\n" * len(steps)


def test_an_example_passes_harbor_lint(example):
    harbor_lint(*example)


@pytest.mark.parametrize("is_solved", [True, False])
def test_only_an_examples_solution_earns_a_reward(example, is_solved, tmp_path):
    """With no container: its folders are moved under a scratch one."""
    for task in example:
        root = tmp_path / task.name
        moved = partial(re.sub, r"""(?<=[ ="])(?=/(app|logs|solution|task|tests)\b)""", str(root))
        for path in real_copy(task, root / "task").rglob("*.sh"):
            path.write_text(moved(path.read_text()))
        write(root / "app", contents(task / "environment/app")).mkdir(exist_ok=True)
        script, rewards = trial(task, is_solved)
        environment = offline_environment(sys.executable, tmp_path / "programs")
        assert check_output(["bash", "-c", moved(script)], env=environment, text=True) == rewards


@needs_engine
def test_an_example_builds_and_runs_with_no_network(example):
    task = example[0]
    build = ["docker", "build", "--quiet", "--network=none", task / "environment"]
    image = check_output(build, text=True).strip()
    archive = check_output(["tar", "-c", "-C", task, "."])
    for is_solved in (True, False):
        script, rewards = trial(task, is_solved)
        shell = ["bash", "-c", f"mkdir /task && tar -x -C /task\n{script}"]
        command = ["docker", "run", "--rm", "-i", "--network=none", image, *shell]
        assert check_output(command, input=archive).decode() == rewards


@pytest.mark.parametrize("name", TEMPLATES)
def test_bazel_builds_what_a_render_gives(name, tmp_path):
    source = real_copy(DOCS / "examples" / name, tmp_path / "source")
    taskmint.render(source / "template", tmp_path / "out")
    assert contents(DOCS / name) == contents(tmp_path / "out")
    assert not (DOCS / name / ".fs-install").exists()


@pytest.mark.parametrize("name", ["from_attributes", "from_script"])
def test_bazel_passes_on_each_attribute(name):
    built = contents(DOCS / name)
    assert built["menu-1/instruction.md"].decode().startswith("What does a café cost? See")
    assert built["menu-1/environment/menu.txt"].decode() == "café: 3\n"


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
        ({"task.toml": '[[steps]]\nname = "s"', "steps/s/instruction.md": "x"}, True),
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
