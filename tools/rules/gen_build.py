"""Print a BUILD file with one py_library per distribution installed in ./site.

Usage: gen_build.py LABEL_OF_DEFS_BZL
"""

import sys
from importlib.metadata import distributions
from pathlib import Path

sys.path.append("site")
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

installed = {canonicalize_name(d.name): d for d in distributions(path=["site"])}
# Bazel hashes only the executable; this makes a changed libssl or stdlib rerun tests too.
conda = sorted(p.stem for p in Path(sys.prefix, "conda-meta").glob("*.json"))
Path("conda-packages.txt").write_text("\n".join(conda))

print(f'load("{sys.argv[1]}", "py_interpreter", "py_library")')
print('package(default_visibility = ["//visibility:public"])')
version = "{}.{}".format(*sys.version_info)
print(
    'py_interpreter(name = "_interpreter", executable = "python",'
    f' stamp = "conda-packages.txt", version = "{version}")'
)
for name, dist in sorted(installed.items()):
    needs = [Requirement(line) for line in dist.requires or []]
    wanted = {canonicalize_name(r.name) for r in needs if not r.marker or r.marker.evaluate()}
    deps = {f":{dep}" for dep in wanted & installed.keys()}
    # Console scripts carry this machine's path in their first line; real binaries are kept.
    scripts = {f"bin/{e.name}" for e in dist.entry_points}
    srcs = [f"site/{f}" for f in dist.files or [] if str(f) not in scripts and f.name != "RECORD"]
    print(
        f'py_library(name = {name!r}, srcs = {srcs!r}, imports = ["site"], deps = {sorted(deps)!r})'
    )
