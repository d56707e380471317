"""The published offers to compare with each that is looked up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints, positions
from engines.encoders.core.bags import ranks_within
from matcher.core.candidates.rare_terms import pack_terms
from matcher.core.graph import distinct
from matcher.core.offer import PlainOffer
from matcher.store.candidate_index import shared_index
from publishing.plain_sql import products_of_offers

MOST_PRODUCTS, MOST_OF_A_PRODUCT, MOST_OFFERS = 20, 4, 32


class Candidates(NamedTuple):
    """An entry for each pair, in the order of `asked` and then of `offers`."""

    asked: Ints  # a place among the offers that are looked up
    offers: Ints
    products: Ints  # where they are published
    cosines: Floats


def find_candidates(offers: Sequence[PlainOffer], given: Sequence[Sequence[int]]) -> Candidates:
    """`given` has for each those that share its barcode, or are in the product that it names."""
    asked, found, cosines = shared_index().search_outside([*map(pack_terms, offers)])
    more = np.array([(at, pk) for at, own in enumerate(given) for pk in own], np.int64)
    first, second = more.reshape(-1, 2).T
    keys, at = np.unique(np.r_[first, asked] << 32 | np.r_[second, found], return_index=True)
    asked, found, cosines = keys >> 32, keys & 0xFFFFFFFF, np.r_[np.ones(len(first)), cosines][at]

    rows = sorted(products_of_offers(distinct(found).tolist()))
    known, homes = np.array(rows, np.int64).reshape(-1, 2).T
    products = np.r_[homes, 0][positions(known, found)]
    every = Candidates(asked, found, products, cosines)
    return _best(Candidates._make(column[products > 0] for column in every))


def _best(every: Candidates) -> Candidates:
    """The nearest products, each with its nearest offer, and as many more as there is room for."""
    groups, group_of = np.unique(every.asked << 32 | every.products, return_inverse=True)
    nearest = np.zeros(len(groups))
    np.maximum.at(nearest, group_of, every.cosines)
    within = ranks_within(group_of, every.cosines)
    fit = (ranks_within(groups >> 32, nearest)[group_of] < MOST_PRODUCTS) & (
        within < MOST_OF_A_PRODUCT
    )
    turn = ranks_within(every.asked, np.where(fit, every.cosines + 2 * (within == 0), -1))
    return Candidates._make(column[fit & (turn < MOST_OFFERS)] for column in every)
