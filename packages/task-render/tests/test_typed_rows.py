"""Parquet, and the tables of Arrow, pandas and Polars."""

import datetime
import json
import subprocess
import sys
from decimal import Decimal

import numpy
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from task_render import ParameterizedError, Problems, RowFormat, RowSource
from templating import as_json

F32, NS = pa.float32(), pa.timestamp("ns")
COLUMNS = [
    (pa.array([0.1], F32), "0.1"),
    (pa.array([None], F32), "null"),
    (pa.array([float("nan")], F32), "null"),
    (pa.array([3.4028235e38], F32), "3.4028235e+38"),
    (pa.array(numpy.array([0.1], "float16")), "0.1"),
    (pa.array([0.1], F32).dictionary_encode(), "0.1"),
    (pa.array([[[0.1, None]]], pa.list_(pa.large_list(F32))), "[[0.1, null]]"),
    (pa.array([[0.1]], pa.list_(F32, 1)), "[0.1]"),
    (pa.array([{"a": 0.1, "b": 2}], pa.struct({"a": F32, "b": pa.int8()})), '{"a": 0.1, "b": 2}'),
    (pa.array([[("k", 0.1)]], pa.map_(pa.string(), F32)), '{"k": 0.1}'),
    (pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string())), '{"k": "v"}'),
    (pa.array([["a", None, "a"]]), '["a", null, "a"]'),
    (pa.array([Decimal("19.90")]), "19.90"),
    (pa.array([Decimal("0.00000010")]), "0.00000010"),
    (pa.array([[Decimal("1.50")]]), "[1.50]"),
    (pa.array([' {"k": [1.10]} '], pa.json_()), '{"k": [1.10]}'),
    (pa.ListArray.from_arrays([0, 2], pa.array(["[1]", None], pa.json_())), "[[1], null]"),
    (pa.array([1500], pa.duration("ms")), '"PT1.5S"'),
    (pa.array([-1], pa.duration("ns")), '"-PT0.000000001S"'),
    (pa.array([100], pa.duration("s")), '"PT100S"'),
    (pa.array([0], NS), '"1970-01-01T00:00:00"'),
    (pa.array([[-1]], pa.list_(NS)), '["1969-12-31T23:59:59.999999999"]'),
    (pa.array([1], pa.timestamp("ns", "+02:00")), '"1970-01-01T02:00:00.000000001+02:00"'),
    (pa.array([1001], pa.time64("ns")), '"00:00:00.000001001"'),
    (pa.array([datetime.date(2027, 1, 2)]), '"2027-01-02"'),
]
TABLE = pa.table({f"c{n}": column for n, (column, _) in enumerate(COLUMNS)})
READ = """
import sys
class NoPandas:
    def find_spec(self, name, *_):
        if name == "pandas" and sys.argv[2] == "without":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)
sys.meta_path.insert(0, NoPandas())
from task_render import *
from templating import as_json
for _, _, row in RowSource(sys.argv[1], RowFormat()).records(Problems()):
    print(*map(as_json, row.values()), sep="\\n")
"""


@pytest.fixture
def saved(tmp_path):
    def save(table, name="r.parquet", **options):
        pq.write_table(table, tmp_path / name, **options)
        return tmp_path / name

    return save


def read(rows):
    problems = Problems()
    found = [row for _, _, row in RowSource(rows, RowFormat()).records(problems)]
    problems.raise_if_any()
    return found


def spelled(rows):
    return [as_json(value) for row in read(rows) for value in row.values()]


def in_a_new_process(path, pandas_is):
    command = [sys.executable, "-c", READ, path, pandas_is]
    return subprocess.run(command, capture_output=True, text=True)


def test_arrows_types(saved):
    expected = [text for _, text in COLUMNS]
    assert spelled(TABLE) == expected
    assert spelled(TABLE.to_batches()[0]) == expected
    assert spelled(TABLE.to_pandas(types_mapper=pandas.ArrowDtype)) == expected
    assert spelled(saved(TABLE, "no-suffix")) == expected
    assert in_a_new_process(saved(TABLE), "without").stdout.splitlines() == expected


def test_json_columns_that_only_hugging_faces_features_name(saved):
    as_json_text, as_text = {"_type": "Json"}, {"_type": "Value", "dtype": "string"}
    features = {
        "a": as_json_text,
        "b": {"_type": "List", "feature": {"k": as_json_text}},
        "c": as_text,
    }
    table = pa.table({"a": ['{"x": 1}'], "b": [[{"k": "[2]"}]], "c": ["[3]"]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    path = saved(table.replace_schema_metadata(metadata))
    assert read(path) == [{"a": {"x": 1}, "b": [{"k": [2]}], "c": "[3]"}]


@pytest.mark.parametrize("text", ["{", "1 2"])
def test_bad_json_in_a_column_names_its_row(saved, text):
    with pytest.raises(ParameterizedError, match=r"r\.parquet:3: a value can't be read"):
        read(saved(pa.table({"v": pa.array(["1", "2", text, "4"], pa.json_())})))


def test_periods(saved):
    frame = pandas.DataFrame({"v": pandas.PeriodIndex(["2027-03", None], freq="M")})
    path = saved(pa.Table.from_pandas(frame))
    assert spelled(frame) == spelled(path) == ['"2027-03"', "null"]
    assert in_a_new_process(path, "not imported").stdout.split() == ['"2027-03"', "null"]
    assert "Install pandas" in in_a_new_process(path, "without").stderr


def test_frames():
    schema = pa.schema({"id": pa.string(), "f": F32, "deep": pa.list_(pa.struct({"k": F32}))})
    rows = [{"id": "a", "f": 0.1, "deep": [{"k": 0.3}]}, {"id": "b", "f": None, "deep": None}]
    table = pa.Table.from_pylist(rows, schema)
    assert read(polars.from_arrow(table)) == rows
    frame = table.drop_columns("deep").to_pandas().set_index("id")
    assert read(frame) == [{"id": "a", "f": 0.1}, {"id": "b", "f": None}]
    assert spelled(pandas.DataFrame({"v": [pandas.Timedelta(-1)]})) == ['"-PT0.000000001S"']


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_columns_of_many_pages(saved, version):
    rows = [{"q": f"{n:0400}", "options": [f"{n:0300}", "x"]} for n in range(5000)]
    options = {"data_page_version": version, "write_page_checksum": True, "row_group_size": 4000}
    assert read(saved(pa.Table.from_pylist(rows), **options)) == rows


def repeated(count, mebibytes):
    return pa.DictionaryArray.from_arrays([0] * count, ["x" * (mebibytes << 20)])


@pytest.mark.parametrize(
    "column",
    [
        lambda: repeated(300, 65),
        lambda: pa.ListArray.from_arrays([0, 3000], repeated(3000, 1)),
        lambda: pa.array([b"x" * (300 << 20)] + [b"y"] * 50),
    ],
    ids=["dictionary", "nested", "plain"],
)
def test_a_small_file_of_huge_rows_is_refused_in_little_memory(saved, column):
    options = {"store_schema": False, "write_statistics": False, "compression": "zstd"}
    path = saved(pa.table({"v": column()}), dictionary_pagesize_limit=1 << 30, **options)
    usual = pa.default_memory_pool()
    pa.set_memory_pool(pool := pa.proxy_memory_pool(usual))
    POOLS.append(pool)
    try:
        with pytest.raises(ParameterizedError, match="64 MiB a row"):
            read(path)
    finally:
        pa.set_memory_pool(usual)
    assert pool.max_memory() < 400 << 20


POOLS = []  # A pool must outlive what it gave out.
