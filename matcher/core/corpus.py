"""What features know about a catalog as a whole.

It is stored with the models, so that scores do not drift.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from encoders.core.bags import Bags
from encoders.core.text import parts
from matcher.core.listing import Arrays, Ints, Listing
from matcher.core.reading import read
from matcher.core.telling import Telling
from matcher.core.terms import Rarity, codes_of

MOST_ATTRIBUTES = 12
MOST_COUNTED_OF_ONE_PRODUCT = 4
_TABLES = ("parts", "grams", "codes", "designations", "descriptions")


@dataclass(frozen=True)
class Corpus:
    parts: Rarity
    grams: Rarity
    codes: Rarity
    designations: Rarity
    descriptions: Rarity
    attributes: tuple[str, ...]
    telling: Telling = field(default_factory=Telling)

    @classmethod
    def describe(cls, listings: Sequence[Listing], groups: Ints | None = None) -> "Corpus":
        """`groups` are the likely products, where there is a guess at them already."""
        readings = [read(listing) for listing in listings]
        if groups is None:
            groups = codes_of([" ".join(sorted(reading.parts)) for reading in readings])
        # A popular product must not make its own name common.
        shares = np.minimum(MOST_COUNTED_OF_ONE_PRODUCT / np.bincount(groups)[groups], 1)
        titles = Bags(reading.parts for reading in readings)
        codes = Bags(reading.codes for reading in readings)
        # Nor its code: a standard's name stands beside many other numbers, a model's beside few.
        numbers = Bags(filter(str.isdigit, reading.parts) for reading in readings)
        company = (codes.matrix.T @ numbers.matrix).getnnz(axis=1)

        def rarity(bags: Bags) -> Rarity:
            return Rarity.count(bags, shares=shares)

        return cls(
            parts=rarity(titles),
            grams=rarity(Bags(reading.words for reading in readings).grams()),
            codes=Rarity.count(codes, shares=shares, at_most=company),
            designations=rarity(Bags(reading.designations for reading in readings)),
            descriptions=rarity(Bags(each.parts + parts(each.description) for each in readings)),
            attributes=shared_attributes(listings),
        )

    def to_arrays(self) -> Arrays:
        arrays: Arrays = {"attributes": np.array(self.attributes, dtype=str)}
        arrays |= {"telling_buckets": self.telling.buckets, "telling_values": self.telling.values}
        for name in _TABLES:
            rarity: Rarity = getattr(self, name)
            arrays[name] = np.stack([rarity.buckets, rarity.counts])
            arrays["offers"] = np.array(rarity.offers)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Corpus":
        tables = {name: Rarity(int(arrays["offers"]), *arrays[name]) for name in _TABLES}
        telling = Telling(arrays["telling_buckets"], arrays["telling_values"])
        return cls(**tables, attributes=tuple(arrays["attributes"].tolist()), telling=telling)


def shared_attributes(listings: Sequence[Listing]) -> tuple[str, ...]:
    """The attributes that can most often be compared between sellers, and that take
    more than one value.
    """
    uses: defaultdict[str, Counter[int]] = defaultdict(Counter)
    values: defaultdict[str, set[str]] = defaultdict(set)
    for listing in listings:
        for name, value in listing.attributes.items():
            uses[name][listing.seller] += 1
            if len(values[name]) < 2:
                values[name].add(value)
    varied = [name for name in uses if len(values[name]) > 1]
    varied.sort(
        key=lambda name: (max(uses[name].values()) - uses[name].total(), -uses[name].total(), name)
    )
    return tuple(sorted(varied[:MOST_ATTRIBUTES]))
