"""Every fix that a message can suggest is applied, and the program then gets the value."""

import ast
import json
from pathlib import Path

import pytest
import yaml
from places import render, run

import task_render

RUNS = {
    "a.sh": "bash a.sh",
    "a.dash": "dash a.dash",
    "a.py": "python a.py",
    "a.toml": "python -c \"import tomllib; print(tomllib.load(open('a.toml', 'rb'))['x'])\"",
    "a.json": "python -c \"import json; print(json.load(open('a.json'))['x'])\"",
    "a.csv": "python -c \"import csv; print(next(csv.reader(open('a.csv')))[1])\"",
    "a.sql": "python -c \"import sqlite3; c = sqlite3.connect('').execute(open('a.sql').read())"
    '; print(*c.fetchone())"',
    "a.pl": "perl a.pl",
}
# The file, its template, the value, and what the program prints once the shown edit is made.
EDITS = [
    ("a.sh", "echo @", "a  b", "a  b\n"),
    ("a.sh", "printf %s @", "a  b", "a  b"),
    ("a.sh", "basename @", "a  b", "a  b\n"),
    ("a.sh", "echo @>f; cat f", "2", "2\n"),
    ("a.sh", 'echo "costs $@"', "20", "costs $20\n"),
    ("a.sh", 'x=1; echo "$x@"', "y", "1y\n"),
    ("a.sh", 'echo "\\@"', "$x", "\\$x\n"),
    ("a.sh", "printf 'a\\@'", "n", "a\\n"),
    ("a.sh", 'echo "@"', "-n", "-n\n"),
    ("a.dash", 'echo -n "a" "@"', "\\n", "a \\n"),
    ("a.dash", "echo @", "a \\n", "a \\n\n"),
    ("a.sh", 'sh -c "printf %s @"', "a;$b", "a;$b"),
    ("a.sh", "python - <<EOF\nprint(@)\nEOF", "2024-10-15 $x", "2024-10-15 $x\n"),
    ("a.sh", "python -c 'print(@)'", "it's", "it's\n"),
    ("a.sh", "printf '305\\n3.5\\n' | grep -x \"@\"", "3.5", "3.5\n"),
    ("a.sh", "printf '%s\\n' -305 -3.5 | grep -x @", "-3.5", "-3.5\n"),
    ("a.sh", 'read x <<< "@"; echo "$x"', "a\\b", "a\\b\n"),
    ("a.sh", "export x={{ q | shell }}\nprintenv x", ["a", "b c"], "a 'b c'\n"),
    ("a.sh", "@ && echo no; echo end", "echo a; false # b", "a\nend\n"),
    ("a.sh", "# @\necho ok", "a\necho b", "ok\n"),
    ("a.py", "print(@)", "025", "025\n"),
    ("a.py", "if False:\n    @\nprint(1)", "print(2)\nprint(3)", "1\n"),
    ("a.py", 'import os; os.system("echo @")', "a;b", "a;b\n"),
    ("a.toml", "x = @", "2,125", "2,125\n"),
    ("a.toml", "x = @", None, "0\n"),
    ("a.toml", 'x = "\\@"', "n", "\\n\n"),
    ("a.json", '{"x": "\\@"}', "n", "\\n\n"),
    ("a.csv", "a,@\n", 'b,"c"', 'b,"c"\n'),
    ("a.sql", "select @;", "2024-01-05", "2024-01-05\n"),
    ("a.pl", "print '@';", "it's", "it's"),
    ("a.pl", "print(@);", "1,450", "1,450"),
]
# The same for advice with no edit: the template as the advice says to write it, and other files.
ADVICE = [
    ("a.sh", 'echo 305 | grep -E "^@$"', "3.5", 'p="@"; echo 305 | grep -E "^$p$"', "305\n"),
    ("a.sh", 'echo x | sed "s/x/@/"', "1/2", 'b="@"; a=x; echo "${a//x/"$b"}"', "1/2\n"),
    ("a.sh", "cat <<-A\n\t@\n\tA", "\ta", "cat <<A\n@\nA", "\ta\n"),
    ("a.dash", 'echo "a\\t@"', "\\n", "printf 'a\\t%s\\n' \"@\"", "a\t\\n\n"),
    ("a.sh", 'echo "${x:-@}"', "a  b", 'echo "${x:-$(cat value.txt)}"', "a  b\n"),
]


def edited(name, text, value):
    """The template with the lines that its refusal shows."""
    problem, lines = render(name, text, value), text.replace("@", "{{ q }}").split("\n")
    advice, _, shown = problem.fix.partition(":\n")
    lines[problem.line - 1] = shown
    return advice, "\n".join(lines)


@pytest.mark.parametrize(("name", "text", "value", "printed"), EDITS)
def test_the_shown_line_works(name, text, value, printed):
    _, mended = edited(name, text, value)
    assert run(RUNS[name], {name: render(name, mended, value)}) == printed


@pytest.mark.parametrize(("name", "text", "value", "mended", "printed"), ADVICE)
def test_the_advice_works(name, text, value, mended, printed):
    assert render(name, text, value).fix.endswith(".")
    files = {name: render(name, mended, value), "value.txt": render("value.txt", "@", value)}
    assert run(RUNS[name], files) == printed


def test_the_edits_for_compose_and_docker():
    _, mended = edited("compose.yaml", "a: costs $@ $N{{ r | default('x') }}", "5")
    assert yaml.safe_load(render("compose.yaml", mended.replace("$N", ""), "5")) == {
        "a": "costs $$5 x"
    }
    problem = render("Dockerfile", "COPY <<A /a\n@\nA\n", "$x")
    assert problem.fix.endswith(":\nCOPY <<'A' /a")


@pytest.mark.parametrize(
    ("name", "text", "value", "as_code", "printed"),
    [
        ("a.py", "print(@)", "1 + 1", "print({{ q | raw }})", "2\n"),
        ("a.sh", "basename @", "a.b .b", "basename {{ q | raw }}", "a\n"),
        (
            "a.sh",
            "python <<'A'\nprint(@)\nA",
            "'$'",
            "python <<'A'\nprint({{ q | raw }})\nA",
            "$\n",
        ),
    ],
)
def test_raw_is_offered_where_the_value_may_be_code(name, text, value, as_code, printed):
    assert "(or add | raw, if the value is code)" in render(name, text, value).fix
    assert run(RUNS[name], {name: render(name, as_code, value)}) == printed


def test_raw_is_not_offered_where_an_outer_language_would_read_the_code():
    assert "whole line or string" in render("a.sh", 'python -c "print(@)"', "'$x'").fix
    assert run("bash a", {"a": render("a.sh", 'python -c "@"', "print('$x')")}) == "$x\n"
    assert "raw" not in render("a.sh", "echo @", "a b").fix


def test_no_fix_is_left_out_above():
    sources = Path(task_render.__file__).parent.rglob("*.py")
    calls = [node for path in sources for node in ast.walk(ast.parse(path.read_text()))]
    fixes = [c.args[0] for c in calls if isinstance(c, ast.Call) and ast.unparse(c.func) == "Fix"]
    written = {fix.value for fix in fixes if isinstance(fix, ast.Constant)}
    cases = [case[:3] for case in EDITS + ADVICE]
    cases += [("Dockerfile", "COPY <<A /a\n@\nA\n", "$x"), ("Dockerfile", "FROM @", "a b")]
    suggested = json.dumps([render(*case).fix for case in cases])
    assert len(written) > 15
    assert {advice for advice in written if json.dumps(advice)[1:-1] not in suggested} == set()
