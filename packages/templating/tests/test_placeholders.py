import pickle

import pytest

from templating import MissingFieldError, PatternError, parse

ROW = {
    "q": "  Héllo, World! ",
    "n": 3,
    "zero": 0,
    "nothing": None,
    "blank": "  ",
    "meta": {"source": "é", "items": 1},
    "choices": ["a b", "it's", 2],
    "pass@1": 0.5,
    "braces": "{{ n }}",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{n}} {{ task_data.n }} {{\r\n n\t}}\r\n", "3 3 3\r\n"),
        ("{{ meta }}", '{"source": "é", "items": 1}'),
        ('{{ meta.source }} {{ choices[0] }} {{ task_data["pass@1"] }}', "é a b 0.5"),
        ("{{ meta.items }} {{ meta['source'] }}", "1 é"),
        ('{{ "{{" }} n }}', "{{ n }}"),
        ("{{ braces }}", "{{ n }}"),
        ("\\boxed{{{ n }}}", "\\boxed{3}"),
        ("[{{ q | strip }}] {{ q|strip|slug }}", "[Héllo, World!] hello-world"),
        ('{{ gone | default("x") }}{{ nothing | slug | default("y") }}', "xy"),
        ('{{ blank | strip | default("}} | \\"") }}', '}} | "'),
        ('{{ zero | default("x") }} {{ meta.gone[1] | default("x") | json }}', '0 "x"'),
        ("{{ meta | json }} {{ nothing | json }}", '{"source": "é", "items": 1} null'),
        ("{{ choices | shell }}", "'a b' 'it'\"'\"'s' 2"),
        ("{{ choices[1] | html }} {{ choices[1] | raw }}", "it&#x27;s it's"),
    ],
)
def test_rendering(text, expected):
    assert pickle.loads(pickle.dumps(parse(text)))(ROW) == expected


def test_task_data_is_the_row_unless_a_field_has_that_name():
    pattern = parse("{{ task_data }}")
    assert (pattern({"x": 1}), pattern({"task_data": "d"})) == ('{"x": 1}', "d")
    assert parse("{{ a.b }} {{ c | strip }} {{ a }}").names == {"a", "c"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{{ q.upper }}", "q has no key 'upper'"),
        ("{{ q[0] }}", "q has no index 0"),
        ("{{ q.__class__ }}", "no key '__class__'"),
        ("{{ choices[3] }}", "choices has no index 3"),
        ("{{ meta.sorce }}", "Did you mean 'source'?"),
        ("{{ task_data.choises }}", "the row has no field 'choises'. Did you mean 'choices'?"),
    ],
)
def test_only_data_is_reachable(text, said):
    with pytest.raises(MissingFieldError) as caught:
        parse(text)(ROW)
    assert said in str(caught.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{{}}", "not a placeholder"),
        ("{{ n + 1 }}", "not a placeholder"),
        ("{{ Best Answer }}", 'task_data["Best Answer"]'),
        ("{{ q\nmore", "{{ q never closes"),
        ("{{ q | strp }}", "Did you mean 'strip'?"),
        ("{{ q | default }}", 'default("text")'),
        ('{{ q | strip("x") }}', "no argument"),
        ('{{ q | default("\\d") }}', "unknown escape"),
    ],
)
def test_bad_patterns_say_where_and_why(text, said):
    with pytest.raises(PatternError) as caught:
        parse("one\nab " + text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column) == (2, 4)
    assert said in str(error)
