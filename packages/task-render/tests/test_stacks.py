"""Up to three languages, one inside the other, hand arbitrary text to the innermost program."""

import json
import random
import tomllib

import pytest
from places import awkward_values, render, run
from stacks import PRINTERS, command_for, in_shell, stack


def values_for(seed):
    values = awkward_values(seed, 3)
    return [random.Random(seed).choice(values), *values[-3:]]


@pytest.mark.parametrize("seed", range(150))
def test_a_stack_of_languages_is_exact(seed):
    language, text, prints = stack(seed, 1 + seed % 2)
    name = f"program.{language}"
    for value in values_for(seed):
        rendered = render(name, f"#!/bin/sh\n{text}" if language == "sh" else text, value)
        if isinstance(rendered, str):
            assert run(command_for(language, name), {name: rendered}) == prints.replace("@", value)
        else:
            assert "\0" in value, rendered


@pytest.mark.parametrize("seed", range(30))
def test_a_command_in_task_toml_is_exact(seed):
    _, text, prints = stack(seed, 1, in_shell) if seed % 3 else PRINTERS[seed % 5]
    quoted = f"'''\n{text} '''" if seed % 2 and "'''" not in text else json.dumps(text)
    for value in (value for value in values_for(seed) if "\0" not in value):
        quoted = quoted.replace(" '''", "\n'''")
        rendered = render("task.toml", f"[environment.healthcheck]\ncommand = {quoted}", value)
        command = tomllib.loads(rendered)["environment"]["healthcheck"]["command"]
        assert run("bash script", {"script": command}) == prints.replace("@", value)
