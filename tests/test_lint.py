"""`lint`, with and without Harbor."""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec

import pytest
lazy from harbor.cli.lint import DEFAULT_RULES
lazy from harbor.lint import lint_task, models
lazy from harbor.models.task.task import Task

import taskmint
from support import NAMED, run, template, write
from task_render import Problems, Row, Template, snapshot
from task_render._scope import Computed, Position
from taskmint._lint.layout import missing_files
from taskmint._lint.task import RenderedTask
lazy from taskmint._lint.harbor import ask, likeness, search

HAS_HARBOR = find_spec("harbor") is not None
needs_harbor = pytest.mark.skipif(not HAS_HARBOR, reason="needs Harbor")
CONFIG = NAMED + '[verifier]\nenvironment_mode = "separate"\n'
TEST = "#!/bin/bash\necho 1 > /logs/verifier/reward.txt\n"
SOUND = {"task.toml": CONFIG, "environment/Dockerfile": "FROM scratch\n", "tests/test.sh": TEST}
ROWS = [{"task_id": "a", "q": "Why?", "a": "So."}]


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def without_harbor(monkeypatch):
    monkeypatch.setitem(sys.modules, "harbor", None)


@pytest.fixture
def asked(monkeypatch):
    """The folders that Harbor's lint was run on."""
    folders, real = [], ask.lint_task
    monkeypatch.setattr(ask, "lint_task", lambda f, **how: folders.append(f) or real(f, **how))
    return folders


def lint(changes=None, rows=ROWS, **options):
    shutil.rmtree("t", ignore_errors=True)
    return taskmint.Dataset(template("t", SOUND | (changes or {}), rows), **options).lint()


def places(problems):
    return [(problem.file.removeprefix("t/"), problem.line) for problem in problems]


def marked_config(text):
    return {"task.toml": None, "task.template.toml": text}


def test_a_sound_task_has_no_findings():
    assert lint() == taskmint.LintReport((), 1, HAS_HARBOR, ())


@pytest.mark.parametrize(
    ("changes", "errors"),
    [
        ({"instruction.template.md": " \n"}, [("instruction.template.md", 1)]),
        ({"instruction.template.md": None}, [("instruction.md", None)]),
        ({"instruction.template.md": None, "instruction.md": b"\xe9"}, [("instruction.md", None)]),
        ({"environment/Dockerfile": None, "environment/x": ""}, [("environment", None)]),
        ({"tests/test.sh": None}, [("tests/test.sh", None)]),
        ({"tests/test.sh": None, "tests/verifier.py": "pass"}, []),
        ({"tests/test.sh": b"# \xe9\n" + TEST.encode()}, []),
        ({"task.toml": CONFIG + '[[steps]]\nname = "s"'}, [("steps/s/instruction.md", None)]),
        ({".gitignore": "*.log\n*.txt\n", "tests/a.txt": ""}, [(".gitignore", 2)]),
        ({".gitignore": "solution/\n", "steps/s/solution/solve.sh": ""}, [(".gitignore", 1)]),
        ({".gitignore": "*.txt\n!a.txt", "tests/a.txt": "", "environment/b.txt": ""}, []),
        ({".gitignore": "*.txt", "tests/a.txt": "", "tests/.harborignore": "a.txt"}, []),
        ({".gitignore": "*.md\nDockerfile\n"}, [(".gitignore", 1), (".gitignore", 2)]),
        ({"dataset.toml": '[gym]\ndomain = "math"\n'}, []),
    ],
)
def test_the_errors_that_need_no_harbor(changes, errors):
    assert places(lint(changes).problems) == errors


@pytest.mark.parametrize(
    ("shown", "used", "leaks"),
    [
        ("{{ task_data }}", "{{ a }}", True),
        ("{{ task_data | json }}", "{{ task_data.m.a }}", True),
        ("{{ task_data }} {{ m.q }}", "{{ m.a }}", True),
        ("{{ task_data }}", "{{ task_data }}", True),
        ("{{ task_data }} {{ m }}", "{{ m.a }}", False),
        ("{{ task_data }}", "{{ q }} {{ task_id }} {{ row_number }}", False),
        ("{{ task_data.q }}", "{{ a }}", False),
    ],
)
def test_a_field_of_the_tests_that_only_task_data_shows(shown, used, leaks):
    files = {"environment/row.template.txt": f"\n{shown}", "tests/a.template.txt": used}
    report = lint(files, [ROWS[0] | {"m": {"q": 1, "a": 2}}])
    assert places(report.problems) == [("environment/row.template.txt", 2)] * leaks


@pytest.mark.parametrize(
    ("changes", "warns"),
    [
        ({"tests/test.sh": "cmp a b && reward=1"}, True),
        ({"tests/test.sh": "# Write reward.txt here.\ncmp a b"}, True),
        ({"tests/test.sh": "python /tests/a.py", "tests/a.py": "open('reward.json')"}, False),
        ({"tests/test.sh": "grade", "environment/grade": TEST}, False),
    ],
)
def test_a_test_that_writes_no_reward(changes, warns):
    report = lint(changes)
    assert (report.problems, places(report.warnings)) == ((), [("tests/test.sh", None)] * warns)


AWKWARD_TOML = "metadata.a = [\n'''\n]\n''', # [\n]\nmetadata.b = \"[\"\n"


@needs_harbor
@pytest.mark.parametrize(
    ("changes", "errors"),
    [
        (
            {"instruction.template.md": "# Canary guide: {{ q }}\nGo."},
            [("instruction.template.md", 1)],
        ),
        ({"instruction.template.md": "# canary GUID {{ task_id }}\nGo."}, []),
        ({"tests/test.sh": TEST.encode("utf-16")}, [("tests/test.sh", None)]),
        ({"tests/test.sh": TEST.encode("utf-16-le")}, [("tests/test.sh", None)]),
        (
            {"task.toml": CONFIG + 'timeout_sec = "soon"', "tests/test.sh": None},
            [("task.toml", 5), ("tests/test.sh", None)],
        ),
        ({"task.toml": CONFIG + '[environment]\ncpus = 1\nmemory = "lots"'}, [("task.toml", 7)]),
        ({"task.toml": CONFIG + "[metadata]\nharbor = 1"}, [("task.toml", 6)]),
        ({"task.toml": f"{AWKWARD_TOML}typo = 1\n{CONFIG}"}, [("task.toml", 7)]),
    ],
)
def test_errors_that_need_harbor_and_their_lines(changes, errors):
    assert places(lint(changes).problems) == errors


def test_without_harbor_only_the_basic_layout_is_checked(without_harbor):
    report = lint({"task.toml": "typo = 1", "tests/test.sh": None})
    assert (places(report.problems), report.checked_with_harbor) == (
        [("tests/test.sh", None)],
        False,
    )


def test_warnings_are_shown_and_fail_nothing():
    template("t", SOUND | {"tests/test.sh": "true"})
    done = run("lint", "t", "--json")
    (warning,) = json.loads(done.stdout)["warnings"]
    assert (done.returncode, warning["count"], warning["row"]) == (0, 2, "t/tasks.jsonl:1")
    assert "warning: t/tests/test.sh: " in done.stderr
    assert "no errors, 1 warning" in done.stderr
    assert ("only the basic layout" in done.stderr) is not HAS_HARBOR
    write("t", {"instruction.template.md": ""})
    os.mkdir("scratch")
    done = run("lint", "t", "--json", "-q", env=os.environ | {"TMPDIR": os.path.abspath("scratch")})
    result = json.loads(done.stdout)
    assert (done.returncode, len(result["errors"]), len(result["warnings"])) == (1, 1, 1)
    assert ("warning" in done.stderr, os.listdir("scratch")) == (False, [])


@needs_harbor
@pytest.mark.parametrize(
    ("changes", "place", "says"),
    [
        ({"task.toml": CONFIG + "timeout_secs = 5\n"}, ("task.toml", 5), "'timeout_sec'?"),
        ({"task.toml": CONFIG + 'timeout_sec = "soon"'}, ("task.toml", 5), "a valid number"),
        ({"task.toml": 'environment.cpus = "x"\n' + CONFIG}, ("task.toml", 1), "cpus"),
        ({"task.toml": 'environment.memory = "infG"\n' + CONFIG}, ("task.toml", None), "skip"),
        ({"task.toml": CONFIG + "[[steps]]\n"}, ("task.toml", 5), "steps.0.name"),
        (
            marked_config('[metadata]\nq = """{{ q }}"""\n[agent]\nusers = [\n1]\n'),
            ("task.template.toml", 4),
            "agent.users",
        ),
        ({"task.toml": '[metadata.harbor.lint]\nignore = ["x"]'}, ("task.toml", 2), "lint"),
        ({"tests/.harborignore": "*.sh"}, ("tests/test.sh", None), "out of .harborignore"),
        ({"dataset.toml": '[dataset]\nname = "My Quiz"'}, ("dataset.toml", 2), "org/name"),
        ({"dataset.toml": '[dataset]\nname = "a/b"\nx = 1'}, ("dataset.toml", 3), "dataset.x"),
        (
            {"dataset.toml": 'tasks = [{name = "org/a"}, {name = "o/z"}]\ndataset.name = "a/b"'},
            ("dataset.toml", 1),
            "tasks.1.digest",
        ),
        (
            {"task.toml": "metadata.harbor.lint.select = []", "tests/test.sh": None},
            ("t", None),
            "does not contain tests/test.sh",
        ),
    ],
)
def test_harbors_errors_point_at_the_template(changes, place, says):
    (problem,) = lint(changes, [{"task_id": "a", "q": "one\ntwo\nthree"}]).problems
    assert places([problem]) == [place]
    assert says in str(problem)


@needs_harbor
@pytest.mark.parametrize(
    ("instruction", "q", "line"),
    [
        ("{{ q }}\n\nBe brief.", "# Canary releases?", 1),
        ("{{ q }}", "<!-- a canary -->", 1),
        ("<!-- canary GUID 1 -->\n# {{ q }}\nBe brief.", "Is a canary a finch?", 2),
        ("# Canary quiz: {{ q }}\nBe brief.", "Why?", 1),
        ("# canary GUID {{ task_id }}\n\n{{ q }}", "# Canary releases?", None),
        ("Answer this.\n{{ q }}", "# Canary releases?", None),
    ],
)
def test_row_text_that_harbor_strips(instruction, q, line):
    report = lint({"instruction.template.md": instruction}, [{"task_id": "a", "q": q}])
    assert places(report.problems) == [("instruction.template.md", line)] * bool(line)
    assert all("canary" in problem.message for problem in report.problems)


@needs_harbor
def test_warnings_follow_the_authors_choice_of_rules():
    choice = '[metadata.harbor.lint]\nignore = ["shared-verifier"]\n'
    assert places(lint({"task.toml": NAMED}).warnings) == [("task.toml", None)]
    assert lint({"task.toml": NAMED + choice}).warnings == ()
    manifest = f'[dataset]\nname = "a/b"\n{choice}extend-select = ["root-agent"]'
    (warning,) = lint({"task.toml": NAMED, "dataset.toml": manifest}).warnings
    assert "root-agent" in warning.message


@needs_harbor
@pytest.mark.parametrize("file", ["task.toml", "dataset.toml"])
@pytest.mark.parametrize(
    "choice",
    ['select = ["root-agnet"]', 'extend-select = ["a/b"]', 'ignore = ["ALL"]', "ignore = 1"],
)
def test_a_wrong_choice_of_rules_is_an_error(file, choice):
    start = {"task.toml": CONFIG, "dataset.toml": '[dataset]\nname = "a/b"\n'}[file]
    report = lint({file: f"{start}[metadata.harbor.lint]\n{choice}"})
    assert places(report.problems) == [(file, start.count("\n") + 2)]


@needs_harbor
def test_a_datasets_own_rules_may_be_named_and_are_not_run(asked):
    if not hasattr(models, "DatasetLintConfig"):
        pytest.skip("this Harbor has only its own rules")
    own = f"[metadata.harbor.lint]\nrules = [{json.dumps(os.path.abspath('own.py'))}]\n"
    write(".", {"own.py": "open('ran', 'w')"})
    files = {
        "dataset.toml": f'[dataset]\nname = "a/b"\n{own}extend-select = ["my/a", "my/b"]',
        "task.toml": CONFIG + '[metadata.harbor.lint]\nignore = ["my/a"]',
    }
    report = lint(files, [ROWS[0] | {"task_id": name} for name in "abc"])
    assert (report.problems, report.warnings, len(asked)) == ((), (), 1)
    assert not os.path.exists("ran")
    assert places(lint(files | {"task.toml": CONFIG + own}).problems) == [("task.toml", 6)]


def test_a_harbor_that_cannot_be_used_is_not_taken_for_a_missing_one():
    template("t", SOUND)
    write("other", {"harbor/__init__.py": ""})
    path = os.pathsep.join([os.path.abspath("other"), *sys.path])
    done = run("lint", "t", env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 0
    assert "Harbor is installed, but lint can't use it: No module named 'harbor." in done.stderr


@needs_harbor
def test_findings_lead_to_variants_and_to_files_from_rows():
    files = {
        "variants/leaky/environment/Dockerfile": "FROM scratch\nCOPY solution/solve.sh /\n",
        "solution.template": "{{ files | files }}",
    }
    rows = [
        {"task_id": "a", "q": "1", "v": None, "files": {"solve.sh": "true\npip install x"}},
        {"task_id": "b", "q": "1", "v": "leaky", "files": {}},
    ]
    found = lint(files, rows, variants=lambda row: row["v"]).warnings
    assert places(found) == [("solution.template", 1), ("variants/leaky/environment/Dockerfile", 2)]
    assert [problem.task_id for problem in found] == ["a", "b"]
    assert "solution/solve.sh, line 2" in found[0].message


@needs_harbor
def test_harbor_warns_that_it_cannot_run_a_gym_verifier():
    report = lint({"tests/test.sh": None, "tests/verifier.py": "pass"})
    assert places(report.warnings) == [("tests/verifier.py", None)]


COMPOSED = {
    "environment/Dockerfile": None,
    "environment/docker-compose.template.yaml": (
        "services:\n  main:\n    image: x\n    privileged: {{ root }}\n"
    ),
}
COMPOSED_ROWS = [{"task_id": f"r{n}", "q": "1", "root": n == 2} for n in range(4)]


@needs_harbor
def test_a_compose_file_that_cannot_be_checked_hides_nothing_else(monkeypatch):
    monkeypatch.setenv("PATH", "")
    report = lint(COMPOSED | {"tests/test.sh": None}, COMPOSED_ROWS)
    assert places(report.problems) == [("tests/test.sh", None)]
    assert [(problem.count, "Compose plugin" in problem.fix) for problem in report.warnings] == [
        (4, True)
    ]


@needs_harbor
def test_a_compose_file_that_differs_by_row(asked):
    version = ["docker", "compose", "version"]
    if not shutil.which("docker") or subprocess.run(version, capture_output=True).returncode:
        pytest.skip("needs Docker Compose; tools/with-docker brings it")
    (warning,) = lint(COMPOSED, COMPOSED_ROWS).warnings
    assert (warning.task_id, warning.count, len(asked)) == ("r2", 1, 2)


BY_ROW = {
    "task.toml": None,
    "task.template.toml": (
        'artifacts = ["/srv/a", "{{ out }}"]\n'
        '[task]\nname = "org/n-{{ task_id }}"\ndescription = "{{ q }}"\n'
        '[verifier]\nenvironment_mode = "separate"\ntimeout_sec = "{{ seconds }}"\n'
        '[metadata]\nq = """{{ q }}"""\n'
    ),
    "environment/Dockerfile": None,
    "environment/Dockerfile.template": "FROM a:{{ task_id }}\nCOPY {{ copied }} /\n",
    "environment/app.template": "{{ app | files }}",
    "solution/solve.template.sh": "cat <<'EOF'\n{{ q }}\nEOF\npip install {{ package | shell }}\n",
    "tests/test.sh": None,
    "tests/test.template.sh": TEST + "{{ command | raw }}\n",
}


def sound_row(n):
    return {
        "task_id": f"r{n}",
        "q": f"Question {n}" + "\npip install more" * (n % 7),
        "out": f"/app/{n}.txt",
        "seconds": n + 1,
        "copied": f"app/{n}",
        "app": {f"{n}.py": ""},
        "package": f"p=={n}",
        "command": f"git diff {n}",
    }


@needs_harbor
@pytest.mark.parametrize(
    ("bad", "place", "is_error"),
    [
        ({"seconds": "soon"}, ("task.template.toml", 7), True),
        ({"out": "/app/../x"}, ("task.template.toml", 1), True),
        ({"out": "/logs/verifier/x"}, ("task.template.toml", 1), False),
        ({"out": "/srv"}, ("task.template.toml", 1), False),
        ({"q": ""}, ("instruction.template.md", 1), True),
        ({"q": "# canary\nWhy?"}, ("instruction.template.md", 1), True),
        ({"copied": "tests/test.sh"}, ("environment/Dockerfile.template", 2), False),
        ({"app": {"d/.harborignore": ""}}, ("environment/app.template", None), False),
        ({"package": "p"}, ("solution/solve.template.sh", 4), False),
        ({"command": "true\nw'g'et \\\n http://example.com"}, ("tests/test.template.sh", 3), False),
    ],
)
def test_the_one_bad_row_is_found_with_few_questions(bad, place, is_error, asked):
    rows = [sound_row(n) | (bad if n == 150 else {}) for n in range(200)]
    report = lint(BY_ROW, rows)
    (problem,) = report.problems + report.warnings
    assert (places([problem]), bool(report.problems)) == ([place], is_error)
    assert (problem.task_id, problem.row, problem.count) == ("r150", "t/tasks.jsonl:151", 1)
    assert len(asked) <= 2


@needs_harbor
@pytest.mark.parametrize(
    ("name", "value"),
    [("likeness._KNOWN_RULES", set()), ("likeness.rules", object()), ("search.rules", object())],
)
def test_every_task_is_asked_about_if_harbor_has_changed(name, value, asked, monkeypatch):
    monkeypatch.setattr(f"taskmint._lint.harbor.{name}", value)
    search.search.cache_clear()
    likeness._overlaps_logs.cache_clear()
    assert (lint(BY_ROW, map(sound_row, range(5))).problems, len(asked)) == ((), 5)


VERIFIERS = [
    *[""] * 3,
    'verifier.environment_mode = "shared"',
    'verifier.environment_mode = "separate"',
    'verifier.environment.docker_image = "x"',
    'verifier.environment.os = "windows"',
    "verifier.environment.cpus = 1",
]
IGNORED = ["*.sh", "test.*", "*\n!test.sh", "*.txt", "Dockerfile", "d/", "*", "!"]
COMMANDS = ["true", "pip install x", "pip install pytest==8", "curl -O https://example.com/x"]


def random_task(rng):
    """All files of a task. It always has an environment and an instruction that is not empty."""
    steps = rng.choice([[], [], ["a"], ["a", "b"]])
    config = [rng.choice(VERIFIERS), rng.choice([*[""] * 7, 'environment.os = "windows"'])]
    config += [rng.choice([*[""] * 12, 'agent.timeout_sec = "soon"', 'agent.user = "me"'])]
    config += [rng.choice(["", "", 'artifacts = ["/logs"]', 'artifacts = ["/a", "/a/b"]'])]
    config += [f'[[steps]]\nname = "{step}"\n{rng.choice(VERIFIERS)}' for step in steps]
    files = {"task.toml": "\n".join(config), "environment/Dockerfile": "FROM a\nRUN pip install x"}
    for start in ["", *(f"steps/{step}/" for step in steps)]:
        chances = {
            "instruction.md": (0.93, "Do it."),
            "tests/test.sh": (0.7, f"{rng.choice(COMMANDS)}\n{TEST}"),
            "tests/test.bat": (0.2, TEST),
            "tests/Dockerfile": (0.25, f"FROM a\nRUN {rng.choice(COMMANDS)}"),
            "tests/.harborignore": (0.25, rng.choice(IGNORED)),
            "tests/d/a.txt": (0.3, ""),
            "solution/solve.sh": (0.5, rng.choice(COMMANDS)),
        }
        files |= {start + path: text for path, (p, text) in chances.items() if rng.random() < p}
    return files


@needs_harbor
@pytest.mark.parametrize("seed", range(3))
def test_lint_agrees_with_harbor_on_random_layouts(seed, monkeypatch):
    rng = random.Random(seed)
    valid = 0
    for n in range(80):
        files = random_task(rng)
        folder = write(f"t{n}", files)
        dataset = taskmint.Dataset(folder, rows=ROWS)
        report = dataset.lint()
        theirs = lint_task(folder, selected_rules=DEFAULT_RULES)
        # The loader overlooks an unreadable ignore file in a folder that holds nothing else.
        is_readable = not any(finding.path.endswith(".harborignore") for finding in theirs)
        assert (not report.problems) == (Task.is_valid_dir(folder) and is_readable), files
        expected = {f.rule for f in theirs if not f.rule.startswith("invalid")}
        assert {w.message.rpartition("(")[2][:-2] for w in report.warnings} == expected, files
        if not report.problems:
            valid += 1
            with monkeypatch.context() as patch:  # The basic check refuses no valid task.
                patch.setitem(sys.modules, "harbor", None)
                assert not dataset.lint().problems
    assert 20 < valid < 60


@needs_harbor
@pytest.mark.parametrize("seed", range(3))
def test_tasks_of_one_likeness_get_what_harbor_says_of_each(seed, asked):
    rng = random.Random(seed)
    write("t", {"task.template.toml": "{{ config | raw }}"})
    write("t", {f"{top}.template": f"{{{{ {top} | files }}}}" for top in ("tests", "solution")})
    write("t", {"steps.template": "{{ steps | files }}", "instruction.md": "Do it."})
    write("t", {"environment/Dockerfile": "FROM a"})
    source, harbor, files = Template("t", snapshot, Problems()), ask.Harbor(), {}
    for n in range(150):
        # Mostly one file away from the last task, since that is what a likeness could miss.
        fresh = random_task(rng)
        path = rng.choice(sorted({*files, *fresh}))
        files = fresh if n % 15 == 0 else files | {path: fresh.get(path)}
        fields = {"config": files["task.toml"]} | {
            top: {p.partition("/")[2]: text for p, text in files.items() if p.startswith(f"{top}/")}
            for top in ("tests", "solution", "steps")
        }
        task = RenderedTask.of(source, Row(f"r{n}", Position("rows", n, n), Computed(n, fields)))
        folder = write(f"out/{n}", {p: f.read() for p, f in task.files.items() if task.has(p)})
        ours, theirs = harbor.findings(task), lint_task(folder, selected_rules=DEFAULT_RULES)
        expected = Counter(os.path.relpath(f.path, folder.resolve()) for f in theirs)
        if any(f.rule == "invalid-task-config" for f in theirs):  # Harbor stops there; we go on.
            expected += Counter(f.path for f in missing_files(task))
        assert Counter(f.path for f in ours) == expected, files
        assert Task.is_valid_dir(folder) or any(f.is_error for f in ours)
    harbor.close()
    assert len(asked) < 120


def test_an_attached_script_is_judged_as_it_is_now(tmp_path):
    files = {"tests/test.sh": None, "tests/test.template.sh": "{{ script | file }}"}
    found = []
    for script in (TEST.encode("utf-16"), TEST, "echo hi", TEST + "pip install x\n"):
        store = write(tmp_path / "store", {"s": script})
        report = lint(files, [ROWS[0] | {"script": "s"}], files=store)
        found.append((len(report.problems), len(report.warnings)))
    usual = found[1][1]
    assert found[0][0] == 1
    assert found[1:] == [(0, usual), (0, usual + 1), (0, usual + HAS_HARBOR)]
