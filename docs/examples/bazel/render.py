"""For `harbor_dataset`'s `script`. Usage: render.py ROWS OUTPUT"""

import sys
from pathlib import Path

import taskmint

taskmint.render(
    Path(__file__).with_name("template"),
    sys.argv[2],
    rows=sys.argv[1],
    encoding="cp1252",
    files=Path(__file__).with_name("menus"),
    id=("menu-", taskmint.dataset_field("row_number")),
)
