import pickle
from pathlib import Path

import pytest

from task_render import ParameterizedError, Problems, Row, Scope, Template, snapshot
from task_render._scope import Computed, Position
from templating import MissingFieldError, parse


@pytest.fixture
def folder(tmp_path):
    files = {"task.toml": "", "copied": "x", "{{ name }}.template": "{{ q }} {{ row_number }}"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return str(tmp_path)


def row(**fields):
    return Row("a", Position("rows.jsonl", 1, 1), Computed("a", fields))


def test_a_field_wins_over_a_built_in_name():
    pattern, built_in = (
        parse("{{ task_id }} {{ row_number }} {{ task_data }}"),
        row().scope.built_in,
    )
    assert pattern(Scope({"x": 1}, built_in)) == 'a 1 {"x": 1}'
    assert pattern(Scope({"row_number": 7, "task_data": "d"}, built_in)) == "a 7 d"


def test_built_in_names_are_no_part_of_task_data():
    with pytest.raises(MissingFieldError, match=r"the row has no field 'row_number'.*: x\.$"):
        parse("{{ task_data.row_number }}")(row(x=1).scope)


def test_names_used_come_from_texts_and_file_names(folder):
    names = Template(folder, snapshot, Problems()).names_used
    assert names == {"name", "q", "row_number"}


def test_every_task_gets_the_same_object_for_a_copied_file(folder):
    template = Template(folder, snapshot, Problems())
    one, two = ({f.path: f for f in template.render(row(name="n", q=q))} for q in "xy")
    assert one["copied"] is two["copied"]
    assert (one["copied"].content, one["n"].content, two["n"].content) == (b"x", b"x 1", b"y 1")


def test_render_raises_a_rows_faults_and_task_collects_them(folder):
    problems = Problems()
    template = Template(folder, Path, problems)
    assert template.task(row(name="n", q=1)).files()["copied"] == Path(folder, "copied")
    with pytest.raises(ParameterizedError, match="no field 'q'") as caught:
        template.render(row(name="n"))
    assert pickle.loads(pickle.dumps(caught.value)).problems == caught.value.problems
    assert not problems
    assert template.task(row(name="n")).files() == {}
    with pytest.raises(ParameterizedError, match=r"row: rows\.jsonl:1, task a"):
        problems.raise_if_any()
