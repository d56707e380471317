"""An offer's columns as names and values, with packed ones taken apart."""

import re
from functools import lru_cache

from matcher.core.offer import PlainOffer
from matcher.core.text.reading import normalise, respell
from matcher.core.text.specs import CACHED_OFFERS
from matcher.core.word_rules import WordRules

LONGEST_VALUE = 200

# "Tamanho:P" and "size=S,color=Red", but not "10:30" or an address.
_NAME = re.compile(r"(?:^|[,;|\n])\s*[{\"']*([^\W\d][^:=,;|\n\"']{0,40})[\"']?\s*[:=：](?!//)")


def read_columns(offer: PlainOffer) -> dict[str, str]:
    """Names are normalised, and values are as they were typed."""
    columns = {"product_kind": offer.product_kind} if offer.product_kind else {}
    for name, value in offer.attributes.items():
        columns.update(_unpacked(name, value))
    return columns


@lru_cache(maxsize=CACHED_OFFERS)
def _unpacked(name: str, value: str) -> tuple[tuple[str, str], ...]:
    before, *packed = _NAME.split(value)
    pairs = [(name, before), *zip(packed[::2], packed[1::2], strict=True)]
    return tuple(
        (normalise(name).strip(), text)
        for name, value in pairs
        if (text := value.strip(" \"'{}")[:LONGEST_VALUE])
    )


@lru_cache(maxsize=CACHED_OFFERS)
def read_value(value: str, rules: WordRules) -> str:
    return respell(normalise(value), rules)
