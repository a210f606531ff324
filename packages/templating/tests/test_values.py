import dataclasses
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import attrs
import pytest

from templating import MissingFieldError, dataset_field, expand, has_fields, parse, resolve

ROW = {"question": "why?", "n": 3, "tags": ["a"]}


@pytest.mark.parametrize(
    ("value", "resolved", "depends"),
    [
        (dataset_field("n"), 3, True),
        (dataset_field("tags"), ["a"], True),
        (lambda row: row["n"] + 1, 4, True),
        (("q", [dataset_field("n"), (None, 1.5)]), "q3None1.5", True),
        (["a", ("b",)], "ab", False),
        ((), "", False),
        ("{{ n }}", "{{ n }}", False),
        (None, None, False),
        ({"k": 1}, {"k": 1}, False),
        (parse("{{ n }}!"), "3!", True),
    ],
)
def test_each_kind_of_value(value, resolved, depends):
    assert resolve(value, ROW) == resolved
    assert has_fields(value) is depends


def test_a_field_is_frozen_and_hashable():
    field = dataset_field("n")
    assert {field: 1}[dataset_field("n")] == 1
    assert not hasattr(field, "__dict__")
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        field.name = "m"


def test_values_cross_to_a_spawned_process():
    value = (dataset_field("n"), parse(" {{ tags[0] | json }}"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(resolve, value, ROW).result() == '3 "a"'


def test_a_missing_field_lists_the_fields_and_suggests_one():
    with pytest.raises(KeyError) as caught:
        resolve(dataset_field("qestion"), ROW)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, MissingFieldError)
    assert "Did you mean 'question'?" in str(copy)
    assert "question, n, tags" in str(copy)


def test_expand_is_lazy_and_calls_once_per_row_in_order():
    calls = []
    recipe = {"a": lambda row: calls.append(row["n"]), "b": dataset_field("n")}
    results = expand(recipe, ({"n": n} for n in range(3)))
    assert calls == []
    assert next(results) == {"a": None, "b": 0}
    assert calls == [0]
    assert [result["b"] for result in results] == [1, 2]
    assert calls == [0, 1, 2]


@pytest.mark.parametrize("module", ["interlens", "interlens.templating", "interlens_like"])
def test_a_field_of_interlens_resolves_like_ours(module):
    kind = dataclasses.make_dataclass("DatasetField", ["name"], frozen=True)
    kind.__module__ = module
    field, is_theirs = type("Subclass", (kind,), {})("n"), module != "interlens_like"
    assert has_fields(["n = ", field]) == is_theirs
    assert resolve(field, {"n": 7}) == (7 if is_theirs else field)
    assert (resolve(("n = ", field), {"n": 7}) == "n = 7") == is_theirs
