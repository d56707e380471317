"""What to ask curators: the tags, edges and pairs with the most influence times doubt."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from common.arrays import Flags, Floats
from recall.core.graph.edges import EVIDENCE
from recall.core.graph.network import BANNED
from recall.core.scoring.ranking import TIE_BREAK, Ranker
from recall.core.sparse import Ints, best, entries, gather
from recall.core.tags.vocabulary import Origin

# Of the most influential, this many are examined for each question that is wanted.
EXAMINED = 20
TAGS_AT_ONCE = 200
SIMILAR_SHOWN = 5
LESSONS = 5
# A shopper's product counts as this many others when it is the most popular.
POPULAR_REACH = 20
# A tag or a pair is asked about while it is likelier wrong than right, and an edge while
# its weight is this near to even.
EVEN, NEAR_EVEN = 0.5, 0.2
# A tag on fewer products, or on less of what shoppers see, is not worth a person's time.
LEAST_PRODUCTS, LEAST_REACH = 4, 0.002
# Two tags that share this much of each one's products are one matter, as "free" and "shipping".
INSEPARABLE = 0.6
# A tag that a seller chose is this much less likely to be noise than a word of a title.
GIVEN_DOUBT = 0.1


class Doubt(NamedTuple):
    """One tag or two, or two rows. `belief` is how likely it is to be right."""

    subject: tuple[int, ...]
    priority: float
    belief: float


def doubtful_edges(ranker: Ranker, count: int) -> Iterator[Doubt]:
    """The best first, and one for each tag: its other edges learn from the answer."""
    edges, heads, keys = ranker.index.edges, ranker.network.heads, ranker.index.vocabulary.keys
    # People wrote the relations and the tree.
    written = edges.evidence[:, [EVIDENCE.index("relation"), EVIDENCE.index("tree")]].any(axis=1)
    askable, weight = _askable(ranker), _influence(ranker)
    edges = edges.select(
        askable[edges.left]
        & askable[edges.right]
        & (heads[edges.left] != heads[edges.right])
        & (abs(edges.weights - EVEN) <= NEAR_EVEN)
        & ~written
    )
    if not len(edges.left):
        return
    doubt = 4 * edges.weights * (1 - edges.weights)
    stakes = np.minimum(weight[edges.left], weight[edges.right]) * doubt
    stakes *= ranker.network.weights[heads[edges.left], heads[edges.right]] > 0
    examined = best(stakes, EXAMINED * count)
    edges, stakes = edges.select(examined), stakes[examined]
    # An edge brings together only the products that lack the other tag.
    sizes = ranker.index.vocabulary.product_counts
    shared = (_members(ranker, edges.left) * _members(ranker, edges.right)).sum(axis=1)
    apart = 1 - shared / np.minimum(sizes[edges.left], sizes[edges.right])
    # Nobody can say what is related to a tag that means little. The tags' own queue asks first.
    tags, places = np.unique(np.r_[edges.left, edges.right], return_inverse=True)
    meaning = _meaningfulness(ranker, tags)[places].reshape(2, -1).min(axis=0)
    priorities = stakes * apart * meaning**2 * (meaning >= EVEN)
    ranked = (
        Doubt(
            (int(edges.left[n]), int(edges.right[n])), float(priorities[n]), float(edges.weights[n])
        )
        for n in best(priorities, len(priorities))
    )
    # A phrase and its own word are related for certain.
    unsure = (each for each in ranked if not _overlap(*(keys[tag] for tag in each.subject)))
    yield from _about_other_tags(ranker, unsure)


def doubtful_tags(ranker: Ranker, count: int) -> Iterator[Doubt]:
    """The best first. A tag is doubtful when products of all kinds have it, as "new" or "sale"."""
    is_given = ranker.index.vocabulary.origins == Origin.GIVEN
    stakes = _influence(ranker) * _askable(ranker) * np.where(is_given, GIVEN_DOUBT**2, 1)
    tags = best(stakes, EXAMINED * count)
    beliefs = _meaningfulness(ranker, tags)
    priorities = np.sqrt(stakes[tags]) * (EVEN - beliefs)
    ranked = (
        Doubt((int(tags[n]),), float(priorities[n]), float(beliefs[n]))
        for n in best(priorities, len(tags))
    )
    return _about_other_tags(ranker, ranked)


def doubtful_pairs(ranker: Ranker, count: int) -> Iterator[Doubt]:
    """The best first. Of what the most popular products' pages show, the least certain for each."""
    rows = best(ranker.popular, EXAMINED * count // SIMILAR_SHOWN).tolist()
    reach = _product_reach(ranker)
    found = filter(None, (_least_certain(ranker, row, reach[row]) for row in rows))
    taken: set[int] = set()
    for doubt in sorted(found, key=lambda each: -each.priority):
        if taken.isdisjoint(doubt.subject):
            taken.update(doubt.subject)
            yield doubt


def _least_certain(ranker: Ranker, row: int, reach: float) -> Doubt | None:
    categories = ranker.index.rows.categories
    cosines = ranker.index.products.cosines(ranker.taste_of_product(row).spread)
    # Where its own kind gives a short list, the nearest of another kind may belong in it.
    cosines[row] = 0
    shown = best(
        ranker.for_product(cosines, [row], among=None) + TIE_BREAK * cosines, SIMILAR_SHOWN
    )
    beliefs = cosines[shown].clip(0, 1)
    doubts = (EVEN - beliefs) * np.where(categories[shown] == categories[row], 0.5, 1)
    # Shoppers who go from the one to the other have vouched for the pair.
    vouched = [*ranker.judged.get(row, ()), *entries(ranker.index.companions, row)[0]]
    priorities = reach * doubts * ~np.isin(shown, vouched) / np.log2(np.arange(len(shown)) + 2)
    for at in best(priorities, 1):
        return Doubt((row, int(shown[at])), float(priorities[at]), float(beliefs[at]))
    return None


def _askable(ranker: Ranker) -> Flags:
    """Brands, categories, and numbers such as years, sizes and codes need nobody's opinion."""
    vocabulary, reach = ranker.index.vocabulary, _product_reach(ranker)
    is_word = np.array([not any(map(str.isdigit, key)) for key in vocabulary.keys], bool)
    return np.asarray(
        is_word
        & (vocabulary.origins < Origin.BRAND)
        & (vocabulary.product_counts >= LEAST_PRODUCTS)
        & ((ranker.by_tag > 0) @ reach >= LEAST_REACH * reach.sum())
        & (ranker.network.heads != BANNED)
        & ~ranker.network.is_dropped
    )


def _influence(ranker: Ranker) -> Floats:
    """For each tag, its share of the products' vectors, the popular ones counting more."""
    return np.asarray(_product_reach(ranker) @ _units(ranker.index.products.rows) ** 2)


def _meaningfulness(ranker: Ranker, tags: Ints) -> Floats:
    """0 where a tag's products are no more alike in their other tags than any two, and up to 1."""
    vocabulary, rows = ranker.index.vocabulary, ranker.index.products.rows
    # Categories and sellers' tags say what a thing is. Without them, the words have to.
    kinds = np.isin(vocabulary.origins, (Origin.GIVEN, Origin.CATEGORY)).astype(np.float32)
    if np.count_nonzero(rows @ kinds) > rows.shape[0] / 2:
        rows = csr_array(rows @ diags_array(kinds))
    units = _units(rows)
    squares, total = units**2, len(ranker.index.rows)
    by_chance = (units.sum(axis=0) ** 2 - squares.sum(axis=0)) / max(total * (total - 1), 1)
    beliefs = np.zeros(len(tags))
    for start in range(0, len(tags), TAGS_AT_ONCE):
        some = tags[start : start + TAGS_AT_ONCE]
        members, sizes = _members(ranker, some), vocabulary.product_counts[some].astype(float)
        shared = csr_array((members @ units) ** 2 - members @ squares)
        besides = shared.sum(axis=1) - shared[np.arange(len(some)), some]
        likeness = (besides / (sizes * (sizes - 1))).clip(min=1e-9)
        beliefs[start : start + len(some)] = 1 - (by_chance.sum() - by_chance[some]) / likeness
    return beliefs.clip(0, 1)


def _about_other_tags(ranker: Ranker, doubts: Iterable[Doubt]) -> Iterator[Doubt]:
    """Leaves out those about a tag that an earlier one was about, or that comes with such a tag."""
    has, sizes = csr_array(ranker.index.products.rows > 0), ranker.index.vocabulary.product_counts
    taken = np.zeros(len(sizes), bool)
    for doubt in doubts:
        if not taken[list(doubt.subject)].any():
            for tag in doubt.subject:
                shared = has[entries(ranker.by_tag, tag)[0]].sum(axis=0)
                taken |= shared >= INSEPARABLE * np.maximum(sizes, sizes[tag])
            yield doubt


def _members(ranker: Ranker, tags: Ints) -> csr_array:
    return csr_array((ranker.by_tag[tags] > 0).astype(np.float32))


def _units(rows: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.sqrt((rows**2).sum(axis=1)).clip(min=1e-9)) @ rows)


def edge_lessons(ranker: Ranker, one: int, other: int) -> list[list[float]]:
    """What an answer teaches: a weight, followed by an edge's evidence."""
    return _lessons(ranker, [(one, other, 1.0)])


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


def _overlap(one: str, other: str) -> bool:
    """Whether one is the other and more. A plural or a spelling is worth asking about."""
    shorter, longer = sorted((one, other), key=len)
    return f" {shorter} " in f" {longer} " or (not shorter.isascii() and shorter in longer)
