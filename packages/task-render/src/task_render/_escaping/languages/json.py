"""JSON and JSON Lines."""

from task_render._escaping.core import literals
from task_render._escaping.core.place import Place
from task_render._escaping.languages.token_places import DOUBLE_QUOTED
from task_render._escaping.languages.tokens import Tokens

IN_STRING = Place(lambda text: literals.JSON(text)[1:-1])

read = Tokens(
    strings={DOUBLE_QUOTED: IN_STRING},
    outside=literals.in_data("JSON", literals.JSON),
    after_filter={"json": literals.as_json(literals.JSON)},
    continues_after=",:[{",
)
