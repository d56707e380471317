"""An offer's columns as names and values, with packed ones taken apart."""

from functools import lru_cache

from catalog.attributes.names import unpack
from catalog.attributes.specs import CACHED_OFFERS
from matcher.core.offer import PlainOffer
from matcher.core.text.reading import normalise, respell
from matcher.core.word_rules import WordRules

LONGEST_VALUE = 200


def read_columns(offer: PlainOffer) -> dict[str, str]:
    """Names are normalised, and values are as they were typed."""
    columns = {"product_kind": offer.product_kind} if offer.product_kind else {}
    for name, value in offer.attributes.items():
        columns.update(_unpacked(name, value))
    return columns


@lru_cache(maxsize=CACHED_OFFERS)
def _unpacked(name: str, value: str) -> tuple[tuple[str, str], ...]:
    cells = unpack(name, value)
    return tuple((normalise(name).strip(), text[:LONGEST_VALUE]) for name, text in cells)


@lru_cache(maxsize=CACHED_OFFERS)
def read_value(value: str, rules: WordRules) -> str:
    return respell(normalise(value), rules)
