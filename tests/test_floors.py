"""The `lowest` environment really holds the lowest versions that pyproject.toml allows."""

import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIRED = {r.name: r for r in map(Requirement, PROJECT["dependencies"] + EXTRAS["parquet"])}


def floor(requirement):
    (lowest,) = (Version(s.version) for s in requirement.specifier if s.operator == ">=")
    return lowest


@pytest.mark.parametrize("name", REQUIRED)
def test_the_installed_version_is_the_floor(name):
    assert Version(version(name)) == floor(REQUIRED[name])


def test_harbor_is_locked_at_its_floor():
    pins = [line.split()[0] for line in (ROOT / "tools/harbor.lock").read_text().splitlines()]
    (locked,) = (pin.removeprefix("harbor==") for pin in pins if pin.startswith("harbor=="))
    assert [Version(locked)] == [floor(Requirement(line)) for line in EXTRAS["harbor"]]


def test_filelock_leaves_room_for_virtualenv_20_but_not_for_the_bad_releases():
    bad = ["3.20.0", "3.20.4", "3.21.2", "3.22.0", "3.23.0", "3.24.3", "3.25.2", "3.28.0", "3.29.4"]
    good = ["3.20.1", "3.20.3", "3.29.5", "3.32.7", "4.7.0"]
    assert list(REQUIRED["filelock"].specifier.filter(bad + good)) == good
