"""The catalog's tags, and finding them by name."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from common.arrays import Arrays, Flags, Floats
from recall.core.sparse import Ints, pack_lines, unpack_lines
from recall.core.tags.words import name_key, plurals, read_terms, singulars

RARITY_FLOOR = 0.1


class Origin(IntEnum):
    """Where a tag comes from. One that comes from several places counts as the last of them."""

    # Only mentions have these two: a title's first word, and one that is cut short or part of a
    # code, as "vol" in "Vol. 2".
    LEADING = -2
    FRAGMENT = -1
    WORD = 0
    PHRASE = 1
    GIVEN = 2
    BRAND = 3
    CATEGORY = 4
    ATTRIBUTE = 5
    AUTHOR = 6


@dataclass(frozen=True)
class Vocabulary:
    """A tag is its position in these. Only its key outlasts a rebuild."""

    keys: list[str]
    labels: list[str]
    origins: Ints
    product_counts: Ints
    rarity: Floats
    # Whether titles mostly begin with it, as with the word for a kind of thing.
    leads: Flags

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {key: tag for tag, key in enumerate(self.keys)}

    def find_key(self, key: str) -> int | None:
        """The tag with this key, in the singular or the plural."""
        known = self.positions
        if key in known:
            return known[key]
        if not key:  # its plural would be "es"
            return None
        *first, last = map(self._known_form, key.split(" "))
        forms = (" ".join([*first, form]) for form in (last, *singulars(last), *plurals(last)))
        return next((known[form] for form in forms if form in known), None)

    def find(self, name: str) -> int | None:
        return self.find_key(name_key(name))

    def phrases_with(self, word: str) -> list[int]:
        """The authors with this name and, if it is no tag of its own, the phrases with it."""
        return self._phrases_by_word.get(word, [])

    @cached_property
    def _phrases_by_word(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for tag, key in enumerate(self.keys):
            words = key.split(" ") if key.isascii() else [term.key for term in read_terms(key)]
            for word in words:
                if word not in self.positions or self.origins[tag] == Origin.AUTHOR:
                    found.setdefault(word, []).append(tag)
        return found

    def _known_form(self, word: str) -> str:
        return next((form for form in singulars(word) if form in self.positions), word)

    def to_arrays(self) -> Arrays:
        return {
            "tags.keys": pack_lines(self.keys),
            "tags.labels": pack_lines(self.labels),
            "tags.origins": self.origins,
            "tags.product_counts": self.product_counts,
            "tags.rarity": self.rarity,
            "tags.leads": self.leads,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Vocabulary":
        return cls(
            unpack_lines(arrays["tags.keys"]),
            unpack_lines(arrays["tags.labels"]),
            arrays["tags.origins"],
            arrays["tags.product_counts"],
            arrays["tags.rarity"],
            arrays.get("tags.leads", np.zeros(len(arrays["tags.rarity"]), bool)),
        )


def rarity(product_counts: Ints, products: int) -> Floats:
    """Inverse document frequency. A tag that every product has still counts a little."""
    return (np.log((1 + products) / (1 + product_counts)) + RARITY_FLOOR).astype(np.float32)
