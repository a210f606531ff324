"""The images that a build starts from."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from task_verify._needs.values import filled


def images_in(context: str | Path) -> Iterator[str]:
    for name in os.listdir(context):
        if "dockerfile" in name.lower() and (path := Path(context, name)).is_file():
            yield from base_images(path.read_text("utf-8-sig", "replace"))


def base_images(dockerfile: str) -> set[str]:
    text, defaults = re.sub(r"\\\s*\n", " ", dockerfile), dict[str, str]()
    for line in re.findall(r"(?im)^\s*ARG\s+(.*)", text):
        for name, value in re.findall(r"""(\w+)=["']?([^\s"']*)""", line):
            defaults.setdefault(name, filled(value, defaults))
    stages = re.findall(r"(?im)^\s*FROM\s+(?:--\S+\s+)*(\S+)(?:[ \t]+AS\s+(\S+))?", text)
    named = {image for image, _ in stages} | set(re.findall(r"[-,]from=([^\s,]+)", text))
    images = {filled(image, defaults) for image in named if not image.isdigit()}
    return images - {name for _, name in stages} - {"scratch"}
