"""A second Bazel workspace, made from the blocks of docs/packages.md, can use taskmint.

These tests start Bazel, so no Bazel test can hold them: `tools/bazel run //tools:other_workspace`.
"""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from pages import run_blocks

CLONE = Path(__file__).resolve().parents[1]
HEADING = "\n## From another Bazel workspace\n"


def bazel(workspace, *words):
    command = ["../taskmint/tools/bazel", *words]
    return subprocess.check_output(command, cwd=workspace, text=True).strip()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    parent = tmp_path_factory.mktemp("workspaces")
    (parent / "taskmint").symlink_to(CLONE)  # The clone's own folder may have any name.
    folder = parent / "mine"
    folder.mkdir()
    section = (CLONE / "docs/packages.md").read_text().split(HEADING)[1].split("\n## ")[0]
    try:
        assert run_blocks(section, folder, os.environ, available={"bazel"}) > 0
        yield folder
    finally:
        # Stops the server, and removes its output, which is in the clone's toolchain.
        bazel(folder, "clean", "--expunge")


def test_it_builds_a_dataset(workspace):
    dataset = workspace / "bazel-bin/capitals"
    assert (dataset / "peru/instruction.md").read_text() == "What is the capital of Peru?\n"
    assert (dataset / "japan/instruction.md").read_text() == "What is the capital of Japan?\n"
    assert not (dataset / ".fs-install").exists()


def test_it_runs_a_program_on_the_installer(workspace):
    assert (workspace / "www/index.html").read_text() == "Hello"
    assert (workspace / "www/.fs-install").is_dir()


def test_it_builds_the_wheel_of_the_installer(workspace):
    (wheel,) = workspace.glob("bazel-bin/external/taskmint/packages/fs-install/wheel/*.whl")
    source = "fs_install/__init__.py"
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read(source) == (CLONE / "packages/fs-install/src" / source).read_bytes()


def test_it_fetches_no_test_tools_harbor_or_wheelhouse(workspace):
    external = Path(bazel(workspace, "info", "output_base"), "external")
    fetched = {path.name for path in external.glob("taskmint_*")}
    assert fetched == {"taskmint_py315", "taskmint_pypi"}
