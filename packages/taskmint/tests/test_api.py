import dataclasses
import enum
import inspect
import pickle

import pytest

import taskmint
from taskmint import ParameterizedError, dataset_field


@pytest.fixture
def template(tmp_path):
    folder = tmp_path / "template"
    folder.mkdir()
    (folder / "task.toml").write_text('[task]\nname = "org/x"\n')
    (folder / "instruction.template.md").write_text("{{ q }}")
    (folder / "tasks.jsonl").write_text('{"task_id": 17, "q": "x"}\n')
    return folder


def test_gyms_constants():
    records = ("manifest.toml", "compose-images.json", "built-images.json")
    assert (taskmint.TASKS_FILE, taskmint.TEMPLATE_MARKER) == ("tasks.jsonl", ".template")
    beside = ("dataset.toml", "task_data.py", "verifier.py", "missing_reward.py")
    assert beside == taskmint.DATASET_FILES
    assert records == taskmint.RECORD_FILES
    assert ("tasks.jsonl", "README.md", *records) == taskmint.SKIPPED_FILES
    assert taskmint.MAX_TASK_ID_BYTES == 255
    locks = [f"{record}.lock" for record in records]
    reserved = {"tasks.jsonl", "metric.py", *taskmint.DATASET_FILES, *records, *locks}
    assert reserved == taskmint.RESERVED_TASK_IDS


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("render_template_folder", "template output"),
        ("read_rows", "template"),
        ("render_text", "text fields where"),
        ("rendered_task_toml", "text task_id where"),
        ("rendered_name", "name"),
        ("task_name_for", "template_name task_id"),
        ("is_harbor_name", "name"),
        ("is_template_folder", "path"),
        ("is_record_file", "name"),
    ],
)
def test_gyms_signatures(name, parameters):
    assert list(inspect.signature(getattr(taskmint, name)).parameters) == parameters.split()


def test_gyms_functions(template):
    (row,) = taskmint.read_rows(template)
    assert row == taskmint.TaskRow("17", {"q": "x"})
    with pytest.raises(dataclasses.FrozenInstanceError):
        row.task_id = "b"
    assert taskmint.is_template_folder(template)
    assert not taskmint.is_template_folder(template.parent)
    assert (
        taskmint.render_text('"{{ a }}" {{ b }}', {"a": "$'", "b": [1]}, where="w") == '"$\'" [1]'
    )
    assert taskmint.rendered_task_toml("task.name = 'o/x'", "a", where="w") == 'task.name = "o/a"'
    names = ["a.template.md", "a.template", ".template.md", "a.templates", "a.md"]
    assert [taskmint.rendered_name(name) for name in names] == ["a.md", "a", None, None, None]


@pytest.mark.parametrize(
    "call",
    [
        lambda: taskmint.render_text("{{ nope }}", {}, where="here"),
        lambda: taskmint.render_text("{{ open", {}, where="here"),
        lambda: taskmint.render_text("{{ a }}", {"a": "\ud835"}, where="here"),
        lambda: taskmint.rendered_task_toml("[task", "a", where="here"),
        lambda: taskmint.rendered_task_toml("task.name = 'o/x'", "a b", where="here"),
        lambda: taskmint.read_rows("here"),
    ],
)
def test_every_failure_is_one_error_that_opens_with_where_and_pickles(call):
    with pytest.raises(ParameterizedError) as caught:
        call()
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith("here")


def test_a_bad_name_is_a_parameterized_error():
    with pytest.raises(ParameterizedError, match="not a Harbor name"):
        taskmint.task_name_for("org/x", "-a")


def test_computed_fields_and_ids(template, tmp_path):
    calls = []

    def final(row):
        calls.append(row["row_number"])
        row["tags"].reverse()
        return row["answer"].split("####")[-1].strip()

    rows = [{"task_id": f"Old/{n}", "answer": f"so #### {n}0", "tags": [1, 2]} for n in (1, 2)]
    report = taskmint.render(
        template,
        tmp_path / "out",
        rows=iter(rows),
        task_id=("g-", dataset_field("row_number"), "-", dataset_field("q")),
        fields={"q": final},
    )
    assert (report.created, calls) == (("g-1-10", "g-2-20"), [1, 2])
    assert (tmp_path / "out/g-1-10/task_data.json").read_text() == (
        '{"answer": "so #### 10", "q": "10", "source_task_id": "Old/1", "tags": [1, 2]}\n'
    )
    assert rows[0] == {"task_id": "Old/1", "answer": "so #### 10", "tags": [1, 2]}


def test_an_exception_in_a_callable_names_the_row_and_field_and_keeps_its_cause(template, tmp_path):
    rows = [{"task_id": f"t{n}", "n": n % 2} for n in range(1, 7)]
    with pytest.raises(ParameterizedError) as caught:
        taskmint.render(
            template, tmp_path / "out", rows=rows, fields={"q": lambda row: 1 / row["n"]}
        )
    (problem,) = caught.value.problems
    assert (problem.location, problem.count) == ("<rows>:2", 3)
    assert "field 'q' fails with ZeroDivisionError" in problem.message
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert not (tmp_path / "out").exists()


def test_a_plain_string_id_is_not_a_pattern_and_the_error_says_what_is(template, tmp_path):
    rows = [{"q": 1}, {"q": 2}]
    with pytest.raises(ParameterizedError, match="parse"):
        taskmint.render(template, tmp_path / "out", rows=rows, task_id="x{{ q }}")
    report = taskmint.render(
        template, tmp_path / "out", rows=rows, task_id=taskmint.parse("x{{ q }}")
    )
    assert report.created == ("x1", "x2")


def test_progress_counts_up_to_the_total(template, tmp_path):
    updates = []
    rows = [{"task_id": f"t{n}", "q": n} for n in range(5)]
    taskmint.render(template, tmp_path / "out", rows=rows, progress=updates.append)
    assert updates[0] == taskmint.Progress("staging", 1, 5)
    assert updates[-1] == taskmint.Progress("swapping", 5, 5)


def test_no_frame_of_the_installer_lies_between_render_and_a_row(template, tmp_path):
    callers = set()

    def rows():
        for n in range(3):
            callers.update(frame.frame.f_globals["__name__"] for frame in inspect.stack(0))
            yield {"task_id": n, "q": n}

    taskmint.render(template, tmp_path / "out", rows=rows())
    assert "taskmint._render" in callers
    assert not [name for name in callers if name.startswith("fs_install")]


def test_integer_ids_and_string_subclasses_as_options(template, tmp_path):
    names = enum.StrEnum("names", ["q"])
    assert taskmint.render(template, tmp_path / "out", only=17, fields={names.q: 1}).created == (
        "17",
    )


def test_a_task_row_is_a_dataclass():
    row = dataclasses.replace(taskmint.TaskRow("a", {"q": 1}), task_id="b")
    assert dataclasses.asdict(row) == {"task_id": "b", "task_data": {"q": 1}}
