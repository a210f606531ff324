"""Applies a diff that changes existing files. In an image with git, use `git apply`."""

import re
import sys
from pathlib import Path

for change in re.split(r"(?m)^--- a/.*\n\+\+\+ b/", sys.stdin.read())[1:]:
    name, *hunks = re.split(r"(?m)^@@.*\n", change)
    path = Path(name.strip())
    for hunk in hunks:
        lines = hunk.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if line[0] in " -")
        new = "".join(line[1:] for line in lines if line[0] in " +")
        text = path.read_text()
        if text.count(old) != 1:
            sys.exit(f"{path}: a hunk does not match in exactly one place")
        path.write_text(text.replace(old, new))
