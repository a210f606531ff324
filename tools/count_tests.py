"""Print `N passed, N failed` for a run of `bazel test` and a run of pytest together.

Usage: count_tests.py EVENTS_JSON BAZEL_STATUS JUNIT_XML PYTEST_STATUS
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def cases(report: Path) -> Iterator[str]:
    """The outcome of each case in a JUnit report. A run that breaks early writes none."""
    if report.exists():
        for case in ElementTree.parse(report).iter("testcase"):
            tags = {child.tag for child in case}
            failed = tags & {"failure", "error"}
            yield "failed" if failed else "skipped" if "skipped" in tags else "passed"


def of_run(outcomes: Iterable[str], succeeded: bool) -> list[str]:
    """A run that fails always counts a failure, even if no case did: a build error runs none."""
    found = list(outcomes)
    return found if succeeded or "failed" in found else [*found, "failed"]


def bazel_cases(events: Path) -> Iterator[str]:
    for line in events.read_text().splitlines() if events.exists() else []:
        if result := json.loads(line).get("testResult"):
            uris = [o["uri"] for o in result.get("testActionOutput", []) if o["name"] == "test.xml"]
            found = (case for uri in uris for case in cases(Path(unquote(urlparse(uri).path))))
            yield from of_run(found, result.get("status") == "PASSED")


def main(events: str, bazel_status: str, report: str, pytest_status: str) -> None:
    counts = Counter(of_run(bazel_cases(Path(events)), bazel_status == "0"))
    counts.update(of_run(cases(Path(report)), pytest_status == "0"))
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")


if __name__ == "__main__":
    main(*sys.argv[1:])
