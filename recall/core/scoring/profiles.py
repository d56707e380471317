"""A shopper's tags: those of the products in their history, weighted by how recent each is."""

from scipy.sparse import csr_array, diags_array, vstack

from common.arrays import Floats
from recall.core.graph.space import Space
from recall.core.scoring.histories import Histories, interest
from recall.core.sparse import Gathered, Ints, best, gather, keep_largest, matrix

PROFILE_TAGS = 200
# Stored for every shopper, to find similar ones, and so kept shorter.
STORED_PROFILE_TAGS = 40
RECENT_PRODUCTS = 200
SHOPPERS_AT_ONCE = 5_000


def lent_tags(products: Space, history: Ints, interests: Floats) -> Gathered:
    """What each product of a history adds to the profile. It counts as a vector one long."""
    return gather(products.rows, history, interests / products.lengths[history])


def profile(products: Space, lent: Gathered) -> tuple[Ints, Floats]:
    """The highest tags and their scores."""
    scores = lent.sums(products.rows.shape[1])
    tags = best(scores, PROFILE_TAGS)
    return tags, scores[tags]


def all_profiles(products: Space, histories: Histories, shoppers: int, now: float) -> csr_array:
    ranks = histories.ranks
    weights = interest(histories.seconds, ranks, histories.strengths, now)
    weights[ranks >= RECENT_PRODUCTS] = 0
    met = matrix(weights, histories.shoppers, histories.products, (shoppers, len(products.lengths)))
    met.eliminate_zeros()
    units = diags_array(1 / products.lengths) @ products.rows
    blocks = [
        keep_largest(met[start : start + SHOPPERS_AT_ONCE] @ units, STORED_PROFILE_TAGS)
        for start in range(0, max(shoppers, 1), SHOPPERS_AT_ONCE)
    ]
    return vstack(blocks, format="csr")
