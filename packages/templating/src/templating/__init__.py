"""Text that depends on a row: template values and the `{{ placeholder }}` language."""

from templating._errors import (
    FieldError,
    MissingFieldError,
    NoTextError,
    PatternError,
    did_you_mean,
)
from templating._filters import FILTERS, TypedNumber, as_json, as_text, is_empty, without_files
from templating._parse import parse
from templating._pattern import Pattern, Placeholder
from templating._values import (
    DatasetField,
    TemplateValue,
    dataset_field,
    expand,
    has_fields,
    resolve,
)

__all__ = [
    "FILTERS",
    "DatasetField",
    "FieldError",
    "MissingFieldError",
    "NoTextError",
    "Pattern",
    "PatternError",
    "Placeholder",
    "TemplateValue",
    "TypedNumber",
    "as_json",
    "as_text",
    "dataset_field",
    "did_you_mean",
    "expand",
    "has_fields",
    "is_empty",
    "parse",
    "resolve",
    "without_files",
]
