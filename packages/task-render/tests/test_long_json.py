"""JSON files that are longer than the window through which they are read."""

import json
import random

import pytest

from task_render._rows.json_values import count_json_values, json_values

TEXTS = ["}", "},", '"', "\\", '\\"]', "\n{", "é", "x" * 300]


def chunks(text, size):
    return (text[at : at + size] for at in range(0, len(text), size))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("size", [7, 1000])
def test_counting_agrees_with_reading(indent, size):
    rng = random.Random(size)
    rows = [{"m": [{"k": rng.choice(TEXTS)}] * rng.randint(0, 9), "n": n} for n in range(300)]
    for text, within in [
        (json.dumps(rows, indent=indent), None),
        ("\n".join(json.dumps(row, indent=indent) for row in rows), None),
        (json.dumps({str(row["n"]): row for row in rows}, indent=indent), "."),
        (json.dumps({"a": rows, "b": dict(enumerate(rows)), "c": rows, "d": rows}), "c"),
    ]:
        found = [value for _, value in json_values(chunks(text, size), "r", within, False)]
        assert [getattr(value, "row", value) for value in found] == rows
        assert sum(count_json_values(chunks(text, size), "r", within)) == len(rows)


def test_long_rows_end_where_their_brackets_do():
    rng = random.Random(0)
    rows = [{"v": [[text] for text in rng.choices(TEXTS, k=80_000)]} for _ in range(3)]
    found = json_values(chunks(json.dumps(rows), 1001), "r", None, False)
    assert [value for _, value in found] == rows
