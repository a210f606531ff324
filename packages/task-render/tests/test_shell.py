"""A real shell gets exactly the value, or the render is refused where the table says so."""

import shutil
import sys

import pytest
from places import anything, awkward_values, is_inert, is_word, render, run_shell

PYTHON = f"{sys.executable.rpartition('/')[0]}/python -S -X utf8"
WRITE = "import sys; sys.stdout.write"


def one_line(value):
    return not set(value) & set("\n\r\x85\u2028\u2029")


# The script, what it prints, and the values that must get through.
PLACES = [
    ('printf %s "<@>"', "<@>", anything),
    ("printf %s '<@>'", "<@>", anything),
    ('x="é@@"\'@\'; printf %s "$x"', "é@@@", anything),
    ("printf %s \"It's @, isn't it\"", "It's @, isn't it", anything),
    ('printf %s "$(printf "%s." "@")"', "@.", anything),
    ("printf %s {{ q | shell }}", "@", anything),
    ('f() { case "@" in "@") printf %s \'@\';; esac; }\nf', "@", anything),
    ("cat <<EOF\n@\nEOF", "@\n", anything),
    ("cat <<'EOF'\n@\nEOF\nprintf %s \"@\"", "@\n@", anything),
    ('cat <<"EOF" | cat\nEOFX\n  EOF\n"a" @ @\nEOF\n', 'EOFX\n  EOF\n"a" @ @\n', anything),
    ("cat <<EOF>f\n\\a $(echo b) @\nEOF\ncat f", "\\a b @\n", anything),
    ("cat <<A; cat <<\\B\n@\nA\n@\nB\n", "@\n@\n", anything),
    ("x=$(cat <<'EOF'\n@\n.\nEOF\n)\nprintf %s \"$x\"", "@\n.", anything),
    (": $((1<<2)) '<<X' # <<Y\ncat <<EOF\nE@\nEOF", "E@\n", anything),
    ("if true; then\n\tcat <<-EOF\n\t@\n\tEOF\nfi", "@\n", lambda v: "\n\t" not in f"\n{v}"),
    ('cat <<EOF\nx = "@"\nEOF', 'x = "@"\n', is_inert),
    ('printf %s \'{"a": "@"}\'', '{"a": "@"}', is_inert),
    ('printf %s "say \\"@\\""', 'say "@"', is_inert),
    ("printf %s @", "@", is_word),
    ('printf "<@>"', "<@>", is_word),
    ('printf %s "`printf "%s." "@"`"', "@.", is_word),
    ('printf %s "${unset:-@}"', "@", is_word),
    ('cat <<EOF\n$(printf %s "@")\nEOF', "@\n", is_word),
    ('sh -c "printf %s @"', "@", is_word),
    ("eval 'printf %s \"@\"'", "@", is_word),
    ('printf %s "printf %s @" | sh', "@", is_word),
    ("sh <<'EOF'\nprintf %s @\nEOF", "@", is_word),
    ("cat <<'EOF' | sh\nprintf %s @\nEOF", "@", is_word),
    ("eval \"$(cat <<'EOF'\nprintf %s @\nEOF\n)\"", "@", is_word),
    ('env A=1 sh -ec "printf %s {{ q | shell }}"', "@", anything),
    ('sh -c \'printf %s "$1"\' _ "@"', "@", anything),
    ('awk \'BEGIN { printf "%s", "@" }\'', "@", is_word),
    ("printf x # @\nprintf y", "xy", one_line),
    ("sh <<'OUT'\ncat <<EOF\n@\nEOF\nOUT", "@\n", lambda v: is_word(v) and v != "EOF"),
    ("sh <<'OUT'\nprintf %s \\\n@\nOUT", "@", is_word),
    ("sh <<'OUT'\nprintf x # {{ q | shell }}\nOUT", "x", lambda v: not set(v) & set("\r\n")),
    ("cat <<EOF\n$(printf %.0s ':)' \")\"; printf %s @)\nEOF", "@\n", is_word),
    ("cat <<EOF\n$(case a in a) printf %s @;; esac)\nEOF", "@\n", is_word),
    ("cat <<EOF\n$(printf %s '(' \"(\") it's @\nEOF", "(( it's @\n", anything),
    ("cat >f <<'EOF'\n@\nEOF\n: '(f)' \\\nf\ncat f", "@\n", anything),
]


def test_a_script_with_hundreds_of_placeholders():
    stanza = "cat <<EOF\n@\nEOF\ncat <<EOF\n\\a@\nEOF\n" + 'printf %s "@" >f && cat f && ' * 2
    value = "it's $1\nEOF"
    printed = run_shell(render("x.sh", f"{stanza}:\n" * 100, value))
    assert printed == f"{value}\n\\a{value}\n{value}{value}" * 100


def check(script, printed, accepts, shell, count=90):
    for value in awkward_values(script, count):
        result = render("x.sh", script, value)
        assert isinstance(result, str) == (accepts(value) and "\0" not in value), (value, result)
        if isinstance(result, str):
            assert run_shell(result, shell) == printed.replace("@", value), result


@pytest.mark.parametrize("shell", ["bash", "dash"])
@pytest.mark.parametrize(("script", "printed", "accepts"), PLACES)
def test_arbitrary_text_in_every_place(script, printed, accepts, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    check(script, printed, accepts, shell, 50)


@pytest.mark.parametrize(
    ("script", "printed", "accepts"),
    [
        ("printf %s $'<@>'", "<@>", anything),
        ('cat <<< "@"', "@\n", anything),
        ('[[ "@" == "@" ]] && printf %s "@"', "@", anything),
        ('a=("@"); printf %s "${a[0]}"', "@", lambda v: not set(v) & {"\1", "\x7f"}),
        ('for ((i=0; i<1; i++)); do printf %s "@"; done', "@", anything),
        ('#!/bin/bash\necho "@"', "@\n", lambda v: v != "-n"),
        ('echo -e "<@>"', "<@>\n", lambda v: "\\" not in v),
        ('bash <<< "printf %s @"', "@", is_word),
    ],
)
def test_places_that_only_bash_has(script, printed, accepts):
    check(script, printed, accepts, "bash")


@pytest.mark.skipif(not shutil.which("dash"), reason="needs dash")
def test_echo_under_sh_would_eat_a_backslash():
    check('#!/bin/sh\necho "<@>"', "<@>\n", lambda v: "\\" not in v, "dash")


@pytest.mark.parametrize(
    "script",
    [
        f"{PYTHON} -c '{WRITE}({{{{ q | json }}}})'",
        f"{PYTHON} - <<EOF\n{WRITE}({{{{ q | json }}}})\nEOF",
    ],
)
def test_json_carries_any_text_into_python(script):
    for value in awkward_values(script, 15):
        assert run_shell(render("x.sh", script, value)) == value


@pytest.mark.parametrize(
    "script",
    [
        '[[ "@" -eq 1 ]]',
        "echo $(( @ ))",
        'a["@"]=1',
        'let "@"',
        'declare -i n="@"',
        'sudo -u me bash -lc "echo @"',
        '"$SHELL" -c "echo @"',
        'sed -i "s/a/@/" f',
        'jq --arg a b ".x == @"',
        'ssh host "ls @"',
        'sqlite3 db "select @"',
        'trap "rm @" EXIT',
        'echo "@" | xargs rm',
        'source <(echo "x=@")',
        "python3 <<EOF\nx = @\nEOF",
        "eval echo {{ q | shell }}",
        'bash -c "echo {{ q | json }}"',
        "echo {{ q | json }}",
        'grep -q "@" f',
        'grep -A 1 "@" f',
        "cat > f <<'EOF'\ncut -d',' -f1\necho '@'\nEOF",
        "cat > f <<'EOF'\n# f()'s value, 'tis\nx = '@'\nEOF",
        'cat > f <<\'EOF\'\nx="$(echo "@")"\nEOF',
        "cat > f <<'EOF'\npython -c '\nprint(@)\n'\nEOF",
        "bash -euo pipefail <<'EOF'\necho @\nEOF",
        "cat > run.sh <<'EOF'\necho @\nEOF\nchmod +x run.sh && ./run.sh",
        "cat <<'EOF' > /app/s.py\nx = @\nEOF\ntimeout 5 python3 -u /app/s.py",
        *(
            f"mkdir -p d 2>/dev/null; {save} <<'EOF'{piped}\necho @\nEOF\n{run}"
            for save, piped in [("cat > r.sh", ""), ("cat", " | sudo tee -a /app/r.sh >/dev/null")]
            for run in [
                *("if bash r.sh; then :; fi", "A=1 bash r.sh", "bash < r.sh", "cat r.sh | sh"),
                *("timeout 5 ./r.sh", 'eval "$(cat r.sh)"', ". ./r.sh", "x=$(sh -e /app/r.sh)"),
            ]
        ),
        "cat > /usr/local/bin/go <<'EOF'\necho @\nEOF\ngo",
        'bash 2>/dev/null -c "echo @"',
        'echo "echo @" | (bash)',
        'echo "echo @" | { cd /; bash; }',
        "(cd . && bash) <<'EOF'\necho @\nEOF",
        "sed s/a/b/ <<'EOF' | bash\necho @\nEOF",
        '[ a \\> b ]; bash > f <<< "echo @"',
        'if then fi (\necho "@"',
        "cat <<EOF\n@\n",
        "echo \\\n@",
    ],
)
def test_text_that_would_be_interpreted_is_refused(script):
    assert not isinstance(render("x.sh", script, "a[$(touch pwned)] b"), str)


@pytest.mark.parametrize(
    "script",
    [
        'grep -qF "@" f',
        'cat > f <<< "@"',
        'echo ${a:$i:1} $((10#$n)) "${a:-a;b}"; exec 3<>f\necho "@"',
        '[[ "$a" =~ \\\\boxed\\{([^}]*)\\} ]]\n[ \\( -f a \\) -a "$a" \\> b ]\necho "@"',
        "cat > s.py <<'EOF'\n@ # saved, not run\nEOF\ncat s.py",
        "python3 - <<'EOF'\n# it's\nprint('A: ', {{ q | json }}, 'b')\nEOF",
        *(
            f"cat > {file} <<'EOF'\nQ: @\nEOF\n{use}"
            for file, use in [
                ("data.json", "python3 -c 'print(open(\"data.json\"))'"),
                ("data.json", "python3 - data.json <<'EOF'\nopen(\"data.json\")\nEOF"),
                ("data.json", "python3 check.py data.json < data.json"),
                ("exp.txt", "diff got.txt \\\n  exp.txt"),
                ("patch", "patch -p1 < patch"),
            ]
        ),
        'grep -c x "@"',
        'python3 check.py -c x "@"',
        "python3 check.py <<EOF\n@ x\nEOF",
        'awk -f prog "@"',
        "jq --arg a \"@\" '.x'",
        'export X="@"',
        'echo > f "@"',
        'echo "@"\necho a ) b',
        '[ "@" = "$(cat f)" ]',
    ],
)
def test_text_that_is_only_data_is_accepted(script):
    assert isinstance(render("x.sh", script, "it's [$x]"), str)


def test_a_statement_is_code_and_raw_is_never_escaped():
    script = 'if true; then\n  @\nfi\n@@\necho "{{ q | raw }}"'
    assert render("x.sh", script, "echo $x;") == script.replace("{{ q | raw }}", "@").replace(
        "@", "echo $x;"
    )
    assert not isinstance(render("x.sh", "{{ q | raw }}", "\0"), str)


def test_the_terminator_changes_only_when_it_must():
    assert render("x.sh", "cat <<'EOF'\n@\nEOF\n", "EOFS") == "cat <<'EOF'\nEOFS\nEOF\n"
    assert render("x.sh", "cat <<'EOF'\n@\nEOF\n", "EOF") == "cat <<'_END_1'\nEOF\n_END_1\n"


@pytest.mark.parametrize(
    ("script", "value", "printed"),
    [
        ("printf %s @", "a b", "a b"),
        ('printf %s "costs $@"', "20", "costs $20"),
        ('x=1; printf %s "$x@"', "y", "1y"),
        ('printf %s "\\@"', "$x", "\\$x"),
        ('printf "<@>\\n"', "100%", "<100%>\n"),
        ('#!/bin/sh\necho "a @"', "\\n", "a \\n\n"),
        ('echo "@"', "-n", "-n\n"),
        ('sh -c "printf %s @"', "a;b", "a;b"),
        ("sh -c \"printf %s '<@>'\"", "it's", "<it's>"),
        (PYTHON + " - <<'EOF'\nprint(f'a @ {1}')\nEOF", "it's", "a it's 1\n"),
        (f"{PYTHON} - <<'EOF'\nprint(@)\nEOF", {"a": None}, "{'a': None}\n"),
        ("echo @>f; cat f", "2", "2\n"),
        (f'{PYTHON} - <<EOF\nprint("@")\nEOF', 'a"$b', 'a"$b\n'),
        (f'{PYTHON} -c "print(\\"<@>\\")"', 'a"$b', '<a"$b>\n'),
    ],
)
def test_the_rewritten_line_works(script, value, printed):
    problem, lines = render("x.sh", script, value), script.split("\n")
    lines[problem.line - 1] = problem.fix.partition("\n")[2]
    assert run_shell(render("x.sh", "\n".join(lines), value)) == printed


@pytest.mark.parametrize(
    "script",
    [
        "read -d '' x <<'EOF'\n@\nEOF",
        'read x <<< "@"',
        "while read x; do :; done <<EOF\n@\nEOF",
        'echo >&2 -e "@"',
    ],
)
def test_what_would_eat_a_backslash(script):
    assert not isinstance(render("x.sh", script, "a\\nb"), str)
    assert isinstance(render("x.sh", script, "a $b"), str)
    harmless = script.replace("read", "read -r").replace(" -e", "")
    assert isinstance(render("x.sh", harmless, "a\\nb"), str)


def test_awk_would_read_escapes_in_a_variable():
    check('awk -v x="@" \'BEGIN { printf "%s", x }\'', "@", lambda v: "\\" not in v, "bash", 0)
