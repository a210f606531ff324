"""Text that depends on a row: template values and the `{{ placeholder }}` language."""

lazy from templating._errors import (
    FieldError,
    MissingFieldError,
    NoTextError,
    PatternError,
    did_you_mean,
)
lazy from templating._filters import FILTERS, TypedNumber, as_json, as_text, is_empty, without_files
lazy from templating._parse import parse
lazy from templating._pattern import Pattern, Placeholder
lazy from templating._values import (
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
