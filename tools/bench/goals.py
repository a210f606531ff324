"""Measure every goal for speed and memory, and print the results as Markdown tables.

Run it with a Python that has taskmint and its `parquet` extra. It needs about 30 GB on the disk,
and 12 GB and 2.7 million inodes on the tmpfs. It exits with 1 if a section could not be measured,
but not for a missed goal.
"""

import os
import subprocess
import sys
import time

from sections import examples, first_render, four_cases, growth, long_values, memory, rerender
from sections.bench import Bench, Result

from measure import MeasureError, options, scratch_folder, show, show_head

# On ext4, freshly freed inodes slow down the next run. So nothing on the disk is deleted until the
# end, and the baseline, which deletes its own staging folder, is the last to use the disk.
SECTIONS = {
    "first_render": first_render.measure,
    "long_values": long_values.measure,
    "examples": examples.measure,
    "rerender": rerender.measure,
    "four_cases": four_cases.measure,
    "memory": memory.measure,
    "growth": growth.measure,
}


def main() -> None:
    parser = options(__doc__, SECTIONS)
    parser.add_argument("--scale", type=float, default=1, help="of all sizes; try 0.01")
    parser.add_argument(
        "--tmpfs",
        default="/dev/shm" if os.path.isdir("/dev/shm") else None,
        help="where memory and growth work, and delete as they go (default: %(default)s)",
    )
    arguments = parser.parse_args()
    results: list[Result] = []
    has_failed = False
    with scratch_folder(arguments.dir, keep=arguments.keep) as disk:
        for name in dict.fromkeys(arguments.names or SECTIONS):
            print(f"\n### {name.replace('_', ' ').capitalize()}", flush=True)
            (disk / name).mkdir()
            bench, start = Bench(disk / name, arguments.tmpfs, arguments.scale), time.monotonic()
            try:
                results += SECTIONS[name](bench)
            except (MeasureError, OSError, subprocess.CalledProcessError) as error:
                print(error, file=sys.stderr)  # The other sections are still worth their minutes.
                results.append(Result(name, "", "could not be measured", is_met=False))
                has_failed = True
            print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
        at_scale = f", at {arguments.scale:g} times the sizes" * (arguments.scale != 1)
        print(f"\n### Summary{at_scale}")
        show_head("work", "goal", "measured", "met")
        for result in results:
            show(result.work, result.goal, result.measured, "yes" if result.is_met else "**no**")
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
