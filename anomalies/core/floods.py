"""Floods of goods for which the tree has no category. No other category draws them away."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from anomalies.core.offer import PlainOffer
from catalog.words import title_words
from common.arrays import Flags, Floats, Ints

FEWEST = 8
LEAST_SHARE, MOST_SHARE = 0.1, 0.5
# A flood's offers are at most this much as like the rest of their category as each other, and at
# most this much as like its name as the rest is.
APART, UNNAMED = 0.15, 0.4
SHORTEST_WORD = 3
WORDS_TRIED = 50


class Flood(NamedTuple):
    category: int
    # Its offers' titles have it, and the category's other titles do not.
    word: str
    offers: list[int]


def find_floods(
    offers: Sequence[PlainOffer], kernel: Floats, classes: Ints, *, has_place: Flags
) -> Iterator[Flood]:
    """The `kernel` is of the offers, and then of the classes' names."""
    kinds = [*map(_kind_words, offers)]
    everywhere = Counter(word for title in kinds for word in title)
    for each in np.flatnonzero(np.bincount(classes) * MOST_SHARE >= FEWEST).tolist():
        rows = np.flatnonzero(classes == each)
        likeness, named = kernel[np.ix_(rows, rows)], kernel[len(offers) + each, rows]
        titles = [kinds[row] for row in rows]
        taken = np.zeros(len(rows), bool)
        for word in _frequent(titles):
            has = np.array([word in title for title in titles])
            is_homeless = 2 * (has & ~taken & ~has_place[rows]).sum() > everywhere[word]
            is_unnamed = named[has].mean() < UNNAMED * named[~has].mean()
            if is_homeless and is_unnamed and separation(has, likeness) < APART:
                taken |= has
                yield Flood(offers[rows[0]].category, word, [offers[row].id for row in rows[has]])


def _kind_words(offer: PlainOffer) -> list[str]:
    brand = title_words(offer.brand)
    words = (w for w in title_words(offer.title) if len(w) >= SHORTEST_WORD and w.isalpha())
    return [word for word in dict.fromkeys(words) if word not in brand]


def _frequent(titles: Sequence[Sequence[str]]) -> list[str]:
    """The commonest first. Of equals, the one that tends to lead."""
    counts = Counter(word for title in titles for word in title)
    leading = Counter(title[0] for title in titles if title)
    least, most = max(FEWEST, LEAST_SHARE * len(titles)), MOST_SHARE * len(titles)
    words = [word for word, count in counts.items() if least <= count <= most]
    return sorted(words, key=lambda word: (-counts[word], -leading[word]))[:WORDS_TRIED]


def separation(group: Flags, likeness: Floats) -> float:
    """How like the other offers a group is, as a share of how alike its own are."""
    size, totals = group.sum(), group @ likeness
    within = (totals[group].sum() - likeness.diagonal()[group].sum()) / (size * (size - 1))
    return float(totals[~group].mean() / size / max(within, 1e-6))
