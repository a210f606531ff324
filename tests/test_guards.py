"""What a render refuses to replace or remove, and what it says about the rest."""

import json
import os
import pickle
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import fs_install
import taskmint
from support import COMMAND, MANIFEST, contents, json_lines, run, signatures, template, umask, write


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    template("t")


def rows(count, q=1):
    return [{"task_id": f"t{n}", "q": q} for n in range(count)]


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("place", "links", "given", "named"),
    [
        ("out/a/r.jsonl", {}, "out/a/r.jsonl", "out/a/r.jsonl"),
        ("out/b/deep/r.jsonl", {}, "out/b/deep/r.jsonl", "out/b/deep/r.jsonl"),
        ("out/new", {}, "out/new", "out/new"),
        ("out/metric.py", {}, "out/metric.py", "out/metric.py"),
        ("out/a/r.jsonl", {"link": "out/a/r.jsonl"}, "link", "out/a/r.jsonl"),
        ("out/a/r.jsonl", {"link": "out"}, "link/a/r.jsonl", "out/a/r.jsonl"),
        ("r.jsonl", {"out/a/link": "../../r.jsonl"}, "out/a/link", "out/a/link"),
        ("r.jsonl", {"out/a/up": "../..", "link": "out/a/up/r.jsonl"}, "link", "out/a/up"),
    ],
)
def test_force_spares_the_rows(place, links, given, named, dry_run):
    taskmint.render("t", "out")
    write(".", {place: json_lines([{"task_id": "a", "q": 9}, {"task_id": "new", "q": 9}])})
    for name, target in links.items():
        os.symlink(target, name)
    before = signatures("out")
    with pytest.raises(taskmint.ParameterizedError, match="Move it out of the output") as caught:
        taskmint.render("t", "out", rows=given, force=True, dry_run=dry_run)
    assert caught.value.problems[0].file == os.path.join(os.getcwd(), named)
    assert signatures("out") == before


def test_force_spares_rows_on_standard_input():
    write("out", {"a/r.jsonl": json_lines([{"task_id": "a", "q": 9}])})
    with open("out/a/r.jsonl") as file:
        done = run("render", "t", "out", "--rows", "-", "--force", stdin=file, input=None)
    assert (done.returncode, "out/a/r.jsonl: this is an input" in done.stderr) == (1, True)
    assert os.listdir("out/a") == ["r.jsonl"]


@pytest.mark.parametrize(
    ("files", "value"), [("out/a/data", "x"), ("out", "a/data/x"), (".", "out/a/data")]
)
def test_force_spares_the_attachments(files, value):
    template("t", {"got.template": "{{ q | file }}"}, [{"task_id": "a", "q": value}])
    write("out", {"a/data/x": "precious"})
    with pytest.raises(taskmint.ParameterizedError, match=r"out/a/data.*this is an input"):
        taskmint.render("t", "out", files=files, force=True)
    assert contents("out") == {"a/data/x": b"precious"}


@pytest.mark.parametrize("choice", [{"limit": 1}, {"only": "a"}])
@pytest.mark.parametrize(("files", "prefix"), [("out", ""), (".", "out/")])
def test_force_spares_the_attachments_of_rows_that_are_not_chosen(files, prefix, choice):
    named = {"a": "data/x", "missing": "nowhere", "b": "a/precious"}
    table = [{"task_id": name, "q": prefix + path} for name, path in named.items()]
    template("t", {"got.template": "{{ q | file }}"}, table)
    write("out", {"data/x": "", "a/precious": ""})
    with pytest.raises(taskmint.ParameterizedError, match="out/a/precious: this is an input"):
        taskmint.render("t", "out", files=files, force=True, **choice)
    os.rename("out/a/precious", "out/a/other")
    assert taskmint.render("t", "out", files=files, force=True, **choice).updated == ("a",)


@pytest.mark.parametrize(
    ("links", "files", "value"),
    [
        ({"out/a/link": "../../data/x"}, ".", "out/a/link"),
        ({"out/a/link": "../../data"}, ".", "out/a/link/x"),
        ({"out/a/link": "../../data/x", "data/y": "../out/a/link"}, ".", "data"),
        ({"out/a/link": "../../data/x", "data/y": "../out/a/link"}, "data", "y"),
    ],
)
def test_force_spares_a_link_on_the_way_to_an_attachment(links, files, value):
    template("t", {"got.template": "{{ q | file }}"}, [{"task_id": "a", "q": value}])
    write(".", {"data/x": "", "out/a/other": ""})
    for name, target in links.items():
        os.symlink(target, name)
    with pytest.raises(taskmint.ParameterizedError, match="out/a/link: this is an input"):
        taskmint.render("t", "out", files=files, force=True)
    assert os.path.islink("out/a/link")


@pytest.mark.parametrize(
    ("link", "target", "folder"),
    [("t/metric.py", "../out/a/metric.py", "t"), ("out/a/link", "../../t", "out/a/link")],
)
def test_force_spares_what_the_template_is_read_through(link, target, folder):
    write("out", {"a/metric.py": "precious"})
    os.symlink(target, link)
    with pytest.raises(taskmint.ParameterizedError, match=r"out/a/.*: this is an input"):
        taskmint.render(folder, "out", force=True)
    assert os.path.exists(link)


def test_a_path_that_only_passes_through_a_task_is_fine(monkeypatch):
    taskmint.render("t", "out")
    template("t", rows=[{"task_id": "a", "q": "new"}])
    monkeypatch.chdir("out/a")
    assert taskmint.render("../../t", "..", dry_run=True).updated == ("a",)


@pytest.mark.parametrize(
    ("files", "q"), [("out/data", "x"), ("out", "data/x"), (".", "out/data/x")]
)
def test_inputs_in_an_entry_that_is_left_alone_are_fine(files, q):
    template("t", {"got.template": "{{ q | file }}"})
    for text in ("old", "new"):
        write("out", {"data/x": text, "data/r.jsonl": json_lines([{"task_id": "a", "q": q}])})
        report = taskmint.render("t", "out", rows="out/data/r.jsonl", files=files, force=True)
    assert (report.updated, contents("out")["a/got"]) == (("a",), b"new")


@pytest.mark.parametrize(
    ("installed", "left", "is_refused"),
    [(21, 1, False), (22, 1, True), (42, 21, False), (43, 21, True)],
)
def test_removing_more_than_twenty_and_more_than_half(installed, left, is_refused):
    write("t", {"dataset.toml": MANIFEST})
    taskmint.render("t", "out", rows=rows(installed))
    if is_refused:
        before = signatures("out")
        for dry_run in (True, False):
            with pytest.raises(taskmint.ConflictError, match="--prune") as caught:
                taskmint.render("t", "out", rows=rows(left, q=2), dry_run=dry_run)
        assert len(caught.value.conflicts) == installed - left
        assert ("--prune" in caught.value.reason, "force" in caught.value.reason) == (True, False)
        assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
        assert signatures("out") == before
    report = taskmint.render("t", "out", rows=rows(left), prune=is_refused)
    assert len(report.removed) == installed - left


def test_a_cut_short_pipe_is_one_short_message():
    taskmint.render("t", "out", rows=rows(100))
    done = run("render", "t", "out", "--rows", "-", "--json", input=json_lines(rows(3)))
    assert (done.returncode, done.stderr.count("\n")) == (1, 2)
    (error,) = json.loads(done.stdout)["errors"]
    assert "remove 97 tasks" in error["message"]
    assert "--prune" in error["fix"]
    done = run("render", "t", "out", "--rows", "-", "--prune", input=json_lines(rows(3)))
    assert "97 removed" in done.stderr


@pytest.mark.parametrize(
    "render",
    [
        lambda: taskmint.render("t", "out", force=True),
        lambda: taskmint.render_template_folder("t", "out"),
    ],
)
def test_force_and_gyms_function_prune(render):
    taskmint.render("t", "out", rows=rows(30))
    render()
    assert sorted(os.listdir("out")) == [".fs-install", "a", "b"]


def test_prune_discards_no_edit():
    taskmint.render("t", "out", rows=rows(30))
    write("out", {"t7/notes": "mine"})
    with pytest.raises(taskmint.ConflictError, match="t7/notes"):
        taskmint.render("t", "out", prune=True)


def test_another_tool_removes_no_task():
    taskmint.render("t", "out")
    with pytest.raises(fs_install.ConflictError, match="a: was installed by taskmint"):
        fs_install.install("out", [fs_install.Entry.file("index.html", b"")])


def test_another_tools_files_do_not_count_as_removed_tasks():
    theirs = [fs_install.Entry.file(f"n{n}", b"") for n in range(30)]
    fs_install.install("out", theirs, policy=fs_install.Policy(owner="other"))
    with pytest.raises(taskmint.ConflictError, match="n0: was installed by other"):
        taskmint.render("t", "out")


@pytest.mark.parametrize("folder", ["results~", "x.pyc", ".DS_Store"])
def test_a_folder_is_no_litter(folder):
    taskmint.render("t", "out")
    write("out", {f"a/{folder}/scores": "mine", f"b/{folder}": "", "b/__pycache__/x": ""})
    with pytest.raises(taskmint.ConflictError) as caught:
        taskmint.render("t", "out", rows=rows(1))
    assert [conflict.name for conflict in caught.value.conflicts] == ["a"]


@umask(0o022)
def test_an_output_in_record_format_1_is_owned_updated_and_guarded():
    """The archive has a template `t` and its output `out`, as taskmint 0.1.0 wrote it."""
    shutil.rmtree("t")
    with tarfile.open(Path(__file__).with_name("record_format_1.tar.gz")) as archive:
        for folder in (".", "guarded"):
            archive.extractall(folder, filter="tar")
    new_rows = [{"task_id": name, "q": "new", "a": "new"} for name in ("t1", "t2")]

    write("guarded/out", {"t2/instruction.md": "mine", "t3/notes": "mine"})
    with pytest.raises(taskmint.ConflictError) as caught:
        taskmint.render("t", "guarded/out", rows=new_rows)
    assert [c.edited for c in caught.value.conflicts] == [("t2/instruction.md",), ("t3/notes",)]

    assert not taskmint.render("t", "out", check=True).changed
    report = taskmint.render("t", "out", rows=new_rows)
    assert (report.updated, report.removed) == (("t1", "t2"), ("t3",))
    taskmint.render("t", "fresh", rows=new_rows)
    assert contents("out") == contents("fresh")


def run_after(preparation, *words):
    """The command, in a process that first runs the Python code `preparation`."""
    script = f"{preparation}\nfrom taskmint._cli.main import run\nrun()"
    return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=late).start()",
        "atexit.register(late)",
        "pool.submit(late).add_done_callback(lambda f: f.result())",
    ],
)
def test_a_large_render_works_while_python_shuts_down(start):
    template("t", rows=rows(700))
    script = f"""if True:
        import atexit, concurrent.futures, contextlib, threading, time, taskmint
        pool = concurrent.futures.ThreadPoolExecutor(1)
        def late():
            with contextlib.suppress(RuntimeError):
                while pool.submit(int):  # Until Python refuses new work.
                    time.sleep(0.01)
            print(len(taskmint.render("t", "out").created))
            print(len(taskmint.render("t", "out", limit=99, fields={{"b": 1}}, jobs=1).updated))
        {start}"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("700\n99\n", "")


def test_a_leftover_is_noted_and_blocks_nothing():
    taskmint.render("t", "out")
    template("t", rows=rows(1))
    undeletable = (
        "import os\nfrom functools import partial\n"
        "def refuse(real, path, *rest, **options):\n"
        "    if str(path).endswith('instruction.md'): raise PermissionError(13, 'no', path)\n"
        "    real(path, *rest, **options)\n"
        "os.unlink, os.rename = (partial(refuse, real) for real in (os.unlink, os.rename))"
    )
    done = run_after(undeletable, "render", "t", "out", "--json")
    (leftover,) = json.loads(done.stdout)["leftovers"]
    assert (done.returncode, os.path.exists(leftover)) == (0, True)
    assert f"note: {leftover} could not be deleted" in done.stderr


@pytest.mark.parametrize(
    ("failure", "status"), [("OSError(28, 'Full')", 1), ("KeyboardInterrupt()", 130)]
)
def test_a_failure_tells_where_edits_were_saved_even_if_quiet(failure, status):
    failing = (
        "import fs_install\n"
        "def commit(*_, **__):\n"
        f"    error = {failure}\n"
        "    error.add_note('edited files were saved as there')\n"
        "    raise error\n"
        "fs_install.Transaction.commit = commit"
    )
    done = run_after(failing, "render", "t", "out", "--quiet")
    assert done.returncode == status
    assert done.stderr.endswith("\nnote: edited files were saved as there\n")


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_render_with_workers_needs_no_standard_stream(closed):
    template("t", rows=rows(600))
    command = f"{shlex.join(COMMAND)} render t out --jobs 2 {closed}"
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 0
    assert len(taskmint.render("t", "out", check=True).unchanged) == 600


def test_a_file_in_the_place_of_the_record_goes_only_by_force():
    write("out", {".fs-install": "mine"})
    with pytest.raises(taskmint.ConflictError):
        taskmint.render("t", "out")
    assert Path("out/.fs-install").read_text() == "mine"
    assert taskmint.render("t", "out", force=True).created == ("a", "b")


def test_force_spares_the_rows_that_the_template_links_to_even_if_others_are_given():
    write("out", {"a/r.jsonl": json_lines(rows(1))})
    os.unlink("t/tasks.jsonl")
    os.symlink("../out/a/r.jsonl", "t/tasks.jsonl")
    with pytest.raises(taskmint.ParameterizedError, match="Move it out of the output"):
        taskmint.render("t", "out", rows=[{"task_id": "a", "q": 1}], force=True)


@pytest.mark.parametrize("typo", ["task-01234x", "Task-01234", "tsak-01234"])
def test_a_mistyped_id_gets_its_hint_among_many(tmp_path, typo):
    rows = [{"task_id": f"task-{n:05}", "q": ""} for n in range(3_000)]
    only = [typo, *(f"none-{n}" for n in range(500))]
    with pytest.raises(taskmint.ParameterizedError) as caught:
        taskmint.render(template(tmp_path / "t"), tmp_path / "out", rows=rows, only=only)
    assert len(caught.value.problems) == len(only)
    assert caught.value.problems[0].message.endswith("Did you mean 'task-01234'?")
