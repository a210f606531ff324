"""The file names that mean something in a task or a dataset, or nothing anywhere."""

import fnmatch
import re

CONFIG_FILE = "task.toml"
COMPOSE_FILE = "docker-compose.yaml"
TASKS_FILE = "tasks.jsonl"
MANIFEST_FILE = "dataset.toml"
METRIC_FILE = "metric.py"
DATASET_FILES = (MANIFEST_FILE, "task_data.py", "verifier.py", "missing_reward.py")
ROOT_FILES = (*DATASET_FILES, METRIC_FILE)
"""The files that go beside the tasks: Gym's, and Harbor's metric."""
RECORD_FILES = ("manifest.toml", "compose-images.json", "built-images.json")
_RECORDS_AND_LOCKS = frozenset({*RECORD_FILES, *(f"{name}.lock" for name in RECORD_FILES)})
RESERVED_TASK_IDS = frozenset({TASKS_FILE, *ROOT_FILES, *_RECORDS_AND_LOCKS})

LITTER = ("__pycache__", "*.pyc", ".DS_Store", "*.swp", "*.swo", "*~")
_LITTER = re.compile("|".join(map(fnmatch.translate, LITTER)))


def is_litter(name: str) -> bool:
    """Whether `name` is what editors and Python leave behind, which Harbor never packages."""
    return _LITTER.match(name) is not None


def is_record_file(name: str) -> bool:
    """Whether `name` is one of Gym's records, its lock, or a temporary about to become one."""
    return name in _RECORDS_AND_LOCKS or (name.startswith(".") and name.endswith(".tmp"))
