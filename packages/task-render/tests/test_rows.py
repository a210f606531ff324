import csv
import datetime
import decimal
import gzip
import io
import json
import random

import numpy
import pandas
import pyarrow
import pyarrow.parquet
import pytest

from task_render import ParameterizedError, Problems, RowFormat, RowReader
from templating import parse

ROWS = [
    {"task_id": "a", "question": 'Is "007", é; \u2028 ok?\nYes', "best_answer": "007"},
    {"task_id": "b", "question": "x", "best_answer": "1.10"},
]
CSV = 'task_id,Question,Best Answer\na,"Is ""007"", é; \u2028 ok?\nYes",007\nb,x,1.10\n'
SEMICOLONS = 'task_id;Question;Best Answer\na;"Is ""007"", é; \u2028 ok?\nYes";007\nb;x;1.10\n'
TABS = 'task_id\tQuestion\tBest Answer\na\t"Is ""007"", é; \u2028 ok?\nYes"\t007\nb\tx\t1.10\n'
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(rows, **options):
    problems = Problems()
    found = [{"task_id": r.task_id} | r.fields for r in RowReader(rows, **options).read(problems)]
    problems.raise_if_any()
    return found


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


def refusal(rows, **options):
    with pytest.raises(ParameterizedError) as caught:
        read(rows, **options)
    return str(caught.value)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.jsonl", LINES),
        ("r.jsonl", "\n " + LINES.replace("\n", " \r\n\r\n").rstrip()),
        ("r.jsonl", json.dumps(ROWS)),
        ("r.json", json.dumps(ROWS, indent=2)),
        ("r.json", LINES),
        ("r.csv", CSV),
        ("R.CSV", CSV.replace("7\nb", "7\r\nb").replace("r\n", "r\r\n").rstrip()),
        ("r.csv", CSV.replace("7\nb", "7\rb").replace("r\n", "r\r").rstrip()),
        ("r.csv", "\n,,\n" + CSV.replace("7\nb", "7\n,,\n\nb") + ",,\n"),
        ("r.csv", "My export,,\nFor the team\n" + CSV),
        ("r.csv", "Quiz, spring 2024, final\n\n" + CSV),
        ("r.csv", "Exported on,Monday\n\n" + CSV),
        ("r.csv", CSV.replace("r\n", "r,,\n").replace("7\n", "7,,\n")),
        ("r.csv", SEMICOLONS),
        ("r.csv", "Questions, answers, and more\n" + SEMICOLONS),
        ("r.csv", "sep=;\n" + SEMICOLONS),
        ("r.tsv", TABS),
        ("r.txt", TABS),
    ],
)
def test_every_way_to_save_the_same_rows(saved, name, text, encoding, packed):
    data = text.encode(encoding)
    assert read(saved(name + ".gz", gzip.compress(data)) if packed else saved(name, data)) == ROWS


def test_another_encoding_must_be_named(saved):
    file = saved("r.csv", "task_id,q\na,1\nb,é€\n".encode("cp1252"))
    assert refusal(file).startswith("r.csv:3: this line is not utf-8")
    assert "--encoding" in refusal(file)
    assert read(file, form=RowFormat(encoding="cp1252"))[1]["q"] == "é€"


def test_values_longer_than_a_chunk(saved):
    rows = [{"task_id": name, "q": "é" * 300_000, "n": "1"} for name in "ab"]
    assert (
        read(saved("r.csv", "task_id,q,n\n" + "".join(",".join(r.values()) + "\n" for r in rows)))
        == rows
    )
    assert read(saved("r.json", json.dumps(rows))) == rows
    many = [{"task_id": str(n), "q": [n / 7, True, None]} for n in range(9000)]
    assert read(saved("r.json", json.dumps(many))) == many


@pytest.mark.parametrize(
    ("name", "text", "fields"),
    [
        ("r.csv", "q\na b\nc; d\ne\n", [{"q": "a b"}, {"q": "c; d"}, {"q": "e"}]),
        ("r.csv", "My questions\n\nq\na\nb\n", [{"q": "a"}, {"q": "b"}]),
        ("r.csv", ",q,a\n0,x,y\n", [{"column_1": "0", "q": "x", "a": "y"}]),
        (
            "r.csv",
            "q,a\nx,\ny,\n z ,w\n",
            [{"q": "x", "a": ""}, {"q": "y", "a": ""}, {"q": " z ", "a": "w"}],
        ),
        ("r.csv", "q;a\n1,5;2,5\n3,5;4,5\n", [{"q": "1,5", "a": "2,5"}, {"q": "3,5", "a": "4,5"}]),
        ("r.csv", "q,a\nx;y;z,1\nu;v;w,2\n", [{"q": "x;y;z", "a": "1"}, {"q": "u;v;w", "a": "2"}]),
        ("r.tsv", 'q\ta\nHe said "Hi"\t5" disk\n', [{"q": 'He said "Hi"', "a": '5" disk'}]),
        ("r.csv", "userName,उत्तर,#\n1,2,3\n", [{"user_name": "1", "उत्तर": "2", "column_3": "3"}]),
        ("r.csv", "q,a,b\nx,y\n", [{"q": "x", "a": "y", "b": ""}]),
        ("r.csv", 'q, a\n"x, y", "z, w"\n', [{"q": "x, y", "a": "z, w"}]),
        (
            "r.csv",
            "Long text\n\nWhat is a?\nb\n",
            [{"long_text": "What is a?"}, {"long_text": "b"}],
        ),
        ("r.csv", "Riddles\n\nq\nWhat is a?\n", [{"q": "What is a?"}]),
        ("r.csv", "q,a\n\nx,y\nWhy?,z\n", [{"q": "x", "a": "y"}, {"q": "Why?", "a": "z"}]),
        ("r.csv", "sep=|\nq\nIf a, b\nIf c, d\n", [{"q": "If a, b"}, {"q": "If c, d"}]),
        (
            "r.tsv",
            "n\tq\ta\n1\tb, c\n2\td, e\n",
            [{"n": "1", "q": "b, c", "a": ""}, {"n": "2", "q": "d, e", "a": ""}],
        ),
        ("r.jsonl", '{"q": NaN}', [{"q": None}]),
    ],
)
def test_unusual_but_unambiguous_files(saved, name, text, fields):
    rows = read(saved(name, text), task_id=parse("{{ row_number }}"))
    assert rows == [{"task_id": str(n)} | row for n, row in enumerate(fields, 1)]


def test_a_header_answers_to_its_spelling(saved):
    file = saved("r.csv", "Best Answer,Q\nx,y\n")
    assert read(file, task_id=parse('{{ task_data["Best Answer"] }}{{ Q }}'))[0]["task_id"] == "xy"
    assert read(file, task_id=lambda row: row["Best Answer"])[0]["task_id"] == "x"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("r.csv", "task_id,q\na,1,2\nb,3,4\n", "r.csv:2: this row has more cells"),
        ("r.csv", "task_id,q\n\na,x,y\nb,z,w\nc,1\n", "r.csv:3: this row has more cells"),
        ("r.csv", "task_id,Q a,q-A\na,1,2\n", "r.csv:1: the headers 'Q a' and 'q-A'"),
        ("r.csv", 'task_id,q\na,"1\n2"\nb,"open\nc,3\n', "r.csv:4: this row's quoting is broken"),
        ("r.csv", "task_id,q;a\nx,1;2\n", "by commas or by semicolons"),
        ("r.csv", "task_id,q\na,1\ntask_id,q\n", "r.csv:3: this row repeats the header"),
        ("r.csv", "task_id,q\na,1\nb,2\nEnd of export\n", "r.csv:4: this line has no delimiter"),
        (
            "r.csv",
            "q\nWhy?\nTom has 3; Ann 4. Sum?\nx=1; y=2. Sum?\n",
            "either one column, or a title",
        ),
        ("r.tsv", "q\nIf a, then b\nIf c, then d\n", "either one column, or a title"),
        ("r.csv", "task_id,q\n", "there are no rows"),
        ("r.csv", "", "there are no rows"),
        ("r.csv", "task_id,q\na,1".encode("utf-16-le"), "--encoding utf-16-le"),
        ("r.xlsx", "PK", "Save the sheet as CSV"),
        ("r.parquet", "x", "not a Parquet file"),
        ("r.jsonl.gz", gzip.compress(LINES.encode())[:-9], "damaged or cut short"),
        (
            "r.jsonl",
            '{"task_id": "a", "q": {"k": 1, "k": 2}}',
            "r.jsonl:1: this row repeats the key",
        ),
        ("r.jsonl", '{"task_id": "a", "q": -Infinity}', "infinite"),
        ("r.jsonl", '{"task_id": "a", "q": 1e999}', "infinite"),
        ("r.jsonl", '{"task_id": "a", "q": ' + "9" * 5000 + "}", "too many digits"),
        ("r.jsonl", '\n{"task_id": "a", "q": "x\\ud835"}', "r.jsonl:2: field 'q' holds the lone"),
        ("r.jsonl", '{"task_id": "a"}\r{"task_id": "b"}', "more follows the row"),
        (
            "r.jsonl",
            '{"task_id": "Q1"}\n{"task_id": "q1"}',
            "r.jsonl:2: task_id 'q1' and 'Q1' (r.jsonl:1)",
        ),
        ("r.jsonl", '{"task_id": "HumanEval/0"}', "--id '{{ task_id | slug }}'"),
        ("r.jsonl", '{"id": 3}', "--id '{{ id | slug }}'"),
        (
            "r.json",
            '[\n{"task_id": "a"}\n{"task_id": "b"}]',
            "r.json:3: the array of rows breaks off",
        ),
        (
            "r.json",
            '[\n{"task_id": "a"},\n{"task_id":\n oops}]',
            "r.json:4: this is not valid JSON",
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_files_name_the_line_and_the_cause(saved, name, text, said):
    assert said in refusal(saved(name, text))


def test_the_nesting_limit(saved):
    def nested(depth):
        return saved("r.jsonl", '{"task_id": "a", "q": ' + "[" * depth + "]" * depth + "}")

    assert read(nested(99))
    for depth in (100, 200_000):
        assert "limit of 100 levels" in refusal(nested(depth))
    loop = {"task_id": "a"}
    loop["self"] = loop
    assert "limit of 100 levels" in refusal([loop])


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("r.jsonl", b'{"q": "', b"x"),
        ("r.json", b'[{"q": "', b"x"),
        ("r.csv", b'a,q\n1,"', b"x" * 1023 + b"\n"),
    ],
    ids=["lines", "array", "csv"],
)
def test_the_size_limit_holds_after_decompression(saved, name, start, filler):
    mebibyte = gzip.compress(filler * ((1 << 20) // len(filler)))
    assert "limit of 64 MiB" in refusal(saved(name + ".gz", gzip.compress(start) + mebibyte * 4096))


def test_too_many_rows_are_refused_before_most_are_read(saved):
    first = "".join(f'{{"task_id": {n}}}\n' for n in range(9000))
    reader, problems = (
        RowReader(saved("r.jsonl", first + '{"task_id": 0}\n' * 5_000_000)),
        Problems(),
    )
    assert len(list(reader.read(problems))) < 9000
    with pytest.raises(ParameterizedError, match="limit of 5 million"):
        problems.raise_if_any()


def test_numbers_run_on_across_files_and_ignore_the_choice(saved):
    files, by_number = [saved("r.csv", CSV), saved("r.jsonl", LINES)], parse("n{{ row_number }}")
    chosen = read(files, task_id=by_number, only=["n4", "n3"], limit=1)
    assert chosen == [ROWS[0] | {"task_id": "n3", "source_task_id": "a"}]


def test_rows_stream():
    endless = ({"task_id": n} for n in range(10**9))
    assert read(endless, limit=2) == [{"task_id": "0"}, {"task_id": "1"}]
    assert next(endless) == {"task_id": 2}


TYPED = {
    "task_id": 17,
    "day": datetime.date(2027, 1, 2),
    "time": datetime.datetime(2027, 1, 2, 3, 4),
    "price": decimal.Decimal("1.50"),
    "list": [1.5, float("nan")],
    "table": {"k": True},
}
PLAIN = {
    "task_id": "17",
    "day": "2027-01-02",
    "time": "2027-01-02T03:04:00",
    "price": 1.5,
    "list": [1.5, None],
    "table": {"k": True},
}


def test_typed_values_from_python_parquet_and_pandas(saved):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([TYPED]), "r.parquet")
    for rows in ([TYPED], "r.parquet", pandas.read_parquet("r.parquet").to_dict("records")):
        assert read(rows) == [PLAIN]
    assert read(pandas.DataFrame([TYPED])) == [PLAIN]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (numpy.int64(3), "3"),
        (numpy.bool_(True), "true"),
        (numpy.str_("a"), '"a"'),
        (numpy.array([[0.1]], "float32"), "[[0.1]]"),
        (numpy.array(0.5), "0.5"),
        (numpy.datetime64("2027-01-02T00:00:00.000000001"), '"2027-01-02T00:00:00.000000001"'),
        ([pandas.NaT, pandas.NA, numpy.datetime64("NaT", "s")], "[null, null, null]"),
        (decimal.Decimal("0.1234567890123456789012"), '"0.1234567890123456789012"'),
        ({1: (2,)}, '{"1": [2]}'),
    ],
    ids=repr,
)
def test_json_forms(value, text):
    assert json.dumps(read([{"task_id": "a", "v": value}])[0]["v"]) == text


@pytest.mark.parametrize(
    "value",
    [{1}, object(), float("inf"), "\ud835", {1: 1, "1": 2}],
    ids=lambda value: type(value).__name__,
)
def test_values_with_no_json_form(value):
    assert refusal([{"task_id": "a"}, {"task_id": "b", "v": [value]}]).startswith(
        "<rows>:2: field 'v'"
    )


@pytest.mark.parametrize("rows", [5, {"a": 1}, ["r.csv", {"a": 1}]])
def test_what_is_not_rows(rows):
    assert refusal(rows).startswith("<rows>: ")


@pytest.mark.parametrize("limit", [None, 2])
def test_a_file_that_changes_while_it_is_read(saved, limit):
    problems = Problems()
    for _ in RowReader(saved("r.jsonl", LINES), limit=limit).read(problems):
        saved("r.jsonl", LINES + "\n")
    with pytest.raises(ParameterizedError, match="changed while it was being read"):
        problems.raise_if_any()


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_read_the_same_however_a_spreadsheet_saves_them(saved, seed):
    rng = random.Random(seed)
    cells = ["", "7", "1,5", "a; b", "Is it, or not?", 'say "x"', "two\nlines", "tab\there", "word"]
    titles = [[], [], [["Results"]], [["Export, May 2027"], []], [["A title"], ["Made by us"], []]]
    for _ in range(250):
        header = rng.sample(["id", "Question", "Best Answer", "notes", "Level"], rng.randint(2, 5))
        rows = [[rng.choice(cells) for _ in header] for _ in range(rng.randint(1, 6))]
        rows = [row for row in rows if any(row)] or [["x"] * len(header)]
        lines = [*rng.choice(titles), header, *rows]
        lines.insert(rng.randint(0, len(lines)), [])
        if rng.random() < 0.5:
            lines = [line + [""] * (len(header) - len(line)) for line in lines]
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice(",;\t")).writerows(lines)
        found = read(saved("r.csv", text.getvalue()), task_id=parse("{{ row_number }}"))
        assert [list(row.values())[1:] for row in found] == rows, text.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t")
def test_prose_and_code_of_several_lines_are_cells(saved, delimiter):
    cells = [
        "7",
        "Read this, and then answer.\n\nWho came, Ann or Bo?",
        "def f(a,b):\n\treturn g(a,b)",
        'x = [1,2]\nprint("a, b")\n',
        "int f() {\n  return 1;\n}",
    ]
    rows = [[a, b, c] for a in cells for b in cells for c in cells]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["x", "y", "z"], *rows])
    found = read(saved("r.csv", text.getvalue()), task_id=parse("{{ row_number }}"))
    assert [list(row.values())[1:] for row in found] == rows
