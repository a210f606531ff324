"""Files that come from a row, and names that the template makes itself."""

import json
from pathlib import Path

import pytest

import taskmint
from support import MANIFEST, contents, modes, template, umask, write


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dataset(files, value, /, **options):
    rows = [{"task_id": "a", "q": 1, "x": value}]
    return taskmint.Dataset(template("t", files), rows=rows, **options)


def refusal(*arguments, **options):
    with pytest.raises(taskmint.ParameterizedError) as caught:
        dataset(*arguments, **options).render("out")
    assert not Path("out").exists()
    return str(caught.value)


@pytest.mark.parametrize(
    ("value", "files"),
    [
        (b"\0data", None),
        (bytearray(b"\0data"), None),
        ({"bytes": b"\0data", "path": "ignored.png"}, None),
        ({"bytes": None, "path": "é"}, "store"),
        (Path("store/é"), None),
        (Path("é"), "store"),
    ],
)
def test_what_the_file_filter_takes(value, files):
    write("store", {"é": b"\0data"})
    dataset({"got.template": "{{ x | file }}\n"}, value, files=files).render("out")
    assert contents("out")["a/got"] == b"\0data"


def test_a_file_that_a_path_names_is_read_again_by_each_render():
    for text in ("old", "old", "new"):
        write("store", {"d/f": text})
        dataset({"got.template": "{{ x | file }}"}, Path("store").absolute()).render("out")
    assert contents("out")["a/got/d/f"] == b"new"


def test_a_link_out_of_a_folder_that_a_path_names_is_refused():
    write(".", {"store/a": "", "private": ""})
    Path("store/link").symlink_to("../private")
    assert "does not lead to something inside" in refusal(
        {"g.template": "{{ x | file }}"}, Path("store")
    )


def test_a_string_never_names_a_file_outside_the_folder_of_files():
    write(".", {"private": ""})
    assert "no folder of files" in refusal(
        {"g.template": "{{ x | file }}"}, str(Path("private").absolute())
    )


def test_a_folder_of_files_merges_with_the_templates():
    write(".", {"on-disk": "path"})
    value = {
        "cases/1.in": "é$\r\n",
        "./run": "#!/bin/sh",
        "b": b"\xff",
        "p": Path("on-disk"),
        "no": None,
    }
    with umask(0o027):
        dataset({"tests.template": "{{ x | files }}", "tests/cases/own": ""}, value).render("out")
    assert contents("out/a/tests") == {
        "b": b"\xff",
        "cases/1.in": "é$\r\n".encode(),
        "cases/own": b"",
        "p": b"path",
        "run": b"#!/bin/sh",
    }
    assert [modes("out/a/tests")[name] for name in ("run", "b", "cases")] == [0o750, 0o640, 0o750]


@pytest.mark.parametrize(
    ("value", "says"),
    [
        *(
            ({path: ""}, "not the path of a file inside")
            for path in ("../x", "/x", "", "a/", "a\\b", "x" * 256)
        ),
        ({"own": ""}, "would both be tests/own"),
        ({"own/x": ""}, "would both be tests/own"),
        ({"a": "", "./a": ""}, "would both be tests/a"),
        ({"a/b": "", "a": ""}, "would both be tests/a"),
        ({"OWN": ""}, "differ only in letter case"),
        ({"d/a": "", "D/b": ""}, "differ only in letter case"),
        ({"d/" * 70 + "a": ""}, "limit of 64"),
        ({"a": 1}, "which is not text"),
        (["a"], "does not map paths"),
    ],
)
def test_a_path_that_collides_or_leads_outside_is_refused(value, says):
    message = refusal({"tests.template": "{{ x | files }}", "tests/own": ""}, value)
    assert (says in message, "row: <rows>:1, task a" in message) == (True, True)


def test_two_names_of_the_template_that_differ_only_in_case_are_refused():
    assert "differ only in letter case" in refusal({"Notes": "", "notes.template": ""}, 1)


@pytest.mark.parametrize("value", [b"x", Path("x")])
def test_bytes_and_paths_are_null_in_the_data_and_no_text(value):
    shown = dataset({"all.template.json": "{{ task_data }}"}, {"in": [value]}).show("a")
    assert (
        json.loads(shown["task_data.json"])
        == json.loads(shown["all.json"])
        == {"q": 1, "x": {"in": [None]}}
    )
    for name, text in {
        "a.template.md": "{{ x }}",
        "a.template.py": "f({{ x }})",
        "a.template.yaml": "a: {{ x | json }}",
        "{{ x }}.template": "",
    }.items():
        assert "which is not text" in refusal({name: text}, value)
        Path("t", name).unlink()


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ('"org/pack__{{ task_id | slug }}"', "org/pack__a-b"),
        ("'{{ x }}'", "own/name"),
        ("{{ x | json }}", "own/name"),
    ],
)
def test_a_name_with_a_placeholder_after_the_slash_is_kept(name, written):
    files = {
        "task.toml": None,
        "task.template.toml": f"[task]\nname = {name}",
        "dataset.toml": MANIFEST,
    }
    taskmint.render(template("t", files), "out", rows=[{"task_id": "a b", "q": 1, "x": "own/name"}])
    assert written.encode() in contents("out")["a b/task.toml"]
    assert written.encode() in contents("out")["dataset.toml"]


@pytest.mark.parametrize("manifest", [None, MANIFEST])
def test_a_kept_name_must_be_a_harbor_name_and_unique_among_skipped_tasks_too(manifest):
    files = {
        "task.toml": None,
        "task.template.toml": 'task.name = "org/{{ q }}"',
        "dataset.toml": manifest,
    }
    for _ in range(2):
        taskmint.render(template("t", files), "out")
    for second, says in {"1": "is also that of <rows>:1", "a b": "is not a Harbor name"}.items():
        with pytest.raises(taskmint.ParameterizedError, match=says):
            taskmint.render(
                "t", "out", rows=[{"task_id": "a", "q": "1"}, {"task_id": "b", "q": second}]
            )
    with pytest.raises(taskmint.ParameterizedError, match="another has its name"):
        taskmint.render("t", "out", rows=[{"task_id": "c", "q": "1"}], only="c")
