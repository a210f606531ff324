import pickle
import random
import tomllib

import pytest

from harbor_names import (
    NamingError,
    TaskToml,
    checked_task_id,
    collision_key,
    host_references,
    is_harbor_name,
    is_record_file,
    may_refer_to_host,
    task_name_for,
)


@pytest.mark.parametrize("name", ["a", "a/b/c", "a/b\n", "-a/b", "a/b..c", "a/é", "a/", None, 3])
def test_not_harbor_names(name):
    assert not is_harbor_name(name)


def test_a_task_name_keeps_the_org():
    assert task_name_for("Org.1/blank", "q_1") == "Org.1/q_1"
    for template, task_id in [("lonesome", "a"), ("org/x", "a b")]:
        with pytest.raises(NamingError, match="not a Harbor name"):
            task_name_for(template, task_id)


@pytest.mark.parametrize(("value", "task_id"), [(17, "17"), ("007", "007"), ("é b", "é b")])
def test_good_ids(value, task_id):
    assert checked_task_id(value) == task_id


@pytest.mark.parametrize(
    "value",
    [
        *("", ".a", "a..b", "a/b", "a\\b", "a\nb", "a\x85", "\ud835", "é" * 128),
        *("metric.py", "Dataset.TOML", "manifest.toml.lock", True, 1.0, None, ["a"]),
    ],
    ids=ascii,
)
def test_bad_ids(value):
    with pytest.raises(NamingError) as caught:
        checked_task_id(value)
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith("task_id ")


def test_ids_collide_by_case_and_normal_form():
    assert collision_key("Q1") == collision_key("q1")
    assert collision_key("\u00c9") == collision_key("e\u0301") != collision_key("e")


def test_record_files():
    assert all(map(is_record_file, ["manifest.toml", "built-images.json.lock", ".x.1.tmp"]))
    assert not any(map(is_record_file, ["x.tmp", "dataset.toml", ".git"]))


@pytest.mark.parametrize(
    "text",
    [
        "[task]\nname = @\n",
        "task.name=@",
        "task = { description = 'org/x', name = @ }\n",
        '["task"]\r\n\'name\'\t=  @ # = "org/x"\r\n',
        '# name = "org/x"\n[metadata]\nname = "org/x"\n[task]\n"n\\u0061me" = @\n',
        '[task]\ndescription = """\nname = "org/x"\n"""\nname = @\n',
        '[task]\n# a = """\nname = @\n[[steps]]\nname = "org/x"\n[agent]\n[[steps]]\nname = "b"\n',
    ],
)
@pytest.mark.parametrize(
    "name", ['"org/x"', "'org/x'", '"""\norg/x"""', "'''org/x'''", '"org\\u002fx"']
)
def test_renaming_changes_only_the_name(text, name):
    renamed = TaskToml.parse(text.replace("@", name)).named("q1")[0]
    assert renamed == text.replace("@", '"org/q1"')
    assert tomllib.loads(renamed)["task"]["name"] == "org/q1"


@pytest.mark.parametrize("text", ["", "task = 1\n", "[task]\n[metadata]\nname = 'a/b'\n"])
def test_no_name_no_change(text):
    assert TaskToml.parse(text).named("any id") == (text, None)


@pytest.mark.parametrize(
    ("text", "said", "line"),
    [
        ("\n[task\n", "not valid TOML", 2),
        ("[task]\n\nname = 'x'\n", "'x' is not a Harbor name", 3),
        ("a = 1\nb\xa0= 2", r"at '\\xa0'", 2),
        ("[task]\nname = 3\n", "must be a string", None),
    ],
)
def test_bad_task_toml(text, said, line):
    with pytest.raises(NamingError, match=said) as caught:
        TaskToml.parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("value", "said", "line"),
    [
        ("{\nb = 1 }", "on one line", 3),
        ("[{ b = 1 # why\n}]", "on one line", 3),
        ("{ b = [\n1,\n], }", "the comma before", 5),
        ('"\\e[0m"', "u001B", 3),
        ('"""\n\\\\\\x41"""', "u00HH", 4),
        ("07:30", "its seconds", 3),
        ("[1979-05-27T07:30+01:00]", "its seconds", 3),
    ],
)
def test_toml_that_harbor_reads_only_on_python_3_15_is_refused(value, said, line):
    text = f"[task]\nname = 'o/x'\na = {value}\n"
    assert tomllib.loads(text)
    with pytest.raises(NamingError, match=said) as caught:
        TaskToml.parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "value",
    [
        "{ b = [\n1, # {\n], c = ',}' }",
        "['\\e', \"\\\\x\", '07:30'] # 07:30 ,}",
        "[07:30:00, 1979-05-27 07:30:00.5-07:00]",
    ],
)
def test_what_only_looks_like_newer_toml_is_taken(value):
    assert TaskToml.parse(f"a = {value}\n[task]\nname = 'o/x'\n").name == "o/x"


def test_cutting_values_out_never_changes_what_toml_says():
    rng = random.Random(1)
    noise = [*"\"\"''\\\\#=[],. \t\n\r\0\x7fé0-{}", '"""', "\r\n", "\\n", "\\u00e9", "\\ud800"]
    noise += ["\\U0010FFFF", "\\U00110000", "\\\n", "1.5", "true", 'name = "o/decoy"', "[task]\n"]
    shapes = ['"@"', "'@'", '"""@"""', "'''@'''", "@", "1@", '["@", 1]', '{ k = "@" }', "0 # @"]
    heads = ['[task]\nname = "o/x"', "task.'name'='o/x'", 'task = { name = "o\\u002fx" }']
    valid = 0
    for _ in range(5000):
        lines = [rng.choice(heads), *(f"{key} = {rng.choice(shapes)}" for key in "ab")]
        rng.shuffle(lines)
        text = "\n".join(lines).replace("@", "".join(rng.choices(noise, k=rng.randrange(4))))
        try:
            expected = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            with pytest.raises(NamingError, match="not valid TOML"):
                TaskToml.parse(text)
            continue
        valid += 1
        if "task" in expected:
            expected["task"]["name"] = "o/new"
        assert tomllib.loads(TaskToml.parse(text).named("new")[0]) == expected, text
    assert valid > 1000


@pytest.mark.parametrize(
    ("text", "refers"),
    [
        ('environment.env.A = "$HOME"', True),
        ('[verifier."\\u0065nv"]\nA = "\\u0024{HOME}"', True),
        ('[[environment.mcp_servers]]\nheaders = { A = "${HOME}" }', True),
        ('[environment]\nworkdir = "$HOME"', False),
    ],
)
def test_only_a_text_with_no_reference_to_the_host_goes_unparsed(text, refers):
    assert may_refer_to_host(text) == any(host_references(tomllib.loads(text))) == refers
