"""JSON, TOML, YAML and Python read back exactly the value, or the render is refused for cause."""

import tomllib

import pytest
import yaml
from places import anything, awkward_values, is_word, one_line, read_x, render


def exact(name, text, expected, value):
    """Whether it is accepted. If it is, it must read back."""
    result = render(name, text, value)
    if isinstance(result, str):
        read = read_x(name, result)
        read = str(read).lower() if name == "a.yaml" and not isinstance(read, str) else read
        assert read == expected.replace("@", value), result
    return isinstance(result, str)


@pytest.mark.parametrize(
    ("name", "text", "expected", "accepts"),
    [
        ("a.json", '{"é\\"": 1, "x": "<@@>"}', "<@@>", anything),
        ("a.json", '{"x": {{ q | json }} }', "@", anything),
        ("a.json", '{"x": "echo \'@\'"}', "echo '@'", anything),
        ("a.toml", '# it\'s "\nx = "@"', "@", anything),
        ("a.toml", 'x = """@"""', "@", anything),
        ("a.toml", 'x = """@@\nend"""', "@@\nend", anything),
        ("a.toml", 'x = """\n@"""', "@", anything),
        ("a.toml", 'x = """a \\\n  @ b"""', "a @ b", anything),
        ("a.toml", 'x = """a""@"b"""', 'a""@"b', anything),
        ("a.toml", "x = {{ q | json }}", "@", anything),
        ("a.toml", "x = '\\d @'", "\\d @", anything),
        ("a.toml", "x = '''a''@'b@'''", "a''@'b@", anything),
        ("a.toml", 'x = "" # @', "", one_line),
        ("a.yaml", "x: @", "@", anything),
        ("a.yaml", "x: @ # it's\r\ny: 1\r\n", "@", anything),
        ("a.yaml", "x:\n  @\n", "@", anything),
        ("a.yaml", 'x: echo "@"\n  more', 'echo "@" more', anything),
        ("a.yaml", "{y: 1, x: @, z: 2}", "@", anything),
        ("a.yaml", "y: &a !!str @@\nx: *a", "@@", anything),
        ("a.yaml", "x: 'it''s @'", "it's @", anything),
        ("a.yaml", 'x: "\\t@"', "\t@", anything),
        ("a.yaml", "x: {{ q | json }}", "@", anything),
        ("a.yaml", "x: |\n  @\n\ny: 1", "@\n", anything),
        ("a.yaml", "x: |- # why\n    a\n     @\n# so\n", "a\n @", anything),
        ("a.yaml", "x: >\n  a\n  @\ny: 1\n", "a @\n", anything),
        ("a.yaml", "x: |+\n  @\n\ny: 1", "@\n\n", anything),
        ("a.yaml", "x: |\n  a @", "a @", anything),
        ("a.yaml", "x: |\r  @\ry: 1\r", "@\n", anything),
        ("a.yaml", "x: | # @\n  @\n", "@\n", is_word),
        ("a.yaml", "x: a # @", "a", one_line),
        ("a.py", 'é = 1; x = "@"', "@", anything),
        ("a.py", "if True:\r\n\tx = ('a'\r\n  '@')\r\n", "a@", anything),
        ("a.py", 'x = """@@"""', "@@", anything),
        ("a.py", "x = '''\n@\n'''", "\n@\n", anything),
        ("a.py", 'x = """a""@"b"""', 'a""@"b', anything),
        ("a.py", "x = b'@0'", "@0", anything),
        ("a.py", "x = {{ q | json }}", "@", anything),
        ("a.py", 'x = r"\\d@@"', "\\d@@", anything),
        ("a.py", "x = rb'''@'a'''", "@'a", anything),
        ("a.py", 'x = rf"{1}@"', "1@", anything),
        ("a.py", 'x = f"{1:>{1}}{{ "{{" }}@"', "1{@", anything),
        ("a.py", "x = \"name = '@'\"", "name = '@'", anything),
        ("a.py", "x = f\"{'@'}\"", "@", is_word),
        ("a.py", "x = eval(\"'@'\")", "@", anything),
        ("a.py", "x = eval('{{ q | json }}')", "@", anything),
        ("a.py", "import json; x = json.loads('\"@\"')", "@", anything),
        ("a.py", 'x = "%s@" % 1', "1@", anything),
        ("a.py", 'x = "@" + "%s" % 1', "@1", anything),
        ("a.py", 'x = ("@"\n  "{}").format(1)', "@1", anything),
        ("a.py", 'dedent = str; x = dedent("@ {}").format(1)', "@ 1", anything),
        ("a.py", 'x = str("@").format.__self__', "@", anything),
        ("a.py", 'x = ""\n\n# @\n', "", one_line),
    ],
)
def test_arbitrary_text_in_every_place(name, text, expected, accepts):
    for value in awkward_values(text, 300):
        assert exact(name, text, expected, value) == accepts(value), value


@pytest.mark.parametrize(
    ("text", "expected"),
    [('x = r"\\@"', "\\@"), ("x = rb'''a''@'a@'''", "a''@'a@"), ('x = r"""a"@@"b"""', 'a"@@"b')],
)
def test_values_that_meet_their_neighbours_in_a_raw_string(text, expected):
    assert sum(exact("a.py", text, expected, value) for value in awkward_values(text, 500)) > 50


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", '{"x": @ }'), ("a.toml", "x = @"), ("a.py", "x = @"), ("a.yaml", "x: @")],
)
def test_data_outside_quotes(name, text):
    for value in [3, -1.5, 1e22, 1e-5, True, [], {"a b": [False, "😀\x7f\n", {"c": 1}]}]:
        for spelling in (text, text.replace("@", "{{ q | json }}")):
            assert read_x(name, render(name, spelling, value)) == value
    assert read_x(name, render(name, text, "300")) == 300
    null = render(name, text, None)
    assert "no way to write null" in null.message if name == "a.toml" else not read_x(name, null)


@pytest.mark.parametrize(("name", "text"), [("a.json", '{"x": @ }'), ("a.toml", "x = @")])
def test_a_string_outside_quotes_must_be_a_number(name, text):
    for value in ["2,125", "007", "1_0", "", "true", "1e999", "٣", "1\n"]:
        assert "only be written if it is a number" in render(name, text, value).message


@pytest.mark.parametrize("name", ["a.py", "a.js", "a.sql", "a.c", "a.go"])
def test_outside_quotes_in_a_program(name):
    for value in ["add", "_é1", "300", "-3", "2.5", "1e-05"]:
        assert render(name, "f(@)", value) == f"f({value})"
    for value in ["2024-10-15", "1,450", "025", "3.10", "1e5", "-0", "1_0", "", "a b", "ﬁ", "٣"]:
        assert "reads back as itself" in render(name, "f(@)", value).message
    assert render(name, "f(test_@)", "025") == "f(test_025)"


@pytest.mark.parametrize(
    ("value", "written"),
    [("300", "300"), ("true", "true"), ("two words", "two words"), ("python:3.12", "python:3.12")]
    + [
        (value, f'"{value}"') for value in ("3.10", "null", "no", "007", "1e3", "0o7", "2024-10-15")
    ],
)
def test_a_plain_scalar_is_quoted_unless_it_reads_back(value, written):
    assert render("a.yaml", "x: @", value) == f"x: {written}"


def test_yaml_keeps_its_style_where_that_holds_the_value():
    text = "- a: |\n    @\n  b: '{{ r }}'\n  {{ r }}: [@]\n"
    assert render("a.yaml", text, "one\n\n two", r="it's") == (
        "- a: |\n    one\n\n     two\n  b: 'it''s'\n  it's: [\"one\\n\\n two\"]\n"
    )


def test_raw_lines_and_values_among_escaped_ones():
    text = "a: '@ {{ r | raw }}'\n{{ line | raw }}\nb:\n  {{ line | indent | raw }}\n"
    result = render("a.yaml", text, "#1", r="x", line="c: 1\nd: 2")
    assert yaml.safe_load(result) == {"a": "#1 x", "c": 1, "d": 2, "b": {"c": 1, "d": 2}}


def test_python_statements_are_code_only_where_a_statement_stands():
    code = "def f():\n    return 'a'\n"
    assert render("a.py", "@@\n    pass\n  \nx = '@'", code).startswith(code + code)
    assert render("a.py", "if x:\n    @\n", "return 'a'\n") == "if x:\n    return 'a'\n\n"
    for text in ["if x:\n    @\n", "x = [\n@\n]", "x = \\\n@\n", "x = 'open\n@ + 1"]:
        assert not isinstance(render("a.py", text, code), str)
    assert not isinstance(render("a.toml", "[a]\n@\n", "x = 1"), str)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "if True:\n    {{ q | indent }}\n"),
        ("a.py", 'if True:\n  exec("if True:\\n\\t{{ q | indent }}")\n'),
    ],
)
def test_indent_follows_the_innermost_language(name, text):
    assert read_x(name, render(name, text, "x = 'a'\n\nif x:\n  x += 'b'")) == "ab"


@pytest.mark.parametrize("name", ["a.json", "a.toml", "a.yaml", "a.py", "a.csv", "a.html", "a.xyz"])
def test_a_placeholder_that_is_the_whole_file_is_its_text(name):
    assert render(name, "@\n", '{"a": "<$x>"} # \\') == '{"a": "<$x>"} # \\\n'


@pytest.mark.parametrize(
    "text",
    [
        'os.system("ls @")',
        'subprocess.run("ls @", check=True, shell=True)',
        'subprocess.run(shell=True, args=f"ls {x} @")',
        'subprocess.run(["bash", "-c", "ls @"])',
        'subprocess.run([sys.executable, "-c", "f(@)"])',
        'subprocess.run(  # why\n  "cd . && " + "ls @", shell=True)',
        'os.system(f(1, 2) + " @")',
        'os.system("ls %s " % d + "@")',
        "if x: a = 1; @",
        'run(["sh", "-c",  # why\n "ls @"])',
        'ast.literal_eval("[@]")',
        'db.execute("select @")',
        'x = "\\1@"',
        'x = "%@" % 1',
        "#!/usr/bin/python @",
    ],
)
def test_python_strings_that_are_read_again(text):
    assert not isinstance(render("a.py", text, "1; b"), str)


@pytest.mark.parametrize(
    "text",
    [
        'os.system("ls " + quote("@"))',
        'db.execute("select ?", ["@"])',
        're.compile("a@")',
        'f(1, "@")',
    ],
)
def test_python_strings_that_are_only_data(text):
    assert render("a.py", text, "1; b") == text.replace("@", "1; b")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('[verifier.env]\nA = "@"', "${HOME}"),
        ("[solution]\nenv.A = '@'", "${HOME:-x}"),
        ("[[steps]]\nverifier = { env = { A = {{ q | json }} } }", "${HOME}"),
        ("[verifier]\nenv = @", {"A": "${HOME}"}),
        ('[verifier.env]\nA = "${@}"', "HOME"),
        ('[verifier.env]\nA = "@${HOME}"', ""),
        ('[verifier.env]\nA = "{{ q | raw }}"', "\\u0024{HOME}"),
        ('[solution.env]\nA = "${A}"\n[verifier.env]\nA = "@"', "${A}"),
        ("@", '[verifier.env]\nA = "${HOME}"'),
        ('[environment.env]\nA = "at @"', "$HOME"),
        ('[environment.env]\nA = "$HOME @"', "$HOME"),
        ('[[environment.mcp_servers]]\nheaders.A = "Bearer @"', "${HOME}"),
    ],
)
def test_a_row_never_asks_for_a_variable_of_the_host(text, value):
    assert "variable of the host" in render("task.toml", text, value).message


def test_the_template_may_ask_for_a_variable_of_the_host():
    text = (
        '[metadata.env]\nA = "@"\n[verifier.env]\nKEY = "${KEY}"\nB = "<@>"\nC = "${C:-@}"\n'
        '{{ r | raw }} # why\n[environment]\ncpus = {{ n }}00\nenv.D{{ n }} = "costs $5"'
    )
    env = tomllib.loads(render("task.toml", text, "${A}", r="E = '1'", n=1))["verifier"]["env"]
    assert env == {"KEY": "${KEY}", "B": "<${A}>", "C": "${C:-${A}}", "E": "1"}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("a.toml", "x = 'C:{{ r | raw }} @'", "it's"),
        ("a.yaml", "x: run {{ r | raw }} @", "a: b"),
        ("Dockerfile", 'RUN {{ r | raw }} "@"', "a\nb"),
    ],
)
def test_a_raw_value_is_never_put_between_other_quotes(name, text, value):
    assert not isinstance(render(name, text, value, r="\\t"), str)
    assert render(name, text, "a", r="\\t") == text.replace("{{ r | raw }}", "\\t").replace(
        "@", "a"
    )
