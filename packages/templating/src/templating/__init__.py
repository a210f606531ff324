"""Text that depends on a row: template values and the `{{ placeholder }}` language."""

from templating._errors import MissingFieldError, PatternError, did_you_mean
from templating._filters import as_text
from templating._parse import parse
from templating._pattern import Pattern, Placeholder
from templating._values import DatasetField, dataset_field, expand, has_fields, resolve

__all__ = [
    "DatasetField",
    "MissingFieldError",
    "Pattern",
    "PatternError",
    "Placeholder",
    "as_text",
    "dataset_field",
    "did_you_mean",
    "expand",
    "has_fields",
    "parse",
    "resolve",
]
