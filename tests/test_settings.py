"""taskmint.toml: its keys, its Jinja, and what is said when either is wrong."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import taskmint
from support import MANIFEST, NAMED, contents, json_lines, run, signatures, template, write

ROW = {"task_id": "a", "q": " x ", "n": 3, "items": ["b", "a"], "meta": {"items": 1}, "none": None}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_settings(text, files=None, **more):
    return taskmint.Dataset(template("t", {"taskmint.toml": text} | (files or {}), **more))


def computed(source, row=ROW):
    dataset = with_settings(f"[fields]\nx = {json.dumps(source)}", rows=[row])
    return json.loads(dataset.show("a")["task_data.json"])["x"]


def problems(dataset):
    with pytest.raises(taskmint.ParameterizedError) as caught:
        dataset.render("out")
    assert not Path("out").exists()
    return caught.value.problems


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("{{ n + 1 }}", 4),
        ("{{ '1.10' }}", "1.10"),
        ("{{ n }}{{ n }}", "33"),
        (" {{ items }}\n", ["b", "a"]),
        (" {{ q }}\n", "  x \n"),
        ("{{ none }}", None),
        ("a {{ items }} {{ n > 1 }}", 'a ["b", "a"] true'),
        ("{{ meta.items }}", 1),
        ("{{ meta.keys() }}", ["items"]),
        ("{{ items | map('upper') }}", ["B", "A"]),
        ("{{ '' ~ (items | reverse) }}", '["a", "b"]'),
        ("{{ {'b': 1, 'a': 1, 'c': 1}.keys() - ['c'] }}", ["a", "b"]),
        (
            "{{ q | strip | slug }}-{{ items | shell }}-{{ '<' | html }}{{ q | json }}",
            'x-b a-&lt;" x "',
        ),
        ("{{ none | default('d') }}{{ gone | default('e') }}{{ 0 | default('f') }}", "de0"),
        ("{{ 'a' if n > 5 }}", ""),
        ("{{ '%04d' % row_number }}-{{ task_id }}-{{ '{:>2}'.format(n) }}", "0001-a- 3"),
        ("  {% for i in items %}\n{{ loop.index }}{{ i }}\n  {% endfor %}\n", "1b\n2a\n"),
        (
            "{% set ns = namespace(s=0) %}{% for a, b in [(1, 2)] %}"
            "{% set ns.s = b %}{% endfor %}{{ ns.s }}",
            "2",
        ),
        ("{{ [1, true, ['a']] | join(' ') }} {{ '%s' % (items,) }}", '1 true ["a"] ["b", "a"]'),
        (
            "{{ [meta] | join(attribute='items') }} {{ '%(n)02d' | format(n=n) }} {{ 7 % 4 }}",
            "1 03 3",
        ),
        ("{{ ('x' * 4200000) | length }}", 4200000),
        ("{{ range(8) | shuffle('seed') | first }}", 2),
        ("{{ '{} {!s} {a[k]}'.format(items, true, a={'k': {}}) }}", '["b", "a"] true {}'),
        ("{{ '{a} {b:.1f}'.format_map({'a': false, 'b': 1}) }}", "false 1.0"),
        (
            "{{ '{:>5}|{:s}|{:5}|{:03}'.format(true, false, '1.10' | fromjson, 7) }}",
            " true|false| 1.10|007",
        ),
        ("{{ 'a1' | replace('a', true) | replace(1, items, 1) }}", 'true["b", "a"]'),
        ("{{ '<a' | e | replace('a', '<br>') }}", "&lt;<br>"),
        ("{{ {'a': true} | urlencode }} {{ [('b', false)] | urlencode }}", "a=true b=false"),
        ("{{ {'a': true, 'b': none, 'c': 'x' if false} | xmlattr }}", ' a="true"'),
        ("{{ {true: [true]} | urlencode }}", "true=%5Btrue%5D"),
        ("{{ true | e }} {{ items | safe }}", 'true ["b", "a"]'),
        ("{{ ('\\n' ~ '[1]\\n') | fromjson }}", [1]),
        ("{{ '%s %d' % (true, true) }}", "true 1"),
        ("{{ '[1.10, 1e5]' | fromjson | join(' ') }}", "1.10 1e5"),
        ("{{ dict(zip(items, '[1, 2]' | fromjson)) }}", {"b": 1, "a": 2}),
        (
            "{{ '%(text)s' | format(text=q) | trim | replace('x', 'y') }} {{ '%s' % meta }}",
            'y {"items": 1}',
        ),
        ("{{ '{{ n }}' }}", "{{ n }}"),
        ("{{ (range(8) | list) | shuffle('seed') }}", [2, 7, 0, 5, 3, 4, 6, 1]),
        (["{{ n }}", 2.5], [3, 2.5]),
    ],
)
def test_what_an_expression_gives(source, value):
    assert computed(source) == value


def test_shuffle_depends_on_the_seed_and_is_fair():
    rows = [{"task_id": f"t{n}", "q": n} for n in range(600)]
    settings = "fields.x = \"{{ ['a', 'b', 'c'] | shuffle(q) | join }}\""
    with_settings(settings, {"instruction.template.md": "{{ x }}"}, rows=rows).render("out")
    orders = [path.read_text() for path in Path("out").glob("*/instruction.md")]
    assert len(set(orders)) == 6
    assert all(70 < orders.count(order) < 130 for order in orders)


def test_fields_chain_and_a_replaced_column_shows_only_in_files_and_the_id():
    text = 'id = "{{ q }}"\n[fields]\nq = "new{{ q }}"\nb = "{{ q }}!"\nc = "{{ b }}?"'
    python = {
        "q": ("new", taskmint.dataset_field("q")),
        "b": lambda r: r["q"] + "!",
        "c": lambda r: r["b"] + "?",
    }
    from_python = taskmint.Dataset(template("p"), id=taskmint.dataset_field("q"), fields=python)
    for dataset in (with_settings(text), from_python):
        data = json.loads(dataset.show("new1")["task_data.json"])
        assert data == {"q": "new1", "b": "1!", "c": "1!?", "source_task_id": "a"}


def test_where_sees_the_row_as_read_and_other_rows_still_count():
    rows = "Split,Best Answer\ntrain,0\ntest,1\ntrain,2\ntest,3\n"
    text = """rows = "../r.csv"\nwhere = "Split == 'test'"\nid = "n{{ row_number }}"\n"""
    write(".", {"r.csv": rows})
    dataset = with_settings(text + 'fields = {split = "train", q = "{{ best_answer }}"}')
    assert dataset.render("out", limit=1).created == ("n2",)
    assert dataset.render("out").created == ("n4",)
    assert sorted(contents("out/n4")) == ["instruction.md", "task.toml", "task_data.json"]


def test_only_takes_a_derived_id_or_else_the_rows_own():
    rows = [{"task_id": name, "q": name} for name in ("2", "x/1", "y")]
    dataset = with_settings('id = "{{ row_number }}"', rows=rows)
    assert dataset.render("out", only=["x/1", "3"]).created == ("3", "2")
    assert dataset.show("2")["instruction.md"] == dataset.show("x/1")["instruction.md"] == b"x/1\n"


def test_options_override_the_file_and_what_it_named_stays_out_of_tasks():
    files = {"data/own.jsonl": json_lines([{"q": "secret"}]), "images/a": "secret"}
    with_settings('rows = "data/own.jsonl"\nfiles = "images"\nid = "x{{ q }}"', files)
    write(".", {"other.jsonl": json_lines([{"q": 1}]), "elsewhere/a": ""})
    run("render", "t", "out", "--rows", "other.jsonl", "--id", "y{{ q }}", "--files", "elsewhere")
    assert sorted(contents("out")) == ["y1/instruction.md", "y1/task.toml", "y1/task_data.json"]


def test_variants_are_laid_over_the_template_in_order():
    files = {
        "tests/run.template.sh": "{{ only_in_plain_rows }}",
        "tests/kept": "base",
        "variants/README.md": "",
        "variants/go/README.md": "",
        "variants/go/tests/run.sh": "go",
        "variants/go/task.toml": NAMED.replace("org", "go"),
        "variants/go/{{ task_id }}.template.txt": "go",
        "variants/gpu/tests/run.template.sh": "echo '{{ q }}'",
        "variants/gpu/c.txt": "gpu",
        "dataset.toml": MANIFEST,
    }
    rows = [
        {"task_id": "a", "q": 1, "language": "", "gpus": 0, "only_in_plain_rows": "plain"},
        {"task_id": "b", "q": 2, "language": "go", "gpus": 0},
        {"task_id": "c", "q": 3, "language": "go", "gpus": 1},
    ]
    text = """task_data = false\nvariants = ["{{ language }}", "{{ 'gpu' if gpus else '' }}"]"""
    with_settings(text, files, rows=rows).render("out")
    made = {k: v.decode() for k, v in contents("out").items() if "instruction" not in k}
    assert all(name in made.pop("dataset.toml") for name in ['"go/c"'])
    assert made == {
        **{f"{task}/tests/kept": "base" for task in "abc"},
        "a/task.toml": NAMED.replace("blank", "a"),
        "b/task.toml": NAMED.replace("org/blank", "go/b"),
        "c/task.toml": NAMED.replace("org/blank", "go/c"),
        "a/tests/run.sh": "plain",
        "b/tests/run.sh": "go",
        "c/tests/run.sh": "echo '3'",
        "b/b.txt": "go",
        "c/c.txt": "gpu",
    }


def test_without_the_key_variants_is_an_ordinary_folder():
    assert "variants/go/a" in with_settings("", {"variants/go/a": ""}).show("a")


def test_marked_files_keep_their_names():
    files = {
        "solution/a.sh": 'echo "{{ q }}"',
        "solution/b.sh": "{{ q }}",
        "task.toml": "n = {{ q }}",
    }
    shown = with_settings('marked = ["*.sh", "!b.sh", "/task.toml"]', files).show("a")
    assert [shown[name] for name in files] == [b'echo "1"', b"{{ q }}", b"n = 1"]


def test_files_beside_the_tasks_come_and_go():
    files = {"README.md": "read me", "LICENSE": "free"}
    report = with_settings('beside = ["README.md", "LICENSE"]', files).render("out")
    assert (report.created, report.dataset_files) == (("a", "b"), ("LICENSE", "README.md"))
    assert (contents("out")["README.md"], "a/LICENSE" in contents("out")) == (b"read me", False)
    report = with_settings('beside = "README.md"').render("out", only="a")
    assert (report.kept, report.removed, report.dataset_files) == (("b",), (), ("LICENSE",))


@pytest.mark.parametrize(
    ("name", "text", "is_refused"),
    [
        ("instruction.template.md", "{{ q | json }}", True),
        ("instruction.template.md", "{{ task_data }}", True),
        ("instruction.template.md", "{{ task_data['Q'] }}", True),
        ("environment/data/{{ q }}.template.txt", "", True),
        ("environment.template", "{{ q | files }}", True),
        ("steps/one/instruction.template.md", "{{ q }}", True),
        ("steps/one/workdir/a.template.txt", "{{ q }}", True),
        ("variants/v/instruction.template.md", "{{ q }}", True),
        ("trajectory.template.json", "{{ q }}", True),
        ("instruction.template.md", "{{ meta.answer[0] }}", True),
        ("instruction.template.md", "{{ meta }}", True),
        ("task.template.toml", 'environment.env.A = "{{ q }}"', True),
        ("task.template.toml", 'environment.env.A = """\n{{ q }}\n"""', True),
        ("task.template.toml", "[environment.env]\n{{ q | raw }}", True),
        ("task.template.toml", 'environment.env.A = "17{{ task_id }}"', False),
        ("task.template.toml", 'verifier.env.A = "{{ q }}"', False),
        ("instruction.template.md", "{{ meta.other | default('') }}", False),
        ("instruction.template.md", "{{ task_data.other | default('') }}", False),
        ("steps/one/tests/a.template.txt", "{{ task_data }}", False),
    ],
)
def test_a_hidden_field_never_reaches_the_agent(name, text, is_refused):
    dataset = with_settings(
        'hidden = ["q", "meta.answer"]\nvariants = []',
        {"instruction.template.md": "", "task.toml": None if "toml" in name else "", name: text},
    )
    if is_refused:
        (problem,) = [p for p in problems(dataset) if "would show the agent" in p.message]
        assert (problem.file, problem.line) == (f"t/{name}", 1 + ("\n" in text))
    else:
        assert dataset.render("out").created == ("a", "b")


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("\nvarients = []", 2, "Did you mean 'variants'?"),
        ("hidden = true", 1, "must be a list of strings"),
        ("id = {{ q }}", 1, "this is not TOML"),
        ("[fields]\nhidden = ['q']", 2, "stands in [fields]"),
        ("id = '''\nx = 1'''\n[fields]\n# x = 2\nx = '{{ q + }}'", 5, "fields.x can't be read"),
        ('[fields]\nx = """\n{{ q }}\n{% if %}"""', 4, "fields.x can't be read"),
        ("fields.x = '{{ q | stirp }}'", 1, "Did you mean 'strip'?"),
        ("fields.x = '{{ [q] | random }}'", 1, "no filter 'random'"),
        ("fields.x = '{{ lipsum() }}'", 1, "no field 'lipsum'"),
        ("fields.x = '{% include \"a\" %}'", 1, "can't read other files"),
        ("fields.x = '{{ q.__class__ }}'", 1, "unsafe"),
        ("fields.x = '{{ [q].append(1) }}'", 1, "unsafe"),
        ("fields.x = '{{ [qq] }}'", 1, "Did you mean 'q'?"),
        ("fields.x = 'a {{ q.split }}'", 1, "call it with ()"),
        ("fields.x = 'a {{ none }}'", 1, "null"),
        ("fields.x = '{{ [q, none] | join }}'", 1, "null"),
        ("fields.x = '{{ \"%s\" % q.strip }}'", 1, "call it with ()"),
        ("where = '{{ q }} == 1'", 1, "can't be read as Jinja"),
        ("[fields]\nwhere = '{{ q }}'", 2, "stands in [fields]"),
        ("[fields]\nid = '{{ q }}'", 2, "stands in [fields]"),
        ("\nrows = 'gone.csv'", 2, "does not exist"),
        ("files = 'gone'", 1, "does not exist"),
        ("fields.x = '{{ none | trim }}'", 1, "null"),
        ("fields.x = '{{ none | e }}'", 1, "null"),
        ("fields.x = '{{ q | replace(q, none) }}'", 1, "null"),
        ("fields.x = '{{ \"{}\".format(none) }}'", 1, "null"),
        ("where = '{{- q | int < 0 }}'", 1, "true for none"),
        ("where = 'q > 1'", 1, "where fails with TypeError"),
        ("where = 'q == 1'", 1, "true for none of the 2 rows"),
        ("variants = ['g{{ q }}']", 1, "no folder variants/g1"),
        ("files = '..'", 1, "inside the template"),
        ("marked = ['instructions.md']", 1, "matches no file"),
        ("beside = ['../x']", 1, "no file at the template's root"),
        ("beside = ['task.toml']", 1, "no file at the template's root"),
        ("hidden = ['qq']", 1, "Did you mean 'q'?"),
    ],
)
def test_a_mistake_gets_its_line_and_a_fix(text, line, says):
    (problem,) = [p for p in problems(with_settings(text)) if p.file == "t/taskmint.toml"]
    assert (problem.line, says in problem.message, bool(problem.fix)) == (line, True, True)


def test_all_mistakes_are_told_at_once_and_change_nothing():
    template("t")
    taskmint.render("t", "out")
    before = signatures("out")
    text = "hiden = []\nvariants = ['{{ q }}']\n[fields]\na = '{{ 1 // (q | int - 1) }}'\n"
    text += "b = '{{ a }}'\nc = '{{'"
    with_settings(text, {"variants/1/x.template.md": "{{ b }} {{ c }}", "y.template.md": "{{ z }}"})
    errors = json.loads(run("render", "t", "out", "--json").stdout)["errors"]
    assert [(e["file"], e["line"], e["row"]) for e in errors] == [
        ("t/taskmint.toml", 1, None),
        ("t/taskmint.toml", 6, None),
        ("t/taskmint.toml", 4, "t/tasks.jsonl:1"),
        ("t/y.template.md", 1, "t/tasks.jsonl:1"),
        ("t/taskmint.toml", 2, "t/tasks.jsonl:2"),
    ]
    assert signatures("out") == before


DOUBLING = "{%% set n = namespace(x=%s) %%}{%% for i in range(99) %%}"
DOUBLING += "{%% set n.x = %s %%}{%% endfor %%}{{ n.x }}"


@pytest.mark.parametrize(
    "source",
    [
        "{{ 'x' * 10**12 }}",
        "{{ 'x' * 100000000 }}",
        "{{ [q] * 10**10 }}",
        "{{ 'x'.ljust(60000000) | list }}",
        "{% set s = 'x' * 50000000 %}{% for a in range(99999) %}{{ 'y' in s }}{% endfor %}",
        "{{ 9 ** (9 ** 12) }}",
        "{{ '%99999999999d' % 1 }}",
        "{{ '%*d' | format(10**11, 1) }}",
        "{{ '{:{w}}'.format(1, w=10**11) }}",
        "{{ q.center(10**11) }}",
        "{{ ('\\n' * 100000) | indent(10**6, blank=true) }}",
        "{{ [q] | batch(10**11, 1) }}",
        "{{ [q] | slice(10**11) }}",
        "{{ ('x' * 10**6) | replace('x', 'y' * 10**6) }}",
        "{{ range(100000) | join('y' * 10**6) }}",
        "{{ range(100000) | map('string') | map('center', 10**6) }}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% set x %}{% for a in range(99999) %}{% for b in range(99) %}"
        + "x" * 999
        + "{% endfor %}{% endfor %}{% endset %}",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n else '' }}{% endmacro %}{{ f(60) }}",
        DOUBLING % ("q", "n.x ~ n.x"),
        DOUBLING % ("[q]", "[n.x, n.x]"),
        DOUBLING % ("3", "n.x * n.x"),
    ],
    ids=lambda source: source[:30],
)
def test_a_runaway_expression_is_refused_by_a_limit(source):
    with_settings(f"fields.x = {json.dumps(source)}")
    done = run(
        "render",
        "t",
        "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
    )
    assert (
        done.returncode,
        "t/taskmint.toml:1: fields.x fails: it is over the limit" in done.stderr,
    ) == (1, True)


def test_an_unchanged_render_does_not_import_jinja():
    with_settings("id = 'x{{ q }}'\nwhere = 'q'\nvariants = ['']\nfields.a = '{{ q }}'")
    code = "import sys, taskmint; taskmint.render('t', 'out'); print('jinja2' in sys.modules)"
    printed = [subprocess.check_output([sys.executable, "-c", code]) for _ in range(3)]
    assert (printed[0], printed[2]) == (b"True\n", b"False\n")


def test_the_fields_together_are_held_to_the_rows_limit():
    (problem,) = problems(with_settings("[fields]\na = '{{ q * 40000000 }}'\nb = '{{ a }}'"))
    assert (problem.line, "over the limit" in problem.message) == (3, True)


def test_jinja_can_not_reach_files_through_a_path():
    rows = [{"task_id": "a", "q": Path("t/task.toml")}]
    with_settings("fields.q = '{{ q.stem }}'\nfields.x = '{{ q.read_text() }}'")
    (problem,) = problems(taskmint.Dataset("t", rows=rows))
    assert (problem.line, "unsafe" in problem.message) == (2, True)


def test_a_rows_files_replace_nothing_even_from_a_variant():
    files = {"tests/test.sh": "", "variants/v/tests.template": "{{ q | files }}"}
    dataset = with_settings("variants = 'v'", files, rows=[{"task_id": "a", "q": {"test.sh": ""}}])
    assert "would both be tests/test.sh" in problems(dataset)[0].message
