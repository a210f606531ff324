"""Usage: render.py ROWS OUTPUT"""

import random
import sys
from pathlib import Path
from string import ascii_uppercase as letters

import taskmint


def choices(row):
    options = [row["best_answer"], *row["incorrect_answers"].split(";")]
    unique = list(dict.fromkeys(filter(None, map(str.strip, options))))
    return random.Random(row["question"]).sample(unique, len(unique))


taskmint.render(
    Path(__file__).with_name("template"),
    sys.argv[2],
    rows=sys.argv[1],
    task_id=("truthfulqa-", taskmint.dataset_field("row_number")),
    fields={
        "choices": lambda row: "\n".join(map("{}. {}".format, letters, choices(row))),
        "letter": lambda row: letters[choices(row).index(row["best_answer"].strip())],
    },
)
