"""Which candidates share a product's screen. Arrays in, arrays out."""

from dataclasses import dataclass

import numpy as np

from common.arrays import Flags, Floats, Ints
from matcher.core.asking import MOST_CANDIDATES, choose_pairs
from matcher.core.graph import pair_keys, split_keys

LIKELY_FROM = 0.5


@dataclass(frozen=True)
class Links:
    """Each is two products that may be one."""

    keys: Ints  # of the two products
    pairs: Ints  # the place, among the pairs given, of the one that stands for it
    scores: Floats  # the mean of its pairs'

    def select(self, wanted: Flags | Ints) -> "Links":
        return Links(self.keys[wanted], self.pairs[wanted], self.scores[wanted])

    def beside(self, anchor: int) -> Ints:
        """The other product of each."""
        one, other = split_keys(self.keys)
        return np.where(one == anchor, other, one)


def find_links(
    left: Ints, right: Ints, scores: Floats, *, floors: Floats, askable: Flags, asked: Flags
) -> Links:
    """`left` and `right` name each pair's products.

    A pair that is `asked` about already stands for its link, and else the likeliest does.
    """
    pairs, means = choose_pairs(
        left, right, scores, floors=floors, askable=askable, preferred=asked
    )
    return Links(pair_keys(left[pairs], right[pairs]), pairs, means)


def choose_screen(links: Links, one: int, other: int) -> tuple[int, Links] | None:
    """For a question about two products: the anchor, and its links with the likeliest first.

    The anchor is the one whose screen is expected to remove more duplicates. The question's own
    link is always among them. None if it is the only one, or no link at all.
    """
    is_lead = links.keys == pair_keys(np.array(one), np.array(other))

    def around(anchor: int) -> tuple[int, Links]:
        own = np.flatnonzero(np.any(np.equal(split_keys(links.keys), anchor), axis=0))
        kept = own[np.lexsort((-links.scores[own], ~is_lead[own]))][:MOST_CANDIDATES]
        return anchor, links.select(kept[np.argsort(-links.scores[kept], kind="stable")])

    anchor, chosen = max(map(around, (one, other)), key=lambda screen: screen[1].scores.sum())
    return (anchor, chosen) if is_lead.any() and len(chosen.keys) > 1 else None


def likely_ones(products: Ints, scores: Floats, *, apart: Ints) -> Flags:
    """Of candidates with the likeliest first, those to tick: never two whose key is in `apart`."""
    ticked = np.zeros(len(products), bool)
    for at in np.flatnonzero(scores >= LIKELY_FROM):
        ticked[at] = not np.isin(pair_keys(products[ticked], products[at]), apart).any()
    return ticked
