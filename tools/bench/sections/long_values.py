"""Rows with values of a megabyte, beside a copy of the result and beside the bare limit."""

from itertools import accumulate

from measure import (
    TASKMINT,
    awkward_rows,
    in_turns,
    peak_megabytes,
    show,
    show_head,
    template,
    timed,
    write_rows,
)

from .bench import Bench, Result, at_most

ROUNDS = 3
SCRIPT = 'cat <<EOF\n{{ question }}\nEOF\necho "{{ question }}"\n'


def measure(bench: Bench) -> list[Result]:
    count, disk = bench.size(200), bench.disk
    folder = template(disk / "t", 0, {"tests/q.template.sh": SCRIPT})
    rows = write_rows(folder / "tasks.jsonl", awkward_rows(count, 1 << 20))
    with rows.open("rb") as lines:
        starts = list(accumulate(map(len, lines), initial=0))

    def sizes(number: int) -> list[int]:
        return [p.stat().st_size for p in (disk / f"ours-0/r{number}").rglob("*") if p.is_file()]

    copy = ("sh", "-c", 'cp -r "$0" "$1" && sync')
    runs = {
        "taskmint": lambda n: timed(TASKMINT, "render", folder, disk / f"ours-{n}"),
        "`cp -r` and `sync`": lambda n: timed(*copy, disk / f"ours-{n}", disk / f"copy-{n}"),
        "a bare loop that parses, hashes, writes and flushes": lambda n: bench.bare(
            "long_values",
            disk / f"bare-{n}",
            str(rows),
            [(starts[i], sizes(i)) for i in range(count)],
        ),
    }
    medians = in_turns(ROUNDS, runs)
    ours, copied, _ = medians.values()
    written = sum(sum(sizes(number)) for number in range(count))
    print(f"\nMedians of {ROUNDS}, in turns. Each writes {written / 1e6:,.0f} MB.")
    show_head(f"{count} rows with 1 MB values", "seconds", "times the copy's")
    for name, seconds in medians.items():
        show(name, seconds, seconds / copied)
    peak = peak_megabytes(TASKMINT, "render", folder, disk / "measured")
    print(f"\ntaskmint's largest process takes {peak:.0f} MB.")
    return [
        at_most(
            f"{count} rows with 1 MB values: time beside `cp -r` and `sync`", 1.5, ours / copied
        )
    ]
