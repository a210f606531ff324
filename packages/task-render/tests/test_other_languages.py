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


@pytest.mark.parametrize(
    ("name", "text", "accepts"),
    [
        ("Dockerfile", "FROM @", is_word),
        ("Dockerfile.gpu", "RUN pip install \\\n@", is_word),
        ("Dockerfile", 'ENV A="@"', is_inert),
        ("Dockerfile", 'RUN sh -c "echo @"', is_word),
        ("Dockerfile", 'CMD ["sh", "-c", "echo @"]', is_word),
        ("Dockerfile", 'RUN printf "@"', is_word),
        ("a.yaml", 'command:\n  - -c\n  - "echo @"', is_word),
        ("Makefile", "all:\n\techo @", is_word),
        ("a.yaml", "a: it's @ isn't", is_word),
        ("a.yaml", "a: |\n  @", is_word),
        ("a.yaml", 'a: "@"', is_inert),
        ("a.js", "x = '@' // it's", is_inert),
        ("a.js", "x = `\n@\n`", is_inert),
        ("a.js", "x = `${@}`", is_word),
        ("a.rs", 'let x = "\n@\n";', is_word),
        ("a.rb", "x = <<~END\n@\nEND", is_word),
        ("a.sql", "select '@';", is_inert),
        ("a.go", "package main\n\n@\n", lambda _: True),
        ("a.html", "<p>\n@\n</p>", is_word),
        ("a.html", '<p>"@"</p>', is_word),
        ("a.html", "<a onclick=\"f('{{ q | html }}')\">", is_word),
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
        ("Dockerfile", "FROM @", "a\nRUN b", None),
        ("Dockerfile", "RUN echo {{ q | shell }}", "a\nRUN b", None),
        ("Dockerfile", "RUN echo {{ q | shell }}", "$a b", "RUN echo '$a b'"),
        ("Dockerfile", "RUN echo {{ q | json }}", "$(a)", None),
        ("Dockerfile", "CMD [{{ q | json }}]", "$a\n", 'CMD ["$a\\n"]'),
        ("Dockerfile", "# @", "it's", "# it's"),
        ("Dockerfile", "FROM a\n@", "RUN b\nRUN c", "FROM a\nRUN b\nRUN c"),
        ("Makefile", "a:\n\techo {{ q | shell }}", "$(b)", None),
        ("a.yaml", "a: {{ q | json }}", "b: 'c'\n", "a: \"b: 'c'\\n\""),
        ("a.yaml", "a: @", "007", None),
        ("a.yaml", "a: [@]", "no", None),
        ("a.yaml", "a: @", "python:3.12", "a: python:3.12"),
        ("a.yaml", "a: Solve {{ q | json }}", "b #3", None),
        ("a.c", "/* @ */", "*/ x", None),
        ("a.c", "// @", "x\\", None),
        ("a.rb", 'x = "@"', "#{b}", None),
        (
            "a.html",
            '<a title="{{ q | html }}">{{ q | html }}',
            '"$<',
            '<a title="&quot;$&lt;">&quot;$&lt;',
        ),
        ("a.html", "<p>{{ q | json }}", "<b>", None),
        (
            "a.html",
            "<script>x = {{ q | json }}</script>",
            "</script>",
            '<script>x = "\\u003c/script>"</script>',
        ),
        ("a.html", "<script>x = '@'</script>", "</script>", None),
    ],
)
def test_finished_literals_and_comments(name, text, value, written):
    result = render(name, text, value)
    assert (result if isinstance(result, str) else None) == written
