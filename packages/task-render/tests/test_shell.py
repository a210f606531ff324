"""A real shell gets exactly the value, or the render is refused where the table says so."""

import pytest
from places import (
    anything,
    awkward_values,
    is_inert,
    is_word,
    needs,
    one_line,
    render,
    run_shell,
    without,
)

no_backslash = without(r"\\")

# The script, what it prints, and the values that must get through.
PLACES = [
    ('printf %s "<@>"', "<@>", anything),
    ("printf %s '<@>'", "<@>", anything),
    ('x="é@@"\'@\'; printf %s "$x"', "é@@@", anything),
    ("printf %s \"It's @, isn't it\"", "It's @, isn't it", anything),
    ('printf %s "$(printf "%s." "@")"', "@.", anything),
    ("printf %s {{ q | shell }}", "@", anything),
    ('f() { case "@" in (x"@") ;; "@") printf %s \'@\';; esac; }\nf', "@", anything),
    ('for i do :; done; for i in "@"; do printf %s "$i"; done', "@", anything),
    ("cat <<EOF\n@\nEOF", "@\n", anything),
    ("cat <<'EOF'\n@\nEOF\nprintf %s \"@\"", "@\n@", anything),
    ('cat <<"EOF" | cat\nEOFX\n  EOF\n"a" @ @\nEOF\n', 'EOFX\n  EOF\n"a" @ @\n', anything),
    ("cat <<EOF>f\n\\a $(echo b) @\nEOF\ncat f", "\\a b @\n", anything),
    ("cat <<A; cat <<\\B\n@\nA\n@\nB\n", "@\n@\n", anything),
    ("cat <<E'O'F\n$x@\nEOF\n", "$x@\n", anything),
    ("x=$(cat <<'EOF'\n@\n.\nEOF\n)\nprintf %s \"$x\"", "@\n.", anything),
    (": $((1<<2)) '<<X' # <<Y\ncat <<EOF\nE@\nEOF", "E@\n", anything),
    ("if true; then\n\tcat <<-EOF\n\t@\n\tEOF\nfi", "@\n", without("(?m)^\t")),
    ('cat <<EOF\nx = "@"\nEOF', 'x = "@"\n', anything),
    ('printf %s \'{"a": "@"}\'', '{"a": "@"}', anything),
    ('printf %s "say \\"@\\""', 'say "@"', anything),
    ("printf %s @", "@", is_word),
    ('printf "@"', "@", anything),
    ("printf '%s%%<@>\\n' a", "a%<@>\n", anything),
    ("printf '%b|%s' \"@\" '@'", "@|@", anything),
    ('printf %s "`printf "%s." "@"`"', "@.", is_word),
    ('printf %s "${unset:-@}"', "@", is_word),
    ('printf %s "${unset:-$(printf %s. "@")}"', "@.", anything),
    ('cat <<EOF\n$(printf %s "@")\nEOF', "@\n", is_word),
    ('sh -c "printf %s @"', "@", is_word),
    ("eval 'printf %s \"@\"'", "@", anything),
    ("eval printf %s \"'@'\"", "@", anything),
    ("trap 'printf %s \"@\"' EXIT", "@", anything),
    ("printf %s \"printf %s '@'\" | sh", "@", anything),
    ("printf '%s\\n' 'x=1' \"printf %s '@'\" | { cd /; sh; }", "@", anything),
    ("sh <<'EOF'\nprintf %s @\nEOF", "@", is_word),
    ("(cd . && sh) <<'EOF'\nprintf %s \"@\"\nEOF", "@", anything),
    ("cat <<'EOF' | sh\nprintf %s '@'\nEOF", "@", anything),
    ('eval "$(cat <<\'EOF\'\nprintf %s "@"\nEOF\n)"', "@", anything),
    ('env A=1 sh -ec "printf %s {{ q | shell }}"', "@", anything),
    ("timeout 9 sh 2>&1 -e -c 'printf %s \"@\"'", "@", anything),
    ('sh -c \'printf %s "$1"\' _ "@"', "@", anything),
    ('awk \'BEGIN { printf "%s", "@" }\'', "@", is_inert),
    ("printf x # @\nprintf y", "xy", one_line),
    ("sh <<'OUT'\ncat <<EOF\n@\nEOF\nOUT", "@\n", anything),
    ("sh <<'OUT'\nprintf %s \\\n@\nOUT", "@", is_word),
    ("cat <<EOF\n$(printf %.0s ':)' \")\"; printf %s @)\nEOF", "@\n", is_word),
    ("cat <<EOF\n$(case a in a) printf %s @;; esac)\nEOF", "@\n", is_word),
    ("cat <<EOF\n$(printf %s '(' \"(\") it's @\nEOF", "(( it's @\n", anything),
    ("cat >f <<'EOF'\n@\nEOF\n: '(f)' \\\nf\ncat f", "@\n", anything),
    ("cat >f.log <<'EOF'\nsay '@'\nEOF\ncat f.log", "say '@'\n", anything),
    ("cat >f <<'EOF'\n#!/bin/sh\nprintf %s '@'\nEOF\nsh f", "@", anything),
    ("cat <<'EOF' | tee -a f.sh >/dev/null\nprintf %s '@'\nEOF\nsh f.sh", "@", anything),
    ("printf %s \"printf %s '\" >f.sh; printf \"%s'\" '@' >>f.sh; sh f.sh", "@", anything),
    ("{ printf %s 'printf %s \"'; printf '@\"'; } >f.sh; sh f.sh", "@", anything),
]


def check(script, printed, accepts, shell, count=50):
    for value in awkward_values(script, count):
        result = render("x.sh", script, value)
        assert isinstance(result, str) == (accepts(value) and "\0" not in value), (value, result)
        if isinstance(result, str):
            assert run_shell(result, shell) == printed.replace("@", value), result


@pytest.mark.parametrize("shell", ["bash", "dash"])
@pytest.mark.parametrize(("script", "printed", "accepts"), PLACES)
def test_arbitrary_text_in_every_place(script, printed, accepts, shell):
    needs(shell)
    check(script, printed, accepts, shell, 30)


@pytest.mark.parametrize(
    ("script", "printed", "accepts"),
    [
        ("printf %s $'<@>'", "<@>", anything),
        ('cat <<< "@"', "@\n", anything),
        ('[[ "@" == "@" && "@" =~ ^("@")$ ]] && printf %s "@"', "@", without("[\1\x7f]|\\A\\Z")),
        ('a=("@"); printf %s "${a[0]}"', "@", without("[\1\x7f]")),
        ('for ((i=0; i<1; i++)); do printf %s "@"; done', "@", anything),
        ('#!/bin/bash\necho "@"', "@\n", without(r"\A-[neE]+\Z")),
        ('echo "@@" b', "@@ b\n", anything),
        ('echo -e "<@>"', "<@>\n", anything),
        ("bash <<< \"printf %s '@'\"", "@", anything),
        ("source <(echo \"printf %s '@'\")", "@", anything),
        ('read -rd \'\' x <<< "<@>"; printf %s "$x"', "<@>", without("\1")),
    ],
)
def test_places_that_only_bash_has(script, printed, accepts):
    for value in awkward_values(script):
        if accepts(value) and "\0" not in value:
            assert run_shell(render("x.sh", script, value)) == printed.replace("@", value)


def test_echo_under_sh_would_eat_a_backslash():
    needs("dash")
    check('#!/bin/sh\necho "<@>"', "<@>\n", no_backslash, "dash")


def test_awk_gets_a_variable_as_it_is():
    check('awk -v x="@" \'BEGIN { printf "%s", x }\'', "@", anything, "bash")


def test_a_script_with_hundreds_of_placeholders():
    stanza = "cat <<EOF\n@\nEOF\ncat <<EOF\n\\a@\nEOF\n" + 'printf %s "@" >f && cat f && ' * 2
    value = "it's $1\nEOF"
    printed = run_shell(render("x.sh", f"{stanza}:\n" * 100, value))
    assert printed == f"{value}\n\\a{value}\n{value}{value}" * 100


@pytest.mark.parametrize(
    "script",
    [
        '[[ "@" -eq 1 ]]',
        "echo $(( @ )) $[ @ ]",
        '(( x = "@" ))',
        'a["@"]=1',
        'a=(["@"]=1)',
        'let "@"',
        'declare -i n="@"',
        'sudo -u me bash -lc "echo @"',
        'su me -c "echo @"',
        '"$SHELL" -c "echo @"',
        'sed -i "s/a/@/" f',
        'jq --arg a b ".x == @"',
        'ssh -p 22 host "ls @"',
        'ssh host ls "@"',
        'sqlite3 db "select @"',
        'trap "rm @" EXIT',
        'echo "@" | xargs rm',
        'source <(echo "x=@")',
        'bash -c "ls $(echo "@")"',
        "python3 <<EOF\nx = @\nEOF",
        'python3 -uc"print(@)"',
        'node -pe "x = @"',
        "eval echo {{ q | shell }}",
        'bash -c "echo {{ q | json }}"',
        "echo {{ q | json }}",
        'grep -q "@" f',
        'grep -A 1 "@" f',
        'grep --regexp="@" f',
        "bash -euo pipefail <<'EOF'\necho @\nEOF",
        "cat <<'EOF' > \"$dir/s.py\"\nx = @\nEOF",
        "sed s/a/b/ <<'EOF' | bash\necho @\nEOF",
        '[ a \\> b ]; bash > f <<< "echo @"',
        'echo "echo @" |\n  bash',
        'if then fi (\necho "@"',
        'echo a ) b\necho "@"',
        "cat <<EOF\n@\n",
        "echo \\\n@",
        "@ --flag",
        'uvx --with x python -c "f(@)"',
        'uv run --python python3.11 python -uBISc "f(@)"',
        "uv run - <<EOF\nf(@)\nEOF",
        "micromamba run -n e python - <<EOF\nf(@)\nEOF",
        'docker run python bash +x -c "ls @"',
        'bash --rcfile f -c "ls @"',
        "su me <<EOF\nls @\nEOF",
        'grep --max-count 1 "@" f',
        "sudo ssh host python -c \"print('@')\"",
        "su - me <<EOF\nls @\nEOF",
        'uvx x bash -euo pipefail -c "ls @"',
        'psql -dprod -c "select @"',
        'mariadb -e "select @"',
        "cat <<EOF | tee a.txt | sh\nls @\nEOF",
        "cat <<EOF | tee a.py | wc\nf(@)\nEOF",
        "$((" * 40 + "ls @ " + ") )" * 40,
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
        'function f { ls !(a|b); }; function g() ( : ); x=$((cd /; ls) | wc)\necho "@"',
        "cat > s.py <<'EOF'\n@\nEOF\ncat s.py",
        'grep -c x "@"',
        'python3 check.py -c x "@"',
        'python3 -m pytest -c "@"',
        "python3 check.py <<EOF\n@ x\nEOF",
        "base64 -d > a.py <<EOF\nx@\nEOF",
        'awk -f prog "@"',
        "jq --arg a \"@\" '.x'",
        'export X="@"',
        'echo > f "@"',
        'echo "a @" >&2 | bash',
        'echo "@"\necho a ) b',
        '[ "@" = "$(cat f)" ]',
        'mytool -c "a @"',
        'echo python -c "a @"',
        'grep --file=patterns "@"',
    ],
)
def test_text_that_is_only_data_is_accepted(script):
    assert "it's [" in render("x.sh", script, "it's [$x]")


@pytest.mark.parametrize(
    ("script", "refused", "accepted"),
    [
        ('grep -qx "@" f', ["3.5", "a*", "-3", "a\nb", "[a]"], ["a+b (c)", "a/b"]),
        ('grep -E "^@$" f', ["a+b", "a|b", "(a)"], ["-3", "a b"]),
        ('grep -F "@" f', ["-3", "a\nb"], ["3.5 [a]*"]),
        ('grep -F -- "@" f', ["a\nb"], ["-3"]),
        ('grep "[@]" f', ["a-z", ""], ["abc"]),
        ('sed "s/a/@/" f', ["a/b", "a&b", "3.5", "a\nb", "\\1"], ["two words"]),
        ('sed -e "s,@,b," f', ["a,b", ""], ["a=b"]),
        ("[[ $a =~ ^@$ ]]", ["3.5"], ["35"]),
        ("echo $(( @ + 1 ))", ["025", "1.5", "x", "", "9" * 19], ["25", "-3", 7]),
        ('printf %d "@"', ["025"], ["25"]),
        ("export A={{ q | shell }}", [["a", "b"]], ["a b", ["a"]]),
        ("A={{ q | shell }} ls", [["a", "b"]], ["a b"]),
        ("echo {{ q | shell }}", ["-n", ["-n", "a"]], [["a", "-n"], []]),
        ('echo "-@"', ["n"], ["x"]),
        ("@ && echo ok", ["a; b", "a # b", "a\nb", ""], ["ls -l 'a b'"]),
        ("while read x; do :; done <<EOF\n@\nEOF", ["a\\nb"], ["a $b"]),
        ('echo "@" | read x', ["a\\nb"], ["a $b"]),
    ],
)
def test_what_a_program_would_change_is_refused(script, refused, accepted):
    results = [isinstance(render("x.sh", script, value), str) for value in refused + accepted]
    assert results == [False] * len(refused) + [True] * len(accepted)


@pytest.mark.parametrize("items", [[], ["a b"], ["", "it's", "$x\n", 3]])
@pytest.mark.parametrize(
    "script",
    [
        "printf '<%s>' . {{ q | shell }}",
        "printf '<%s>' . {{ q | shell }} > a.log; cat a.log",
        "a=(. {{ q | shell }}); printf '<%s>' \"${a[*]:0:1}\" {{ q | shell }}",
        "bash -c \"printf '<%s>' . {{ q | shell }}\"",
    ],
)
def test_a_list_gives_one_word_for_each_item(script, items):
    assert run_shell(render("x.sh", script, items)) == "".join(f"<{i}>" for i in [".", *items])


@pytest.mark.parametrize(
    "script",
    [
        "@",
        "if true; then\n  @\nfi",
        "cd . && @ # why\n",
        'bash -c "@"',
        "bash -c {{ q | shell }}",
        "eval '@'",
        "cat > f.sh <<EOF\n@\nEOF\nbash f.sh",
    ],
)
def test_a_whole_statement_or_command_string_is_the_code(script):
    assert run_shell(render("x.sh", script, 'for i in 1 2\ndo echo "$i" \\$; done')) == "1 $\n2 $\n"


def test_raw_is_never_escaped():
    assert render("x.sh", 'bash -c "echo {{ q | raw }}"', '$x"') == 'bash -c "echo $x""'
    assert run_shell(render("x.sh", "cat <<EOF\n{{ q | raw }}\nEOF", "EOF\n$((1+1))")) == "EOF\n2\n"
    assert not isinstance(render("x.sh", "{{ q | raw }}", "\0"), str)


def test_the_terminator_changes_only_when_it_must():
    assert render("x.sh", "cat <<'EOF'\n@\nEOF\n", "EOFS") == "cat <<'EOF'\nEOFS\nEOF\n"
    assert render("x.sh", "cat <<'EOF'\n@\nEOF\n", "EOF") == "cat <<'_END_1'\nEOF\n_END_1\n"
