"""Real `pip install`s into empty environments, outside the checkout."""

import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

import taskmint
from pages import PROJECT, offline_environment, run_page
from support import real_copy

PACKAGES = ["fs-install", "harbor-names", "task-render", "task-verify", "taskmint", "templating"]


def installed(tmp_path, *requirements):
    """The Python of a new environment that holds `requirements` and what they declare."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    environment = offline_environment(python, tmp_path / "programs")
    siblings = [f"--find-links={PROJECT}/packages/{name}/wheel" for name in PACKAGES]
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    subprocess.run([*pip, *siblings, *requirements], check=True, env=environment)
    (tmp_path / "work").mkdir()
    return python


def wheel_of(folder):
    (wheel,) = (PROJECT / folder).glob("wheel/*.whl")
    return wheel


def assert_does_the_main_job(tmp_path):
    for words in (["init", "t"], ["render", "t", "out"]):
        subprocess.run([tmp_path / "env/bin/taskmint", *words], check=True, cwd=tmp_path / "work")
    assert (tmp_path / "work/out/capital/tests/expected.json").read_text() == '["Lima"]\n'


@pytest.mark.parametrize("name", PACKAGES)
def test_each_package_runs_its_readme_with_only_what_it_declares(name, tmp_path):
    python = installed(tmp_path, wheel_of(f"packages/{name}"))
    assert run_page(PROJECT / "packages" / name / "README.md", tmp_path / "work", python) > 0


def test_the_bundled_wheel(tmp_path):
    installed(tmp_path, wheel_of("."))
    assert_does_the_main_job(tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_gives_the_bundle_or_the_installer_alone(tmp_path):
    repository = real_copy(PROJECT, tmp_path / "repository")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        subprocess.run([*git, *words], check=True)
    installed(tmp_path / "all", f"git+{repository.as_uri()}")
    assert_does_the_main_job(tmp_path / "all")
    installed(tmp_path / "one", f"git+{repository.as_uri()}#subdirectory=packages/fs-install")
    names = {path.name.partition("-")[0] for path in tmp_path.glob("one/env/lib/*/*/*.dist-info")}
    assert names == {"attrs", "filelock", "taskmint_fs_install"}


@pytest.mark.parametrize("folder", [".", *(f"packages/{name}" for name in PACKAGES)])
def test_wheels_carry_their_version_readme_and_type_markers(folder):
    with zipfile.ZipFile(wheel_of(folder)) as wheel:
        names = wheel.namelist()
        metadata = wheel.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    assert f"\nVersion: {taskmint.__version__}\n" in metadata
    assert (PROJECT / folder / "README.md").read_text() in metadata
    assert sum(name.endswith("/py.typed") for name in names) == (
        len(PACKAGES) if folder == "." else 1
    )


@pytest.mark.parametrize("extra", [None, "harbor", "parquet"])
def test_the_bundle_declares_exactly_what_its_packages_do(extra):
    def dependencies(folder):
        project = tomllib.loads((PROJECT / folder / "pyproject.toml").read_text())["project"]
        extras = project.get("optional-dependencies", {})
        return extras.get(extra, []) if extra else project["dependencies"]

    needed = {line for name in PACKAGES for line in dependencies(f"packages/{name}")}
    assert set(dependencies(".")) == {line for line in needed if not line.startswith("taskmint-")}
