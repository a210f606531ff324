"""A Bazel test sees its declared dependencies and nothing else."""

import socket
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "status"),
    [("templating", 0), ("attrs", 0), ("fs_install", 1), ("tomlkit", 1), ("pip", 1)],
)
def test_only_declared_packages_import(module, status):
    assert subprocess.run([sys.executable, "-c", f"import {module}"]).returncode == status


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sandboxes hide interfaces")
def test_there_is_no_network():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
