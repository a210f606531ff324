"""The languages that nest no other, read back by their own programs, and the strict fallback."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from places import awkward_values, is_inert, is_word, render


@pytest.mark.parametrize("name", ["a.md", "a.TXT", "a.tex", "a.patch", "a.in", "answer", "README"])
def test_prose_is_unchanged(name):
    for value in awkward_values(name):
        assert render(name, '"@"', value) == f'"{value}"'


@pytest.mark.parametrize(
    ("name", "first", "written"),
    [
        ("run", "#!/usr/bin/env bash", '"\\$"'),
        ("run", "#!/usr/bin/python3", '"$"'),
        ("run.md", "#!/bin/bash", '"$"'),
    ],
)
def test_the_name_and_then_the_first_line_tell_the_language(name, first, written):
    assert render(name, f'{first}\nx="@"', "$") == f"{first}\nx={written}"


def test_quotes_in_sql_take_any_text():
    with closing(sqlite3.connect(":memory:")) as database:
        for value in (v for v in awkward_values("sql", 300) if "\0" not in v):
            query = render("a.sql", "-- it's\nselect '\\@' as \"@\";", value)
            cursor = database.execute(query)
            assert cursor.fetchall() == [(f"\\{value}",)]
            assert cursor.description[0][0] == value


@pytest.mark.parametrize(("name", "between"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
def test_a_cell_is_exact_and_in_quotes_takes_any_text(name, between):
    for value in awkward_values(name, 300):
        quoted = render(name, '"a""b",5" x,"\\@"\n'.replace(",", between), value)
        plain = render(name, f"a{between}@\n", value)
        for text, row in ((quoted, ['a"b', '5" x', f"\\{value}"]), (plain, ["a", value])):
            if text is quoted or isinstance(text, str):
                assert list(csv.reader(io.StringIO(text, newline=""), delimiter=between)) == [row]


@pytest.mark.parametrize("placeholder", ["@", "{{ q | html }}"])
def test_markup_is_escaped(placeholder):
    text = "<a b=\"@\" c='@'>@</a>".replace("@", placeholder)
    for value in awkward_values(text, 300):
        if isinstance(result := render("a.xml", text, value), str):
            element = ElementTree.fromstring(result)
            assert (element.get("b"), element.get("c"), element.text or "") == (value,) * 3
        else:
            assert min(value) < " "


def test_a_script_in_a_page_is_javascript():
    page = render("a.html", '<script>f("@", {{ q | json }})</script>', "</script>")
    assert page.count("</script>") == 1
    assert json.loads(f"[{page[10:-10]}]") == ["</script>"] * 2


@pytest.mark.parametrize(
    ("name", "text", "accepts"),
    [
        ("Dockerfile", "FROM @", is_word),
        ("Dockerfile.gpu", "RUN pip install \\\n@", is_word),
        ("Dockerfile", 'RUN sh -c "ls @"', is_word),
        ("Dockerfile", 'CMD ["sh", "-c", "ls @"]', is_word),
        ("Dockerfile", "ENV A=@", is_word),
        ("a.yaml", 'command: [sh, -c]\nargs: ["ls @"]', is_word),
        ("Makefile", "all:\n\techo @", is_word),
        ("a.js", "x = `${@}`", is_word),
        ("a.js", 'execSync("ls @")', is_word),
        ("a.go", 'x = "@" // it\'s', is_inert),
        ("a.rs", 'let x = "\n@\n";', is_word),
        ("a.rb", "x = <<~END\n@\nEND", is_word),
        ("a.go", "package main\n\n@\n", lambda _: True),
        ("a.html", "<a onclick=\"f('@')\">", is_word),
        ("a.unknown", "x @", is_word),
    ],
)
def test_what_each_place_accepts(name, text, accepts):
    for value in awkward_values(text, 300):
        result = render(name, text, value)
        assert isinstance(result, str) == accepts(value), value
        assert not isinstance(result, str) or value in result


@pytest.mark.parametrize(
    ("name", "text", "value", "written"),
    [
        ("Dockerfile", "FROM a\n# @", "it's", "FROM a\n# it's"),
        ("Dockerfile", "FROM a\n@", "RUN b\nRUN c", "FROM a\nRUN b\nRUN c"),
        ("Dockerfile", "RUN echo {{ q | shell }}", "$a b", "RUN echo '$a b'"),
        ("Dockerfile", "RUN echo {{ q | json }}", "$(a)", None),
        ("Dockerfile", "RUN @\n", "a\nb", 'RUN ["/bin/sh", "-c", "a\\nb"]\n'),
        ("Dockerfile", "CMD [{{ q | json }}]", "$a\n", 'CMD ["$a\\n"]'),
        ("Dockerfile", 'ENV A="@"', "a\nRUN b", None),
        ("Dockerfile", "COPY <<'A' /a\n@\nA\n", "A\n$x", "COPY <<'_END_1' /a\nA\n$x\n_END_1\n"),
        ("Dockerfile", "COPY <<A /a\n@\nA\n", "$x", None),
        ("Dockerfile", "COPY <<'A' /a.py\nf('@')\nA\n", "'", "COPY <<'A' /a.py\nf('\\'')\nA\n"),
        ("Dockerfile", 'RUN <<A\nls "@"\nA\n', "$\nA\n", 'RUN <<_END_1\nls "\\$\nA\n"\n_END_1\n'),
        ("Dockerfile", "RUN python <<A\nf('@')\nA\n", "$'", "RUN python <<A\nf('\\$\\\\'')\nA\n"),
        ("Dockerfile", "RUN a \\\n # for @\n b @", "c", "RUN a \\\n # for c\n b c"),
        ("Dockerfile", "CMD {{ q | json }}", ["a", "b c"], 'CMD ["a", "b c"]'),
        ("Dockerfile", "CMD @", ["a", "b c"], 'CMD ["a", "b c"]'),
        ("Dockerfile", 'ENTRYPOINT ["sh", "-c"]\nCMD ["ls @"]', "a b", None),
        ("Dockerfile", "RUN cat << 'A'\n@\nA\n", "A", "RUN cat << '_END_1'\nA\n_END_1\n"),
        ("compose.yaml", "services: {a: {entrypoint: sh -c, command: [ls @]}}", "a b", None),
        ("compose.yaml", "environment: {test: A @}", "b c", "environment: {test: A b c}"),
        ("Dockerfile", 'ENTRYPOINT ["bash", "/e"]\nCMD ["sh", "-c", "ls @"]', "a b", None),
        ("Dockerfile", 'RUN ls $(( 1 << N )) "@"', "a b", 'RUN ls $(( 1 << N )) "a b"'),
        ("compose.yaml", "x-a: {b: &b {command: sh -c 'ls @'}}", "a b", None),
        ("compose.yaml", "---\n@", {"a": "$b"}, '---\n{"a": "$$b"}'),
        ("a.sql", "select * from\n@;", "2024-10-15", None),
        ("a.html", "<a href=@ <%= x %>>", "a b", None),
        ("a.yaml", "# why\n@\n", "a: 1", "# why\na: 1\n"),
        ("a.py", "import a; @  # why", "f(1)", "import a; f(1)  # why"),
        ("a.sql", "begin;\n@;", "select 1", "begin;\nselect 1;"),
        ("Makefile", "a:\n\techo {{ q | shell }}", "$(b)", None),
        ("Makefile", 'A = "@"', "bug #12", None),
        ("a.bat", 'echo "@"', "100%", None),
        ("a.c", "/* @ */", "*/ x", None),
        ("a.c", "// @", "x\\", None),
        ("a.c", "char c = '@';", "ab", None),
        ("a.c", 'puts("\\x4@");', "1", None),
        ("a.js", "f(@)", "9007199254740993", None),
        ("a.js", "function f() {\n  @\n}", "return 1;", "function f() {\n  return 1;\n}"),
        ("a.sql", "select\n  @\nfrom t", "1; drop", None),
        ("a.jsonl", '{"a": 1}\n@\n', '{"a": 2}', '{"a": 1}\n{"a": 2}\n'),
        ("a.json", "[\n@\n]", "1, 2", None),
        ("a.rb", 'x = "@"', "#{b}", None),
        ("a.go", "x = {{ q | json }}", '$"', 'x = "$\\""'),
    ],
)
def test_finished_literals_comments_and_statements(name, text, value, written):
    result = render(name, text, value)
    assert (result if isinstance(result, str) else None) == written
