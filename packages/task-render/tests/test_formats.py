"""What holds for each line in the table of formats."""

import pandas
import pytest

from task_render import Problems, RowFormat, RowReader
from task_render._rows.files import open_rows
from task_render._rows.formats import FORMATS

ROWS = [{"task_id": "a", "q": 'Is "007", é\tok?\nYes'}, {"task_id": "b", "q": "1.10"}]
# By the format's name: how another program saves a pandas frame in it.
SAVE = {
    "JSON Lines": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "JSON": lambda frame, path: frame.to_json(path, orient="records"),
    "CSV": lambda frame, path: frame.to_csv(path, index=False),
    "TSV": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "Parquet": lambda frame, path: frame.to_parquet(path),
}


def each_of(formats):
    return pytest.mark.parametrize("kind", formats, ids=lambda kind: kind.name)


def saved(kind, path):
    SAVE[kind.name](pandas.DataFrame(ROWS), path)
    return str(path)


def read(path):
    problems = Problems()
    found = [{"task_id": row.task_id} | row.fields for row in RowReader(path).read(problems)]
    problems.raise_if_any()
    return found


@each_of(FORMATS)
def test_each_suffix_is_read_alone_and_in_a_folder(kind, tmp_path):
    for number, suffix in enumerate(kind.suffixes):
        (folder := tmp_path / str(number)).mkdir()
        assert read(saved(kind, folder / f"rows{suffix.upper()}")) == ROWS
        assert read(folder) == ROWS


@each_of([kind for kind in FORMATS if kind.start])
def test_the_first_bytes_win_over_the_suffix(kind, tmp_path):
    assert read(saved(kind, tmp_path / "rows.csv")) == ROWS


@each_of(FORMATS)
def test_rows_are_counted_and_progress_is_told(kind, tmp_path):
    path = saved(kind, tmp_path / f"rows{kind.suffixes[0]}")
    with open_rows(path, RowFormat()) as (file, _):
        assert sum(file.counts()) == len(ROWS)
    with open_rows(path, RowFormat()) as (file, _):
        fractions = [file.fraction_read() for _ in file.records(Problems())]
    assert 0 < fractions[0] <= fractions[-1] == 1
