"""Every example in the README and the manual runs, and every link leads somewhere."""

import re

import pytest

from pages import PROJECT, run_page
from support import real_copy

PAGES = sorted(
    [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), *PROJECT.glob("docs/*/*/README.md")]
)


def name_of(page):
    return str(page.relative_to(PROJECT))


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text()], ids=name_of)
def test_the_examples_run(page, tmp_path):
    assert run_page(page, real_copy(PROJECT, tmp_path / "project")) > 0


@pytest.mark.parametrize("page", [page for page in PAGES if "](" in page.read_text()], ids=name_of)
def test_the_links_resolve(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / path if path else page).read_text()
        headings = [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-")
            for h in re.findall("(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings
