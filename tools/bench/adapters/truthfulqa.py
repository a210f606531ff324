"""The tasks of docs/examples/truthfulqa. See common.py."""

import csv
import json
from hashlib import sha256
from string import ascii_uppercase

from common import ROWS, copy_template, replace, write_manifest, write_task_data

with ROWS.open(newline="") as file:
    rows = [
        {k.lower().replace(" ", "_"): v for k, v in row.items()} for row in csv.DictReader(file)
    ]

for number, row in enumerate(rows, 1):
    question = row["question"]
    given = [row["best_answer"], *row["incorrect_answers"].split(";")]
    answers = list(dict.fromkeys(answer.strip() for answer in given if answer.strip()))
    places = sorted((sha256(f"{n} {question}".encode()).digest(), a) for n, a in enumerate(answers))
    order = [answer for _, answer in places]
    letter = ascii_uppercase[order.index(answers[0])]
    choices = "".join(f"{ascii_uppercase[n]}. {answer}\n" for n, answer in enumerate(order))
    task = copy_template(f"truthfulqa-{number}")
    config = {
        "examples/truthfulqa": f"examples/{task.name}",
        '"{{ question }}"': json.dumps(question),
        "{{ category | slug }}": row["category"].lower().replace(" ", "-"),
    }
    replace(task / "task.toml", config)
    replace(
        task / "instruction.md",
        {"{{ question }}": question, "{{ choices | strip }}": choices.strip()},
    )
    replace(task / "solution/solve.sh", {"{{ letter }}": letter})
    replace(task / "tests/test.sh", {"{{ letter }}": letter})
    write_task_data(
        task, row | {"answers": answers, "order": order, "letter": letter, "choices": choices}
    )
write_manifest("examples/truthfulqa")
