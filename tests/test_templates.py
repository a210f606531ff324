"""What each kind of file in a template becomes."""

import os
import tomllib

import pytest

import taskmint
from support import MANIFEST, NAMED, contents, template, write


@pytest.fixture
def render(tmp_path):
    """Renders one row as the task `a`, and gives its files."""

    def go(files, fields=None, /, **options):
        rows = [{"task_id": "a", "q": "x"} | (fields or {})]
        taskmint.render(template(tmp_path / "t", files, rows), tmp_path / "out", **options)
        return contents(tmp_path / "out/a")

    return go


def refusal(render, *arguments, **options):
    with pytest.raises(taskmint.ParameterizedError) as caught:
        render(*arguments, **options)
    return str(caught.value)


def test_line_ends_are_kept_and_a_byte_order_mark_is_not(render):
    files = {"a.template.md": "\ufeff{{ q }}\r\n", "task.toml": NAMED.replace("\n", "\r\n")}
    task = render(files, {"q": "1\r\n2\u20283"})
    assert task["a.md"] == "1\r\n2\u20283\r\n".encode()
    assert task["task.toml"] == b'[task]\r\nname = "org/a"\r\n'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_task_toml_as_windows_saves_it(render, encoding):
    assert render({"task.toml": NAMED.encode(encoding)})["task.toml"] == b'[task]\nname = "org/a"\n'


@pytest.mark.parametrize("name", ["tests/test.sh", "environment/run.template"])
def test_a_script_that_could_not_run(render, name):
    assert f"{name}:1: this script's #! line" in refusal(render, {name: "#!/bin/bash\r\ntrue\r\n"})


def test_links_and_special_files_are_refused_together(render, tmp_path):
    (tmp_path / "t").mkdir()
    (tmp_path / "t/link").symlink_to("task.toml")
    os.mkfifo(tmp_path / "t/pipe")
    message = refusal(render, {"bad.template.md": "{{ q |"})
    assert all(
        said in message for said in ("t/link: this is a sym", "t/pipe:", "bad.template.md:1:1")
    )


def test_rows_and_dataset_files_may_be_links_and_no_task_gets_the_rows(tmp_path):
    folder = template(tmp_path / "t", {"data/more.csv": "task_id,q\nc,3\n", "data/keep": ""})
    (folder / "tasks.jsonl").rename(folder / "data/rows.jsonl")
    (folder / "tasks.jsonl").symlink_to("data/rows.jsonl")
    (folder / "verifier.py").symlink_to(write(tmp_path, {"real.py": "pass"}) / "real.py")
    taskmint.render(
        folder, tmp_path / "out", rows=[folder / "tasks.jsonl", folder / "data/more.csv"]
    )
    assert os.listdir(tmp_path / "out/c/data") == ["keep"]
    assert not (tmp_path / "out/verifier.py").is_symlink()


def test_a_read_only_template_renders_twice(tmp_path):
    folder = template(tmp_path / "t", {"tests/x": "x"})
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    taskmint.render(folder, tmp_path / "out")
    assert taskmint.render(folder, tmp_path / "out", rows=[{"task_id": "a", "q": 5}]).updated == (
        "a",
    )
    assert (tmp_path / "out/a/tests/x").stat().st_mode & 0o777 == 0o444


def test_folders_deeper_than_the_limit(render):
    assert render({"d/" * 64 + "x": ""})
    assert "limit of 64" in refusal(render, {"d/" * 65 + "x": ""})


@pytest.mark.parametrize("name", ['"org/x"', '"org/{{ task_id }}"', "{{ name | json }}"])
def test_a_marked_task_toml(render, name):
    text = f'[task]\nname = {name}\ndescription = "{{{{ q }}}}"\nkeywords = {{{{ tags }}}}\n'
    text += "[agent]\ntimeout_sec = {{ seconds }}\n"
    fields = {"q": 'name = "org/x"\n\0', "tags": ["😀"], "seconds": "30", "name": "org/a"}
    task = render({"task.toml": None, "task.template.toml": text}, fields)
    assert tomllib.loads(task["task.toml"].decode()) == {
        "task": {"name": "org/a", "description": fields["q"], "keywords": ["😀"]},
        "agent": {"timeout_sec": 30},
    }


@pytest.mark.parametrize(
    ("line", "q"),
    [('"{{ q }}" = 1', "name"), ("a = {{ q | raw }}", "two words"), ("a = {{ q }}.0", 1.5)],
)
def test_a_marked_task_toml_must_parse_for_every_row(render, line, q):
    message = refusal(render, {"task.toml": None, "task.template.toml": NAMED + line}, {"q": q})
    assert "task.template.toml:3: once rendered" in message
    assert "tasks.jsonl:1, task a" in message


@pytest.mark.parametrize("line", ['description = "{{ q }}"', "timeout = {{ q }}"])
def test_a_placeholder_in_plain_task_toml(render, line):
    assert "Rename the file to task.template.toml" in refusal(render, {"task.toml": NAMED + line})


def test_braces_that_name_no_field_stay_in_plain_task_toml(render):
    assert b"{{ other }}" in render({"task.toml": NAMED + 'd = "{{ other }}"'})["task.toml"]


def test_placeholders_in_a_name_also_choose_the_language(render):
    task = render({"src/{{ m }}.template": 'x = "{{ q }}"'}, {"m": "lib.py", "q": '"'})
    assert task["src/lib.py"] == b'x = "\\""'


@pytest.mark.parametrize(
    "value", ["a/b", "..", "", "a\nb", "x" * 256, "task.toml", "task_data.json"]
)
def test_unsafe_or_taken_names(render, value):
    assert "{{ m }}.template" in refusal(render, {"{{ m }}.template": ""}, {"m": value})


def test_a_placeholder_in_an_unmarked_name(render):
    assert "would be shipped" in refusal(render, {"{{ q }}/x": ""})


@pytest.fixture
def attach(render, tmp_path):
    store = write(tmp_path / "t/store", {"one.png": b"\x89", "repo/a/b": "b", "repo/x.pyc": ""})
    (store / "one.png").chmod(0o755)
    (store / "inside").symlink_to("one.png")
    (store / "outside").symlink_to(write(tmp_path, {"secret": ""}) / "secret")
    for name, target in {"leaky": "../../task.toml", "loop": "."}.items():
        (store / name).mkdir()
        (store / name / "link").symlink_to(target)
    return lambda value: render({"got.template": "{{ f | file }}\n"}, {"f": value}, files=store)


def test_attachments(attach, tmp_path):
    usual = {"task.toml", "task_data.json", "instruction.md"}
    assert attach("inside")["got"] == b"\x89"
    assert os.access(tmp_path / "out/a/got", os.X_OK)
    assert set(attach("repo")) == usual | {"got/a/b"}
    assert set(attach(None)) == set(attach("")) == usual


@pytest.mark.parametrize(
    "value",
    [
        ".",
        "repo/..",
        "../task.toml",
        "outside",
        os.path.abspath(__file__),
        "leaky",
        "loop",
        "no",
        "\0",
        [1],
    ],
)
def test_attachments_that_are_not_inside_the_folder(attach, value):
    assert "tasks.jsonl:1, task a" in refusal(attach, value)


def test_misuses_of_the_file_filter(render):
    assert "--files DIR" in refusal(render, {"x.template": "{{ q | file }}"})
    assert "holds nothing else" in refusal(render, {"x.template": "see {{ q | file }}"})


@pytest.mark.parametrize("bad_row", [0, 1, 2])
def test_a_bad_ignore_rule_and_a_bad_row_do_not_hide_each_other(tmp_path, bad_row):
    rows = [{"task_id": f"t{n}"} | ({} if n == bad_row else {"q": 1}) for n in range(3)]
    folder = template(tmp_path / "t", {"dataset.toml": MANIFEST, ".gitignore": "build\\\n"}, rows)
    with pytest.raises(taskmint.ParameterizedError) as caught:
        taskmint.render(folder, tmp_path / "out")
    counts = {os.path.basename(problem.file): problem.count for problem in caught.value.problems}
    assert counts == {".gitignore": 2, "instruction.template.md": 1}


def test_ignore_rules_of_unnamed_tasks_are_no_problem_beside_a_bad_row(tmp_path):
    files = {"task.toml": "", "dataset.toml": MANIFEST, ".gitignore": "!"}
    folder = template(tmp_path / "t", files, [{"task_id": "a"}, {"task_id": "b", "q": 1}])
    with pytest.raises(taskmint.ParameterizedError) as caught:
        taskmint.render(folder, tmp_path / "out")
    assert [problem.task_id for problem in caught.value.problems] == ["a"]


def test_every_cause_is_reported_once_with_its_count(tmp_path):
    rows = [{"task_id": f"t{n}", "q": "two words"} for n in range(1000)] + [{"task_id": "a/b"}]
    folder = template(tmp_path / "t", {"run.template.sh": "true\necho {{ q }} {{ qq }}\n"}, rows)
    with pytest.raises(taskmint.ParameterizedError) as caught:
        taskmint.render(folder, tmp_path / "out")
    assert [problem.count for problem in caught.value.problems] == [1000, 1000, 1]
    assert str(caught.value.problems[0]).replace(f"{folder}/", "") == (
        "run.template.sh:2:6: {{ q }} stands outside quotes in shell: a value must be one word of "
        "letters, digits and _ . / : @ + = -. The value 'two words' holds ' '.\n"
        "    echo {{ q }} {{ qq }}\n"
        "         ^^^^^^^\n"
        "  row: tasks.jsonl:1, task t0\n"
        "  also: tasks.jsonl:2, tasks.jsonl:3, tasks.jsonl:4, ... (1,000 rows in all)\n"
        "  fix: Put it in quotes (or add | shell):\n"
        '    echo "{{ q }}" {{ qq }}'
    )
