"""What a language finds in a skeleton."""

from collections.abc import Callable
from typing import NamedTuple

from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Fix, Place, Writer
from task_render._escaping.core.skeleton import SLOT, Change, Skeleton, Span

type Language = Callable[[Skeleton], Reading]
# A check of a span's rendered text. It may raise, or give a list of changes needed outside it.
type Fence = tuple[Span, Callable[[str], list[Change] | str | None]]


class Nested(NamedTuple):
    """An excerpt that another language reads."""

    language: Language
    excerpt: Excerpt
    respell: tuple[Span, Writer] | None = None  # How to write all of it anew if a value won't fit.
    fixes: tuple[Fix, ...] = ()  # Edits to the outer text, for when the inner language refuses.


class Reading:
    """A slot with no place, here or in `nested`, only takes a word."""

    def __init__(self, skeleton: Skeleton, everywhere: Place | None = None) -> None:
        self.skeleton, self.nested, self.fences = skeleton, list[Nested](), list[Fence]()
        self.places = dict.fromkeys(skeleton.slots, everywhere) if everywhere else {}

    def put(self, span: Span, place: Place) -> None:
        self.places.update(dict.fromkeys(self.skeleton.slots_in(*span), place))

    def add(self, excerpt: Excerpt, language: Language | None = None) -> None:
        """With no `language`, nothing reads the excerpt again."""
        origins = (excerpt.origins[index] for index in excerpt.slots())
        self.places.update({at: place for at, _, place in origins if place})
        if language and SLOT in excerpt.text:
            self.nested.append(Nested(language, excerpt))


def everywhere(write: Writer) -> Language:
    """The language of a text that is all one place."""
    return lambda skeleton: Reading(skeleton, Place(write))
