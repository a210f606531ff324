"""Usage: render.py ROWS OUTPUT"""

import sys
from pathlib import Path

import taskmint

taskmint.render(
    Path(__file__).with_name("template"),
    sys.argv[2],
    rows=sys.argv[1],
    task_id=("gsm8k-", taskmint.dataset_field("row_number")),
    fields={"final": lambda row: row["answer"].split("####")[-1].strip().replace(",", "")},
)
