import pytest

from templating import MissingFieldError, dataset_field, has_fields, resolve

Q = dataset_field("q")


def test_fields_come_from_the_row_and_the_rest_formats_as_in_an_f_string():
    width, word = 6, "é"
    value = t"{Q}|{Q!r}|{Q:>8}|{Q!r:>{width}}|{word!a}|{width:03}|{{x}}"
    assert resolve(value, {"q": "hi"}) == "hi|'hi'|      hi|  'hi'|'\\xe9'|006|{x}"


def test_a_field_keeps_its_type_for_the_format():
    assert resolve(("n=", t"{Q:.2f}"), {"q": 1}) == "n=1.00"


def test_a_t_string_has_fields():
    assert has_fields(t"{Q}")
    assert has_fields(["a", t"{Q}"])


def test_a_missing_field():
    with pytest.raises(MissingFieldError):
        resolve(t"{Q}", {})
