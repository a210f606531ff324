"""How Harbor identifies things: names, task ids, digests and the dataset manifest. No I/O."""

lazy from harbor_names._digest import DigestRecipe, is_ignore_file
lazy from harbor_names._errors import NamingError
lazy from harbor_names._host import host_references, may_refer_to_host
lazy from harbor_names._ids import MAX_TASK_ID_BYTES, TaskId, checked_task_id, collision_key
lazy from harbor_names._layout import (
    COMPOSE_FILE,
    CONFIG_FILE,
    DATASET_FILES,
    LITTER,
    MANIFEST_FILE,
    METRIC_FILE,
    RECORD_FILES,
    RESERVED_TASK_IDS,
    ROOT_FILES,
    TASKS_FILE,
    is_litter,
    is_record_file,
)
lazy from harbor_names._manifest import Manifest
lazy from harbor_names._names import is_harbor_name, task_name_for
lazy from harbor_names._task_toml import TaskToml

__all__ = [
    "COMPOSE_FILE",
    "CONFIG_FILE",
    "DATASET_FILES",
    "LITTER",
    "MANIFEST_FILE",
    "MAX_TASK_ID_BYTES",
    "METRIC_FILE",
    "RECORD_FILES",
    "RESERVED_TASK_IDS",
    "ROOT_FILES",
    "TASKS_FILE",
    "DigestRecipe",
    "Manifest",
    "NamingError",
    "TaskId",
    "TaskToml",
    "checked_task_id",
    "collision_key",
    "host_references",
    "is_harbor_name",
    "is_ignore_file",
    "is_litter",
    "is_record_file",
    "may_refer_to_host",
    "task_name_for",
]
