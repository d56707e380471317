"""What to ask curators: the tags, edges and pairs with the most influence times doubt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from recall.core.edges import EVIDENCE
from recall.core.network import BANNED
from recall.core.ranking import Ranker
from recall.core.sparse import Floats, best, entries, gather
from recall.core.vocabulary import Origin

# How likely a tag from each origin is to be noise, beside a plain word. Categories are curated.
DOUBT_BY_ORIGIN = {Origin.WORD: 1.0, Origin.PHRASE: 1.0, Origin.GIVEN: 0.1, Origin.BRAND: 0.05}
WRITTEN_TRUST = 0.9
TAGS_AT_ONCE = 200
SIMILAR_SHOWN = 5
LESSONS = 5
# A shopper's product counts as this many others when it is the most popular.
POPULAR_REACH = 20


class Doubt(NamedTuple):
    """One tag or two, or two rows. `belief` is how likely it is to be right."""

    subject: tuple[int, ...]
    priority: float
    belief: float


def doubtful_edges(ranker: Ranker, count: int) -> Iterator[Doubt]:
    edges, network, reach = ranker.index.edges, ranker.network, _tag_reach(ranker)
    if not len(edges.left):
        return
    heads = network.heads[edges.left], network.heads[edges.right]
    cosines = network.kernel[edges.left, edges.right] * (heads[0] != heads[1])
    influence = cosines * np.sqrt(reach[edges.left] * reach[edges.right])
    # People wrote the relations and the tree.
    written = edges.evidence[:, [EVIDENCE.index("relation"), EVIDENCE.index("tree")]].max(axis=1)
    priorities = influence * _doubt(edges.weights) * (1 - WRITTEN_TRUST * written)
    keys = ranker.index.vocabulary.keys
    for edge in best(priorities, 2 * count).tolist():
        one, other = int(edges.left[edge]), int(edges.right[edge])
        # A phrase and its own word are related for certain.
        if not _overlap(keys[one], keys[other]):
            yield Doubt((one, other), float(priorities[edge]), float(edges.weights[edge]))


def doubtful_tags(ranker: Ranker, count: int) -> Iterator[Doubt]:
    """A tag is doubtful when its products have little else in common, as with "new" or "sale"."""
    vocabulary, products = ranker.index.vocabulary, ranker.index.products
    by_origin = np.array([DOUBT_BY_ORIGIN.get(origin, 0) for origin in Origin])
    stakes = _tag_reach(ranker) * vocabulary.rarity * by_origin[vocabulary.origins]
    stakes *= (vocabulary.product_counts > 2) & (ranker.network.heads != BANNED)
    units = diags_array(1 / np.sqrt((products.rows**2).sum(axis=1)).clip(min=1e-9)) @ products.rows
    candidates = best(stakes, 4 * count)
    for start in range(0, len(candidates), TAGS_AT_ONCE):
        tags = candidates[start : start + TAGS_AT_ONCE]
        members = csr_array((ranker.by_tag[tags] > 0).astype(np.float32))
        sums, squares = members @ units, members @ units**2
        shared = csr_array(sums**2 - squares)
        sizes = vocabulary.product_counts[tags].astype(float)
        besides = shared.sum(axis=1) - shared[np.arange(len(tags)), tags]
        likeness = (besides / (sizes * (sizes - 1))).clip(0, 1)
        belief = np.sqrt(likeness)
        priorities = np.sqrt(stakes[tags] * by_origin[vocabulary.origins[tags]]) * (1 - belief) ** 4
        yield from map(Doubt, zip(tags.tolist()), priorities.tolist(), belief.tolist())


def doubtful_pairs(ranker: Ranker, count: int) -> Iterator[Doubt]:
    """Of what the most popular products' pages show, the least certain for each."""
    categories, reach = ranker.index.rows.categories, _product_reach(ranker)
    for row in best(ranker.popular, count).tolist():
        cosines = ranker.index.products.cosines(ranker.taste_of_product(row).spread)
        scores = ranker.for_product(cosines, [row], among=None)
        shown = [n for n in best(scores, SIMILAR_SHOWN) if n not in ranker.judged.get(row, ())]
        if shown:
            beliefs = cosines[shown].clip(0, 1)
            doubts = (1 - beliefs) * np.where(categories[shown] == categories[row], 0.5, 1)
            priorities = reach[row] * doubts / np.log2(np.arange(len(shown)) + 2)
            at = int(priorities.argmax())
            yield Doubt((row, int(shown[at])), float(priorities[at]), float(beliefs[at]))


def edge_lessons(ranker: Ranker, one: int, other: int) -> list[list[float]]:
    """What an answer teaches: a weight, followed by an edge's evidence."""
    return _lessons(ranker, [(one, other, 1.0)])


def tag_lessons(ranker: Ranker, tag: int) -> list[list[float]]:
    """Edges like those of a banned tag are less to be trusted."""
    others = ranker.network.neighbours(tag)[0][:LESSONS].tolist()
    return _lessons(ranker, [(tag, other, 1 / (2 * LESSONS)) for other in others])


def pair_lessons(ranker: Ranker, row: int, other_row: int) -> list[list[float]]:
    """The edges between the two products, each by its share of their cosine."""
    rows = ranker.index.products.rows
    tags, weights = entries(rows, row)
    owners, reached, values = gather(ranker.network.kernel, tags, weights)
    shares = values * rows[[other_row]].toarray()[0][reached]
    shares /= shares.sum(initial=1e-9)
    strongest = best(shares * (tags[owners] != reached), LESSONS)
    return _lessons(ranker, [(tags[owners[n]], reached[n], float(shares[n])) for n in strongest])


def _lessons(ranker: Ranker, edges: list[tuple[int, int, float]]) -> list[list[float]]:
    found = ((weight, ranker.index.edges.between(one, other)) for one, other, weight in edges)
    return [
        [round(value, 4) for value in (weight, *evidence.tolist())]
        for weight, evidence in found
        if evidence is not None
    ]


def _product_reach(ranker: Ranker) -> Floats:
    return np.asarray(POPULAR_REACH**ranker.index.popularity)


def _tag_reach(ranker: Ranker) -> Floats:
    return np.asarray((ranker.by_tag > 0) @ _product_reach(ranker))


def _doubt(beliefs: Floats) -> Floats:
    return np.asarray(4 * beliefs * (1 - beliefs))


def _overlap(one: str, other: str) -> bool:
    """Whether one is the other and more. A plural or a spelling is worth asking about."""
    shorter, longer = sorted((one, other), key=len)
    return f" {shorter} " in f" {longer} " or (not shorter.isascii() and shorter in longer)
