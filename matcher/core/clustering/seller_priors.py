"""What sellers' catalogs are like: who lists a product more than once, and whose ranges overlap."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from common.arrays import Arrays, Floats, Ints, positions
from matcher.core.graph import Graph, no_pairs, split_keys

# A seller's own titles look alike whatever they are for, so a twin among them takes more evidence.
OWN_TWIN_EVIDENCE, OTHER_TWIN_EVIDENCE = 3, 1
# How many offers' worth of doubt a seller's own record has to outweigh.
PRIOR_OFFERS = 10
USUAL_RELISTING = 0.3
MOST_OVERLAP = 0.9
# Sellers tend to relist the same popular products, so a crowd of them proves no more than a few.
MOST_WITNESSES = 3


@dataclass(frozen=True)
class SellerPriors:
    """`relisting` is per seller: how often an offer has a twin from that seller,
    against a twin from another.

    `overlaps` is per ordered pair of sellers: the share of the first one's offers that
    the second also sells.
    """

    sellers: Ints = field(default_factory=no_pairs)
    # The last is for new sellers.
    relisting: Floats = field(default_factory=lambda: np.array([USUAL_RELISTING]))
    seller_pairs: Ints = field(default_factory=no_pairs)
    overlaps: Floats = field(default_factory=lambda: np.empty(0))

    def relisting_of(self, sellers: Ints) -> Floats:
        return self.relisting[positions(self.sellers, sellers)]

    def exclusiveness_of(self, sellers: Ints) -> Floats:
        """How far one offer of the seller's being in a product rules out another."""
        return 1 - self.relisting_of(sellers) ** 2

    def overlap_of(self, sellers: Ints, others: Ints) -> Floats:
        return np.asarray(
            np.r_[self.overlaps, 0][positions(self.seller_pairs, sellers << 32 | others)]
        )

    def to_arrays(self) -> Arrays:
        return {f"priors.{name}": array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "SellerPriors":
        return cls(**{name: arrays[f"priors.{name}"] for name in cls.__dataclass_fields__})


def estimate_relisting(graph: Graph, evidence: Floats) -> SellerPriors:
    sellers, seller_of = np.unique(graph.sellers, return_inverse=True)

    def offers_with_twin(own: bool) -> Floats:
        enough = OWN_TWIN_EVIDENCE if own else OTHER_TWIN_EVIDENCE
        twins = (evidence > enough) & (graph.same_seller == own)
        offers = np.union1d(graph.left[twins], graph.right[twins])
        return np.bincount(seller_of[offers], minlength=len(sellers)).astype(float)

    own, other = offers_with_twin(True), offers_with_twin(False)
    usual = (own.sum() + PRIOR_OFFERS * USUAL_RELISTING) / (other.sum() + PRIOR_OFFERS)
    rates = (own + PRIOR_OFFERS * usual) / (other + PRIOR_OFFERS)
    return SellerPriors(sellers, np.r_[rates, usual].clip(max=1))


def estimate_overlaps(graph: Graph, probabilities: Floats, priors: SellerPriors) -> SellerPriors:
    across = ~graph.same_seller
    offers = np.r_[graph.left[across], graph.right[across]]
    others = graph.sellers[np.r_[graph.right[across], graph.left[across]]]
    slots, slot_of = np.unique(offers << 32 | others, return_inverse=True)
    matched = np.bincount(slot_of, np.tile(probabilities[across], 2), len(slots)).clip(max=1)
    pairs, pair_of = np.unique(
        graph.sellers[slots >> 32] << 32 | slots & 0xFFFFFFFF, return_inverse=True
    )
    sellers, sizes = np.unique(graph.sellers, return_counts=True)
    own, other = (sizes[positions(sellers, side)] for side in split_keys(pairs))
    overlaps = (np.bincount(pair_of, matched, len(pairs)) / (own + 2 * PRIOR_OFFERS)).clip(
        max=MOST_OVERLAP
    )
    # Between small sellers, the overlap would only repeat the verdict on their few pairs.
    large = np.minimum(own, other) >= 2 * PRIOR_OFFERS
    return SellerPriors(priors.sellers, priors.relisting, pairs[large], overlaps[large])


def listed_twice(graph: Graph, groups: Ints, group_pairs: Ints, priors: SellerPriors) -> Floats:
    """The log odds against joining each two groups, from the sellers who are in both."""
    one, other = split_keys(group_pairs)
    if not len(one):
        return np.empty(0)
    sellers, seller_of = np.unique(graph.sellers, return_inverse=True)
    sells = sparse.csr_matrix((np.ones(len(seller_of)), (groups, seller_of))).sign()
    both = sells[one].multiply(sells[other]).tocsr()
    heard = MOST_WITNESSES / both.getnnz(axis=1).clip(min=MOST_WITNESSES)
    return np.asarray(both @ np.log(priors.relisting_of(sellers)) * heard)
