"""JSON, TOML and Python read back exactly the value, or the render is refused for cause."""

import re

import pytest
from places import anything, awkward_values, is_inert, is_word, read_x, render

TOML_CONTROL = "\0-\10\13-\37\x7f"


def without(pattern):
    return lambda value: not re.search(pattern, value)


def exact(name, text, expected, value):
    """Whether it is accepted. If it is, it must read back."""
    result = render(name, text, value)
    if isinstance(result, str):
        assert read_x(name, result) == expected.replace("@", value), result
    return isinstance(result, str)


@pytest.mark.parametrize(
    ("name", "text", "expected", "accepts"),
    [
        ("a.json", '{"é\\"": 1, "x": "<@@>"}', "<@@>", anything),
        ("a.json", '{"x": {{ q | json }} }', "@", anything),
        ("a.json", '{"x": "echo \'@\'"}', "echo '@'", is_inert),
        ("a.toml", '# it\'s "\nx = "@"', "@", anything),
        ("a.toml", 'x = """@"""', "@", anything),
        ("a.toml", 'x = """@@\nend"""', "@@\nend", anything),
        ("a.toml", 'x = """\n@"""', "@", anything),
        ("a.toml", 'x = """a \\\n  @"""', "a @", anything),
        ("a.toml", "x = {{ q | json }}", "@", anything),
        ("a.toml", "x = '@'", "@", without(f"['\n{TOML_CONTROL}]")),
        ("a.toml", "x = '''@.'''", "@.", without(f"'''|[{TOML_CONTROL}]")),
        ("a.toml", 'x = "" # @', "", without(f"[\n\x85\u2028\u2029{TOML_CONTROL}]")),
        ("a.py", 'é = 1; x = "@"', "@", anything),
        ("a.py", "if True:\r\n\tx = ('a'\r\n  '@')\r\n", "a@", anything),
        ("a.py", 'x = """@@"""', "@@", anything),
        ("a.py", "x = '''\n@\n'''", "\n@\n", anything),
        ("a.py", "x = b'@0'", "@0", anything),
        ("a.py", "x = {{ q | json }}", "@", anything),
        ("a.py", 'x = r"@."', "@.", without('["\n\r\0]')),
        ("a.py", 'x = f"{1}{{ "{{" }}@"', "1{@", is_inert),
        ("a.py", "x = \"name = '@'\"", "name = '@'", is_inert),
        ("a.py", "x = f\"{'@'}\"", "@", is_word),
        ("a.py", "x = eval(\"'@'\")", "@", is_word),
        ("a.py", "x = eval('{{ q | json }}')", "@", anything),
        ("a.py", 'x = "%s@" % 1', "1@", is_word),
        ("a.py", 'x = "{}@".format(1)', "1@", is_word),
        ("a.py", 'x = ""\n\n# @\n', "", without("[\n\r\0\x85\u2028\u2029]")),
    ],
)
def test_arbitrary_text_in_every_place(name, text, expected, accepts):
    for value in awkward_values(text, 1000):
        assert exact(name, text, expected, value) == accepts(value), value


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", 'x = r"@"', "@"),
        ("a.py", 'x = r"@@"', "@@"),
        ("a.py", 'x = r"\\@"', "\\@"),
        ("a.py", 'x = r"""@@"""', "@@"),
        ("a.py", "x = rb'''a''@'a@'''", "a''@'a@"),
        ("a.py", 'x = """a""@"b"""', 'a""@"b'),
        ("a.toml", "x = '''@@'''", "@@"),
        ("a.toml", "x = '''a''@'b'''", "a''@'b"),
        ("a.toml", 'x = """a""@"b"""', 'a""@"b'),
    ],
)
def test_values_that_meet_their_neighbours(name, text, expected):
    accepted = [exact(name, text, expected, value) for value in awkward_values(text, 1000)]
    assert sum(accepted) > 50


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"x": @ }'), ("a.toml", "x = @"), ("a.py", "x = @")]
)
def test_outside_quotes(name, text):
    for value in [3, -1.5, 1e22, True, [], {"a b": [False, "😀\x7f\n", {"c": 1}]}]:
        for spelling in (text, text.replace("@", "{{ q | json }}")):
            assert read_x(name, render(name, spelling, value)) == value
    assert read_x(name, render(name, text, "300")) == 300
    for value in ["2,125", "007", "1_0", "", "true", "1e999", "٣", "1\n"]:
        assert "only be written if it is a number" in render(name, text, value).message
    null = render(name, text, None)
    assert (
        "no way to write null" in null.message if name == "a.toml" else read_x(name, null) is None
    )


def test_python_statements_are_code_only_where_a_statement_stands():
    code = "def f():\n    return 'a'\n"
    assert render("a.py", "@@\n    pass\n  \nx = '@'", code).startswith(code + code)
    for text in ["if x:\n    @\n", "x = [\n@\n]", "x = \\\n@\n", "x = 'open\n@ + 1"]:
        assert not isinstance(render("a.py", text, code), str)
    assert not isinstance(render("a.toml", "@\n", "x = 1"), str)


@pytest.mark.parametrize(
    "text",
    [
        'os.system("ls @")',
        'subprocess.run("ls @", check=True, shell=True)',
        'subprocess.run(["bash", "-c", "ls @"])',
        'subprocess.run(  # why\n  "cd . && " + "ls @", shell=True)',
        'os.system(f(1, 2) + "@")',
        'run(["sh", "-c",  # why\n "ls @"])',
        'ast.literal_eval("@")',
        'db.execute("select @")',
        'x = "\\1@"',
        "#!/usr/bin/python @",
    ],
)
def test_python_strings_that_are_read_again(text):
    assert not isinstance(render("a.py", text, "1; b"), str)


@pytest.mark.parametrize(
    ("name", "text", "value", "expected"),
    [
        ("a.py", "x = @", "2,125", "2,125"),
        ("a.py", 'x = r"@"', 'a"\\', 'a"\\'),
        ("a.py", 'x = f"{1}@{2}"', "it's", "1it's2"),
        ("a.py", 'x = rb"a@"', "é", "aé"),
        ("a.toml", "x = '\\d @'", "it's", "\\d it's"),
        ("a.json", '{"x": "\\@"}', "n", "\\n"),
    ],
)
def test_the_rewritten_line_works(name, text, value, expected):
    rewritten = render(name, text, value).fix.partition("\n")[2]
    assert read_x(name, render(name, rewritten, value)) == expected


@pytest.mark.parametrize(
    "text",
    [
        'os.system("ls " + quote("@"))',
        'db.execute("select ?", ["@"])',
        're.compile("@")',
        'f("-c", 1, "@")',
    ],
)
def test_python_strings_that_are_only_data(text):
    assert isinstance(render("a.py", text, "1; b"), str)
