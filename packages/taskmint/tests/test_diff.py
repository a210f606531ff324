"""The diff of a render, applied by the real `patch` and `git apply`."""

import difflib
import os
import random
import shutil
import subprocess

import pytest

import taskmint

NAMES = ["plain", "two words", "ends ", 'a"quote', "back\\slash", "a\ttab", "a\nbreak", "café"]
AWKWARD = ["\n", "x\r\n", "a\rb\n", "--- a/x\n", "+++ b/x\n", "@@ -1 +1 @@\n", "\\ No\n", "\f é\n"]


def diff_between(folder, old, new):
    """Leaves the `old` files rendered, under out/a/tests."""
    template = folder / "template"
    for files in (old, new):
        shutil.rmtree(template, ignore_errors=True)
        (template / "tests").mkdir(parents=True)
        (template / "task.toml").touch()
        for name, content in files.items():
            data = content if isinstance(content, bytes) else "".join(content).encode()
            (template / "tests" / name).write_bytes(data)
        is_dry = files is new
        rows = [{"task_id": "a"}]
        report = taskmint.render(template, folder / "out", rows=rows, dry_run=is_dry, diff=is_dry)
    return report.diff


def random_versions(rng):
    kinds = rng.choice([1, 2, 5, 50, 10**6])

    def lines(count):
        return [
            rng.choice(AWKWARD) if rng.random() < 0.02 else f"{rng.randrange(kinds)}\n"
            for _ in range(count)
        ]

    old = lines(rng.choice([0, 1, 5, 60, 70, 300, 1500]))
    new = list(old)
    for _ in range(rng.choice([1, 3, 40, 400])):
        start = rng.randint(0, len(new))
        end = start + rng.choice([0, 1, 1, 1, 2, 8, 100])
        taken, new[start:end] = new[start:end], lines(rng.choice([0, 1, 1, 1, 2, 8, 100]))
        if rng.random() < 0.2:
            place = rng.randint(0, len(new))
            new[place:place] = taken
    return [[*version, *rng.choice([[], [], ["no end"]])] for version in (old, new)]


@pytest.mark.parametrize("command", [["patch", "-p1", "--fuzz=0", "--binary"], ["git", "apply"]])
@pytest.mark.parametrize("seed", range(4))
def test_applying_the_diff_turns_old_into_new(tmp_path, command, seed):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    rng = random.Random(seed)
    old, new = {"gone": ["x\n"], "now gone": ["x"]}, {"added": ["y"], "just added": ["y\n"]}
    for name in [*NAMES, *map(str, range(40))]:
        old[name], new[name] = random_versions(rng)
    diff = diff_between(tmp_path, old, new)
    done = subprocess.run(
        command,
        input=diff.encode(),
        cwd=tmp_path / "out",
        env=os.environ | {"GIT_CEILING_DIRECTORIES": str(tmp_path)},
        capture_output=True,
    )
    assert done.returncode == 0, done
    assert b"offset" not in done.stdout
    found = {path.name: path.read_bytes() for path in (tmp_path / "out/a/tests").iterdir()}
    assert found == {name: "".join(lines).encode() for name, lines in new.items()}


@pytest.mark.parametrize("length", [3, 50, 2000])
def test_ordinary_edits_read_as_difflib_shows_them(tmp_path, length):
    rng, old, new, expected = random.Random(length), {}, {}, []
    for name in map(str, range(10, 40)):
        old[name] = [f"line {n}\n" for n in range(length)]
        new[name] = list(old[name])
        for edit in range(rng.randint(1, 12)):
            start = rng.randint(0, len(new[name]))
            added = [f"new {edit} {n}\n" for n in range(rng.choice([0, 1, 2, 90]))]
            new[name][start : start + rng.choice([0, 1, 3])] = added
        names = (f"{side}/a/tests/{name}" for side in "ab")
        expected += difflib.unified_diff(old[name], new[name], *names)
    assert diff_between(tmp_path, old, new) == "".join(expected)


@pytest.mark.parametrize(("kinds", "step"), [(1, 500), (2, 500), (7, 50), (10**9, 2)])
def test_a_long_file_shows_only_the_lines_that_change(tmp_path, kinds, step):
    rng = random.Random(kinds)
    old = [f"{rng.randrange(kinds)}\n" for _ in range(20_000)]
    new = [line if n % step else "edited\n" for n, line in enumerate(old)]
    marks = [line[0] for line in diff_between(tmp_path, {"f": old}, {"f": new}).splitlines()[2:]]
    assert marks.count("-") == marks.count("+") == len(old) // step


@pytest.mark.parametrize("data", [b"a\0b\n", b"caf\xe9\n", b"x\n" * (3 << 20)], ids=len)
def test_what_is_not_short_text_is_only_named(tmp_path, data):
    diff = diff_between(tmp_path, {"f": data, "g": b"a\n"}, {"f": b"a\n", "g": data})
    assert diff == "".join(f"Files a/a/tests/{n} and b/a/tests/{n} differ\n" for n in "fg")
