"""What features know about a catalog as a whole.

It is stored with the models, so that scores do not drift.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from common.arrays import Arrays, Ints
from matcher.core.offer import PlainOffer
from matcher.core.text.bagged import Bagged
from matcher.core.text.columns import read_columns
from matcher.core.text.terms import Rarity, codes_of
from matcher.core.text.vocabulary import Vocabulary

MOST_COLUMNS = 12
MOST_COUNTED_OF_ONE_PRODUCT = 4
_TABLES = ("tokens", "grams", "codes", "descriptions")


@dataclass(frozen=True)
class Corpus:
    tokens: Rarity
    grams: Rarity
    codes: Rarity
    descriptions: Rarity
    columns: tuple[str, ...]  # those that get a feature of their own
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @classmethod
    def describe(
        cls, offers: Sequence[PlainOffer], groups: Ints | None = None, bags: Bagged | None = None
    ) -> "Corpus":
        """`groups` are the likely products, and `bags` the offers', if the caller has them."""
        bags = bags or Bagged(offers)
        readings = bags.readings
        if groups is None:
            groups = codes_of([reading.sorted_tokens for reading in readings])
        # A popular product must not make its own name common.
        shares = np.minimum(MOST_COUNTED_OF_ONE_PRODUCT / np.bincount(groups)[groups], 1)
        # Nor its code: a standard's name stands beside many other numbers, a model's beside few.
        numbers = [at for at, term in enumerate(bags.tokens.terms) if term.isdigit()]
        company = (bags.codes.matrix.T @ bags.tokens.matrix[:, numbers]).getnnz(axis=1)
        return cls(
            tokens=Rarity.count(bags.tokens, shares=shares),
            grams=Rarity.count(bags.grams, shares=shares),
            codes=Rarity.count(bags.codes, shares=shares, at_most=company),
            descriptions=Rarity.count(bags.texts, shares=shares),
            columns=_shared_columns(offers),
        )

    def to_arrays(self) -> Arrays:
        arrays: Arrays = {"columns": np.array(self.columns, dtype=str)}
        vocabulary = json.dumps(asdict(self.vocabulary), sort_keys=True)
        arrays["vocabulary"] = np.frombuffer(vocabulary.encode(), np.uint8)
        for name in _TABLES:
            rarity: Rarity = getattr(self, name)
            arrays[name] = np.stack([rarity.buckets, rarity.counts])
            arrays["offers"] = np.array(rarity.offers)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Corpus":
        tables = {name: Rarity(int(arrays["offers"]), *arrays[name]) for name in _TABLES}
        stored = json.loads(arrays["vocabulary"].tobytes())
        vocabulary = Vocabulary(**stored | {"usual_keep_rates": tuple(stored["usual_keep_rates"])})
        return cls(**tables, columns=tuple(arrays["columns"].tolist()), vocabulary=vocabulary)


def _shared_columns(offers: Sequence[PlainOffer]) -> tuple[str, ...]:
    """The columns that can most often be compared between sellers, and that take
    more than one value.
    """
    uses: defaultdict[str, Counter[int]] = defaultdict(Counter)
    values: defaultdict[str, set[str]] = defaultdict(set)
    for offer in offers:
        for name, value in read_columns(offer).items():
            uses[name][offer.seller] += 1
            if len(values[name]) < 2:
                values[name].add(value)
    varied = [name for name in uses if len(values[name]) > 1]
    varied.sort(
        key=lambda name: (max(uses[name].values()) - uses[name].total(), -uses[name].total(), name)
    )
    return tuple(sorted(varied[:MOST_COLUMNS]))
