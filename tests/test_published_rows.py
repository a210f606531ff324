"""Files of rows in the shapes in which benchmarks are published."""

import bz2
import gzip
import json
import lzma
import random
import subprocess
import sys

import pytest

import taskmint
from support import COMMAND, contents, json_lines, run, template, write

NUMBERED = taskmint.parse("n{{ row_number }}")
ROWS = [{"task_id": "a", "q": "1"}, {"task_id": "b", "q": "2"}]
QUESTIONS = [{"q": "2+2?"}, {"q": "3+3?"}]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    write(".", {name: content})
    return name


def rendered(text="{{ q }}", **options):
    """Each task's instruction, by its id."""
    taskmint.render(template("t", {"instruction.template.md": text}), "out", **options)
    files = contents("out").items()
    return {name.split("/")[0]: data.decode() for name, data in files if name.endswith(".md")}


def refused(text="{{ q }}", **options):
    with pytest.raises(taskmint.ParameterizedError) as caught:
        rendered(text, **options)
    return str(caught.value)


def task_with(name, text, value):
    """`value` is JSON."""
    rows = f'{{"task_id": "a", "q": "Q", "v": {value}}}\n'
    taskmint.render(template("t", {name: text, "tasks.jsonl": rows}), "out")
    return contents("out/a")[name.replace(".template", "")].decode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.template.md", "Say {{ v }}."),
        ("x.template.txt", "{{ v }}"),
        ("x.template.sh", 'echo "{{ v }}"\n'),
        ("x.template.sh", "echo '{{ v }}'\n"),
        ("x.template.sh", "cat <<'END'\n{{ v }}\nEND\n"),
        ("x.template.py", 'v = "{{ v }}"\n'),
        ("x.template.json", '{"v": "{{ v }}"}'),
        ("x.template.yaml", 'v: "{{ v }}"\n'),
        ("x.template.toml", 'v = "{{ v }}"\n'),
    ],
)
def test_null_is_no_text(name, text):
    with pytest.raises(taskmint.ParameterizedError, match=r"(?s)null.*default\(.*json"):
        task_with(name, text, "null")
    mended = text.replace("{{ v }}", '{{ v | default("none") }}')
    assert task_with(name, mended, "null") == text.replace("{{ v }}", "none")


@pytest.mark.parametrize(
    ("name", "text", "value", "expected"),
    [
        ("x.template.md", "{{ v | json }}", "null", "null"),
        ("x.template.json", '{"v": {{ v }}}', "null", '{"v": null}'),
        ("x.template.py", "v = {{ v }}\n", "null", "v = None\n"),
        ("x.template.md", "{{ v }}", '["\\u65e5本", {"é": null}]', '["日本", {"é": null}]'),
        ("x.template.md", "{{ v }}", '[1.10, {"k": 1e5}]', '[1.10, {"k": 1e5}]'),
        ("x.template.json", "[{{ v }}]", "1.10", "[1.10]"),
        ("x.template.py", "v = {{ v }}\n", "1e5", "v = 1e5\n"),
        ("x.template.toml", "v = {{ v }}\n", "0.00001", "v = 0.00001\n"),
        ("x.template.yaml", "v: {{ v }}\n", "1e5", "v: 1.0e+5\n"),  # YAML 1.1 needs both.
    ],
)
def test_values_are_written_as_they_were_typed(name, text, value, expected):
    assert task_with(name, text, value) == expected


def test_any_number_is_written_as_it_was_typed():
    rng = random.Random(0)

    def digits():
        return "".join(rng.choices("0000123456789", k=rng.randint(1, 11)))

    def number():
        whole, exponent = rng.choice([0, int(digits())]), rng.choice(["", "", "", "e5", "E-07"])
        return f"{rng.choice(['', '-'])}{whole}.{digits()}{exponent}"

    numbers = f"[{', '.join(number() for _ in range(20_000))}]"
    assert task_with("x.template.md", "{{ v }}", numbers) == numbers


def test_task_data_keeps_gyms_bytes():
    task_with("x.template.md", "{{ v }}", '[1.10, 1e5, 0.00001, "é"]')
    expected = b'{"q": "Q", "v": [1.1, 100000.0, 1e-05, "\\u00e9"]}\n'
    assert contents("out/a")["task_data.json"] == expected


def test_a_render_follows_a_number_that_is_typed_anew():
    for number in ("1.10", "1.1", "1.100", "1.10"):
        assert task_with("x.template.md", "{{ v }}", number) == number


@pytest.mark.parametrize(
    ("within", "top"),
    [
        ("examples", {"canary": "x", "examples": QUESTIONS}),
        ("data.test", {"data": {"train": [{"q": "no"}] * 9000, "test": QUESTIONS, "dev": []}}),
        ("v1.0", {"v1": 5, "v1.0": QUESTIONS}),
        (".", {"x7": QUESTIONS[0], "x9": QUESTIONS[1]}),
        ("test", {"test": {"x7": QUESTIONS[0], "x9": QUESTIONS[1]}, "version": 2}),
    ],
)
def test_rows_inside_an_object(within, top):
    rows = saved("r.json", json.dumps(top, indent=1))
    assert f"--within {within} (2 rows)" in refused(rows=rows, id=NUMBERED)
    assert rendered(rows=rows, id=NUMBERED, within=within) == {"n1": "2+2?", "n2": "3+3?"}


def test_the_key_of_a_row():
    for key in ("x7", "x8"):
        rows = saved("r.json", json.dumps({key: QUESTIONS[0]}))
        assert rendered("{{ row_key }}", rows=rows, within=".", id=NUMBERED) == {"n1": key}
    assert "--id '{{ row_key | slug }}'" in refused(rows=rows, within=".")


def test_an_object_that_is_one_row():
    row = {"q": "Q", "cases": [{"in": 1}]}
    assert rendered(rows=saved("r.json", json.dumps(row | {"task_id": "a"}))) == {"a": "Q"}
    files = [saved(name, json.dumps(row)) for name in ("a.json", "b.json")]
    assert rendered(rows=files, id=taskmint.parse("{{ row_file }}")) == {"a": "Q", "b": "Q"}


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("r.json", {"within": "exmples"}, "Its keys are: n, examples"),
        ("r.json", {"within": "n"}, "no list or object"),
        ("r.csv", {"within": "examples"}, "--within is for JSON"),
        ("r.json", {"columns": "q"}, "--columns is for tables"),
    ],
)
def test_options_that_dont_fit_the_file(name, options, said):
    assert said in refused(rows=saved(name, '{"n": 1, "examples": []}'), **options)


def test_a_folder_is_read_in_sorted_order():
    files = {"b.csv": "q\n2\n", "a.v1.jsonl.gz": gzip.compress(b'{"q": 1}'), "c.json": '{"q": 3}'}
    write("d", files | {"README.md": "Hello", ".hidden.jsonl": "x", "more/z.jsonl": "x"})
    found = rendered("{{ row_file }} {{ q }}", rows="d", id=NUMBERED)
    assert found == {"n1": "a.v1 1", "n2": "b 2", "n3": "c 3"}
    assert "no file of rows" in refused(rows=write("empty", {"README.md": ""}))


def test_a_render_follows_a_renamed_file(tmp_path):
    saved("d/old.jsonl", json_lines(ROWS[:1]))
    assert rendered("{{ row_file }}", rows="d") == {"a": "old"}
    (tmp_path / "d/old.jsonl").rename("d/new.jsonl")
    assert rendered("{{ row_file }}", rows="d") == {"a": "new"}


@pytest.mark.parametrize("name", ["r.tsv", "r.csv", "r.txt"])
def test_a_table_with_no_header(name):
    saved(name, "One, two, three?\t4\nFive, six?\t7\n")
    template("t", {"instruction.template.md": "{{ q }}|{{ a }}"})
    words = ("render", "t", "out", "--rows", name, "--id", "n{{ row_number }}", "--columns", "q,a")
    assert run(*words).returncode == 0
    assert contents("out")["n1/instruction.md"] == b"One, two, three?|4"
    assert "this row is a header" in refused(rows=saved(name, "Q,A\n1,2\n"), columns="q,a")


@pytest.mark.parametrize("before", [0, 500])
@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "lines",
    [
        ['x|"Open up|one', "y|2+2?|four", 'z|How long is 12"|a foot'],
        ['x|"Open up|one', 'y|print("")|four', 'z|12"|a foot'],
        ['x|"Open up|one', 'z|How long?|12"'],
        ['x|Say it|"Open', 'z|12"|a foot'],
        ['x|"Open [|0)', 'z|(1|2]"'],
        ['x|"Hi" he said|one'],
        ['x|"Never closed|one', "y|2+2?|four"],
    ],
)
def test_a_stray_quote_merges_no_rows(lines, delimiter, before):
    lines = [f"t{n}|Q|A" for n in range(before)] + lines
    rows = saved("r.csv", "\n".join(["id|q|a", *lines]).replace("|", delimiter))
    with pytest.raises(
        taskmint.ParameterizedError, match=rf"(?s)r.csv:{before + 2}: .*--no-quotes"
    ):
        list(taskmint.rows(rows))
    assert ["|".join(row.values()) for row in taskmint.rows(rows, quotes=False)] == lines


def test_quotes_settles_a_cell_whose_lines_could_be_rows():
    rows = saved("r.csv", 'task_id,q,a\nx,"1,2\n3,4",y\n')
    assert "--quotes" in refused(rows=rows)
    assert "--quotes" in refused(rows=saved("s.csv", 'task_id;q;a\nx;"a = 1;\nreturn a;";y\n'))
    assert rendered(rows=rows, quotes=True) == {"x": "1,2\n3,4"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.jsonl.gz", gzip.compress),
        ("r.jsonl.bz2", bz2.compress),
        ("r.jsonl.xz", lzma.compress),
        ("r.jsonl", lzma.compress),
        # One Zstandard frame that holds one raw block.
        ("r.jsonl.zst", lambda b: b"(\xb5/\xfd\0\0" + (len(b) << 3 | 1).to_bytes(3, "little") + b),
    ],
)
def test_compressed_files(name, text):
    data = text(json_lines(ROWS).encode())
    assert rendered(rows=saved(name, data)) == {"a": "1", "b": "2"}
    assert "damaged or cut short" in refused(rows=saved(name, data[:-9]))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("r.yaml", "- q: a, b\n- q: c, d\n", "YAML can't be read"),
        ("r.yml.gz", gzip.compress(b"- q: a\n"), "YAML can't be read"),
        ("r.xlsx", b"PK\3\4", "a workbook can't be read"),
        ("r.csv", b"PK\3\4", "an archive can't be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(name, content, said):
    assert said in refused(rows=saved(name, content))


def test_files_of_rows_at_the_root_stay_out_of_tasks():
    left = ["train.jsonl", "a.ndjson", "b.CSV", "c.tsv.gz", "d.parquet", "tasks.jsonl.bak"]
    kept = ["config.json", "environment/data.csv", "tests/cases.jsonl"]
    taskmint.render(template("t", dict.fromkeys(left + kept, "{}")), "out")
    assert set(contents("out/a")) == {*kept, "instruction.md", "task.toml", "task_data.json"}


def refusal_under_caps(rows, *words):
    """With a gigabyte of memory. The cap on processor time only ends a run that would not end."""
    capped = ["bash", "-c", 'ulimit -v 976562 -t 120; exec "$@"', "-"] * (sys.platform == "linux")
    command = [*capped, *COMMAND, "render", template("t"), "out", "--rows", rows, *words]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1, result.stderr
    return result.stderr


def packed(name, start, unit, mebibytes):
    mebibyte = gzip.compress(unit.encode() * ((1 << 20) // len(unit.encode())))
    return saved(f"{name}.gz", gzip.compress(start.encode()) + mebibyte * mebibytes)


@pytest.mark.parametrize(
    ("name", "start", "unit", "said"),
    [
        ("r.jsonl", "", "{x\n", "stopped after 10,000 bad rows"),
        ("r.json", "[", "1,", "stopped after 10,000 bad rows"),
        ("r.csv", "task_id,q\n", "a,b,c\n", "stopped after 10,000 bad rows"),
        ("r.jsonl", "", '{"task_id": "a", "q": 1}\n', "stopped after 10,000 bad rows"),
        ("r.jsonl", "", "\n", "blank lines are over"),
        ("r.csv", "task_id,q\n", "\n", "blank lines are over"),
        ("r.csv", 'task_id,q\na,"', "\n", "lines a row"),
        ("r.json", '[{"q": "', "\U0001f600", "64 MiB a row"),
        ("r.json", '[{"q": [', "{},", "64 MiB a row"),
    ],
    ids=ascii,
)
def test_small_files_that_unpack_without_end(name, start, unit, said):
    assert said in refusal_under_caps(packed(name, start, unit, 200))


def test_millions_of_identical_rows_with_derived_ids():
    rows = packed("r.json", "[", '{"q":{},"a":1},', 100)
    assert "limit of 5 million" in refusal_under_caps(rows, "--id", "n{{ row_number }}")
