"""Print `N passed, N failed` for a Bazel run, from its build events and its exit status.

Usage: count_tests.py EVENTS_JSON STATUS
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def outcomes(result: dict[str, Any]) -> Iterator[str]:
    """One for each case of a test target. A target that fails always counts a failure."""
    found = []
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            for case in ElementTree.parse(unquote(urlparse(output["uri"]).path)).iter("testcase"):
                tags = {child.tag for child in case}
                failed = tags & {"failure", "error"}
                found.append("failed" if failed else "skipped" if "skipped" in tags else "passed")
    yield from found
    if result.get("status") != "PASSED" and "failed" not in found:
        yield "failed"


def main(events: Path, status: int) -> None:
    counts: Counter[str] = Counter()
    for line in events.read_text().splitlines():
        if result := json.loads(line).get("testResult"):
            counts.update(outcomes(result))
    failed = counts["failed"] or int(status != 0)  # A build error runs no test.
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
