from itertools import combinations

import numpy as np

from matcher.core.clustering.neighbourhoods import in_neighbourhoods, tangles
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.graph import Graph, distinct_keys, split_keys
from matcher.core.model import context


def scattered_cliques(count, size):
    cliques = np.random.default_rng(0).permutation(count * size).reshape(count, size)
    return distinct_keys([np.array([p for clique in cliques for p in combinations(clique, 2)]).T])


def test_a_stretch_of_ordered_pairs_touches_few_offers():
    keys = scattered_cliques(200, 8)

    order = in_neighbourhoods(keys)

    touched = sum(len(np.unique(split_keys(keys[part]))) for part in np.array_split(order, 10))
    assert sorted(order) == list(range(len(keys)))
    assert touched < 1.1 * 200 * 8


def test_tangles_cut_no_link_and_leave_out_lone_offers():
    left, right = split_keys(scattered_cliques(50, 4))

    pieces = list(tangles(230, left, right, size=30))

    assert len(pieces) > 5
    assert sorted(np.concatenate(pieces)) == list(range(200))
    assert all((np.isin(left, piece) == np.isin(right, piece)).all() for piece in pieces)


def test_rivalry_is_the_same_in_pieces_as_at_once(monkeypatch):
    rng, keys = np.random.default_rng(1), scattered_cliques(30, 8)
    given = Graph(rng.integers(5, size=240), keys), rng.normal(0, 3, len(keys))
    unknown = np.full(len(keys), np.nan)
    at_once = context.additive_context(*given, unknown, SellerPriors())["rivalry"]

    monkeypatch.setattr(context, "RIVALS_AT_ONCE", 200)

    assert at_once.min() < -1
    assert np.allclose(
        context.additive_context(*given, unknown, SellerPriors())["rivalry"], at_once
    )
