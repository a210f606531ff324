"""What a render does to a folder that already has things in it."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest

import taskmint
from support import MANIFEST, NAMED, contents, json_lines, signatures, template, write


@pytest.fixture
def folder(tmp_path):
    return template(tmp_path / "template", {"tests/test.sh": "true\n"})


@pytest.fixture
def out(folder, tmp_path):
    taskmint.render(folder, tmp_path / "out")
    return tmp_path / "out"


def test_only_changes_are_written(folder, out):
    before = signatures(out)
    assert taskmint.render(folder, out).unchanged == ("a", "b")
    assert signatures(out) == before
    rows = [{"task_id": "a", "q": "1"}, {"task_id": "c", "q": "3"}]
    report = taskmint.render(folder, out, rows=rows)
    assert (report.created, report.unchanged, report.removed) == (("c",), ("a",), ("b",))
    (folder / "tests/test.sh").write_text("false\n")
    assert taskmint.render(folder, out, rows=rows).updated == ("a", "c")
    assert signatures(out)["a/instruction.md"] == before["a/instruction.md"]
    assert (out / "a/tests/test.sh").read_text() == "false\n"
    assert (out / "a/tests/test.sh").stat().st_nlink == 1


def test_what_is_not_part_of_the_dataset_is_left_alone_even_with_force(folder, out):
    foreign = [".git/HEAD", "notes/a.md", "README.md", "manifest.toml", ".x.tmp/task.toml"]
    write(out, dict.fromkeys(foreign, "mine"))
    taskmint.render(folder, out, rows=[{"task_id": "z", "q": 0}], force=True)
    assert [contents(out)[name] for name in foreign] == [b"mine"] * len(foreign)


def test_edits_and_strays_are_conflicts_until_forced(folder, out):
    clean = contents(out)
    strays = {"a/instruction.md": "x", "stray/task.toml": "", ".hid/task.toml": "", "metric.py": ""}
    write(out, strays | {"b/tests/__pycache__/x.pyc": ""})
    before = signatures(out)
    with pytest.raises(taskmint.ConflictError) as caught:
        taskmint.render(folder, out)
    assert {c.name for c in caught.value.conflicts} == {"a", "stray", ".hid", "metric.py"}
    assert signatures(out) == before
    taskmint.render(folder, out, force=True)
    assert contents(out) == clean | {"b/tests/__pycache__/x.pyc": b""}


def test_an_output_without_a_record_is_adopted(folder, out):
    shutil.rmtree(out / ".fs-install")
    before = signatures(out)
    assert taskmint.render(folder, out).unchanged == ("a", "b")
    assert signatures(out) == before
    assert taskmint.render(folder, out, rows=[{"task_id": "a", "q": 9}]).removed == ("b",)


def test_a_bad_row_late_in_a_large_render_changes_nothing(folder, out):
    rows = [{"task_id": f"t{n}", "q": n} for n in range(1500)] + [{"task_id": "bad"}]
    before = signatures(out), sorted(os.listdir(out / ".fs-install"))
    for target in (out, out.parent / "fresh"):
        with pytest.raises(taskmint.ParameterizedError):
            taskmint.render(folder, target, rows=rows, jobs=2)
    assert (signatures(out), sorted(os.listdir(out / ".fs-install"))) == before
    assert not (out.parent / "fresh").exists()


@pytest.mark.parametrize(
    "output", ["template", ".", "template/out", "link", "link/new/deep", "template/task.toml"]
)
def test_outputs_that_overlap_the_template(folder, tmp_path, output):
    (tmp_path / "link").symlink_to("template")
    before = signatures(tmp_path)
    with pytest.raises(taskmint.ParameterizedError, match="the output"):
        taskmint.render(folder, tmp_path / output, force=True)
    assert signatures(tmp_path) == before


def test_git_ignores_the_record(out):
    assert (out / ".fs-install/.gitignore").read_text() == "*\n"


def listed(out):
    return {
        t["name"]: t["digest"] for t in tomllib.loads((out / "dataset.toml").read_text())["tasks"]
    }


@pytest.mark.parametrize("choice", [{"limit": 1}, {"only": ["a"]}, {"only": "a"}])
def test_tasks_that_are_not_chosen_stay_and_are_listed_as_they_are(folder, out, choice):
    write(folder, {"dataset.toml": MANIFEST})
    taskmint.render(folder, out)
    before = listed(out)
    write(folder, {"task.toml": NAMED.replace("org/", "new/")})
    report = taskmint.render(folder, out, **choice)
    assert (report.updated, report.kept, report.removed) == (("a",), ("b",), ())
    assert list(listed(out)) == ["new/a", "org/b"]
    assert listed(out)["org/b"] == before["org/b"]
    assert taskmint.render(folder, out).updated == ("b",)


def test_a_rewritten_manifest_is_replaced_and_saved(folder, out):
    write(folder, {"dataset.toml": MANIFEST, "metric.py": "pass\n"})
    assert set(taskmint.render(folder, out).dataset_files) == {"dataset.toml", "metric.py"}
    ours = (out / "dataset.toml").read_text()
    assert tomllib.loads(ours)["files"][0]["path"] == "metric.py"
    assert not (out / "a/metric.py").exists()
    (out / "dataset.toml").write_text("# synced")
    (saved,) = taskmint.render(folder, out).saved
    assert (saved.read_text(), (out / "dataset.toml").read_text()) == ("# synced", ours)


def test_the_bytes_do_not_depend_on_locale_hash_seed_or_workers(tmp_path):
    """The script has no `__main__` guard and passes a lambda, and is large enough for workers."""
    rows = [{"task_id": f"é{n}", "q": {"z": "ü", "a": n}} for n in range(900)]
    files = {"task.toml": "", "tests/{{ task_id }}.template.txt": "{{ q | json }}"}
    template(tmp_path / "template", files | {"tasks.jsonl": json_lines(rows)})
    (tmp_path / "script.py").write_text(
        "import sys, taskmint\nprint('ran')\n"
        "taskmint.render('template', sys.argv[1], jobs=int(sys.argv[1]), fields={'f': lambda r: 1})"
    )
    plain_c = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TZ": "Asia/Tokyo"}
    for jobs, settings in [("1", {}), ("3", plain_c)]:
        environment = os.environ | settings | {"PYTHONHASHSEED": jobs}
        command = [sys.executable, "script.py", jobs]
        assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"ran\n"
    assert contents(tmp_path / "1") == contents(tmp_path / "3")
    assert (tmp_path / "3/é7/tests/é7.txt").read_text("utf-8") == '{"z": "ü", "a": 7}'


@pytest.mark.parametrize("choice", [{"limit": 1}, {"only": "a"}])
def test_a_subset_still_finds_strays_but_not_among_the_rows(folder, out, choice):
    shutil.rmtree(out / ".fs-install")
    shutil.copytree(out / "b", out / "stray")
    with pytest.raises(taskmint.ConflictError) as caught:
        taskmint.render(folder, out, **choice)
    assert [conflict.name for conflict in caught.value.conflicts] == ["stray"]
    report = taskmint.render(folder, out, force=True, **choice)
    assert (report.removed, report.kept) == (("stray",), ("b",))


def test_a_kept_task_never_drops_out_of_the_manifest_unseen(folder, out):
    write(folder, {"dataset.toml": MANIFEST})
    write(out, {"b/task.toml": "not toml ["})
    with pytest.raises(taskmint.ParameterizedError, match="--only b --force"):
        taskmint.render(folder, out, only="a")


def test_a_task_toml_that_vanishes_during_the_read_removes_nothing(folder, out, monkeypatch):
    listdir = os.listdir

    def vanishing(path):
        if str(path).startswith(str(folder)):
            (folder / "task.toml").unlink(missing_ok=True)
        return listdir(path)

    monkeypatch.setattr(os, "listdir", vanishing)
    with pytest.raises(taskmint.ParameterizedError, match="went missing"):
        taskmint.render(folder, out)
    assert (out / "a/task.toml").exists()


def test_an_attachment_that_is_missing_for_a_moment_removes_nothing(tmp_path, monkeypatch):
    folder = template(tmp_path / "t", {"got.template": "{{ q | file }}"})
    store, stat = write(tmp_path / "store", {"1": "", "2": ""}), os.stat
    misses = [store / "gone"] * 2
    monkeypatch.setattr(
        os, "stat", lambda p, **k: stat(misses.pop() if misses and p == f"{store}/1" else p, **k)
    )
    monkeypatch.setattr(os, "lstat", lambda p, **k: os.stat(p, follow_symlinks=False, **k))
    with pytest.raises(taskmint.ParameterizedError, match="'1' can't be read"):
        taskmint.render(folder, tmp_path / "out", files=store)


def test_the_rows_can_not_be_attached(tmp_path):
    folder = template(tmp_path / "t", {"got.template": "{{ q | file }}"})
    data = write(tmp_path / "data", {"rows.jsonl": '{"task_id": "a", "q": "rows.jsonl"}'})
    with pytest.raises(taskmint.ParameterizedError, match="every row's answer"):
        taskmint.render(folder, tmp_path / "out", rows=data / "rows.jsonl", files=data)


@pytest.mark.parametrize("added", ["", "# Mine\n"])
def test_an_output_as_gym_leaves_it_is_adopted_if_it_is_untouched(tmp_path, added):
    files = {"dataset.toml": MANIFEST, "missing_reward.py": "pass\n"}
    folder, out = template(tmp_path / "t", files), tmp_path / "out"
    taskmint.render(folder, out)
    rendered = contents(out)
    assert [path for path in rendered if "missing_reward" in path] == ["missing_reward.py"]
    shutil.rmtree(out / ".fs-install")
    write(out, {"dataset.toml": MANIFEST + added})
    if added:
        with pytest.raises(taskmint.ConflictError, match=r"dataset\.toml: is in the way"):
            taskmint.render(folder, out)
    else:
        report = taskmint.render(folder, out)
        assert (report.unchanged, report.saved, contents(out)) == (("a", "b"), (), rendered)
