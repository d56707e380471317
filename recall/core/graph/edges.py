"""Which tags are related, on what evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, triu, vstack

from common.arrays import Arrays, Flags, Floats
from engines.encoders.core.bags import ranks_within
from recall.core.graph.tag_vectors import NEIGHBOURS, TagVectors
from recall.core.sparse import Ints, keep_largest, matrix, row_of_each
from recall.core.tags.tagging import cohesion
from recall.core.tags.vocabulary import Vocabulary
from recall.core.tags.words import is_measure

# Each from 0 to 1: shoppers go from one tag to the other; word2vec's cosine; an imported relation;
# parent and child in the category tree; products have both, beyond chance.
EVIDENCE = ("behaviour", "meaning", "relation", "tree", "together")
BEHAVIOUR_EDGES = 20
# What shoppers do around a rarer tag is about its few products, and not about the tag.
BEHAVIOUR_PRODUCTS = 4
# Added to both the seen and the expected count, so that a few coincidences make no edge.
SMOOTHING = 10
# Word2vec and the graph say less about what a shopper wants next than behaviour does.
CATALOG_WEIGHT = 0.5
# The cosine of a tag with this few products counts half, unless the two tags share those.
DOUBTED_PRODUCTS = 5
SHARED_PRODUCTS = 3
STRONGEST_EDGES = 20
ENTRIES_AT_ONCE = 5_000_000

Relations = Iterable[tuple[str, str, float]]


@dataclass(frozen=True)
class Edges:
    """Each edge once, with its lower tag on the left, and in that order."""

    left: Ints
    right: Ints
    evidence: Floats
    weights: Floats

    def select(self, chosen: Flags | Ints) -> "Edges":
        return Edges(*(column[chosen] for column in vars(self).values()))

    def between(self, one: int, other: int) -> Floats | None:
        """The evidence of the edge between two tags, if there is one."""
        low, high = sorted((one, other))
        start, end = np.searchsorted(self.left, np.array([low, low + 1], self.left.dtype))
        found = np.flatnonzero(self.right[start:end] == high)
        return self.evidence[start + found[0]] if len(found) else None

    def strongest(self) -> "Edges":
        """Those among the strongest of either tag. No threshold suits every catalog alone."""
        places = ranks_within(np.r_[self.left, self.right], np.tile(self.weights, 2))
        return self.select(places.reshape(2, -1).min(axis=0) < STRONGEST_EDGES)

    def to_arrays(self) -> Arrays:
        return {f"edges.{name}": column for name, column in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Edges":
        return cls(*(arrays[f"edges.{name}"] for name in cls.__dataclass_fields__))


def find_edges(
    vocabulary: Vocabulary,
    products: csr_array,
    *,
    sequels: csr_array,
    vectors: TagVectors,
    relations: Relations,
    tree: Relations,
) -> Edges:
    """Every candidate, weighted as it is before any curator has answered."""
    has = csr_array((products > 0).astype(np.float32))
    # What "12oz" has to do with a tag is left to relations and curators.
    named = np.array([not is_measure(key) for key in vocabulary.keys], np.float32)
    vector_tags = vectors.tags_in(vocabulary)
    vector_tags[np.isin(vector_tags, np.flatnonzero(named == 0))] = -1
    general = named * (vocabulary.product_counts >= BEHAVIOUR_PRODUCTS)
    behaviour = _behaviour(csr_array(has @ diags_array(general)), sequels)
    graphs = _named(vocabulary, relations), _named(vocabulary, tree)
    others = behaviour + graphs[0] + graphs[1] + _nearest(vectors, vector_tags, len(vocabulary))
    together, shared = _together(
        csr_array(has @ diags_array(named)), vocabulary.product_counts, also=others
    )
    candidates = others + together
    upper = triu(candidates + candidates.T, k=1, format="csr").sorted_indices()
    left, right = row_of_each(upper), upper.indices.astype(np.int32)
    rarer = np.minimum(vocabulary.product_counts[left], vocabulary.product_counts[right])
    apart = 1 - _values(shared, left, right) / rarer
    trust = 1 - apart * DOUBTED_PRODUCTS / (DOUBTED_PRODUCTS + rarer)
    evidence = np.column_stack(
        [
            _values(behaviour, left, right),
            trust * _cosines(vectors, vector_tags, left, right, len(vocabulary)),
            *(_values(graph, left, right) for graph in graphs),
            _values(together, left, right),
        ]
    ).astype(np.float32)
    edges = Edges(left, right, evidence, prior_weights(evidence))
    return edges.select(edges.weights > 0)


def prior_weights(evidence: Floats) -> Floats:
    """Cosine plus relation, as published, at half weight; behaviour closes the gap to 1."""
    behaviour, meaning, relation, tree, together = evidence.T
    catalog = np.minimum(
        CATALOG_WEIGHT * (np.maximum(meaning, together) + np.maximum(relation, tree)), 1
    )
    return np.asarray(1 - (1 - catalog) * (1 - behaviour))


def _behaviour(has: csr_array, sequels: csr_array) -> csr_array:
    """1 - expected / seen, between the tags of different products in one history."""
    near = csr_array(sequels + sequels.T)
    by_tag = csr_array(has.T)
    totals = by_tag @ (near @ has.sum(axis=1))
    if not totals.any():
        return csr_array((has.shape[1], has.shape[1]), dtype=np.float32)
    sizes = np.minimum(by_tag @ ((near > 0) @ has.sum(axis=1)), sum(has.shape))
    blocks = []
    for block in _blocks(sizes):
        seen = by_tag[block] @ near @ has
        tags = row_of_each(seen) + block.start
        expected = totals[tags] * (totals[seen.indices] / totals.sum())
        lift = 1 - (expected + SMOOTHING) / (seen.data + SMOOTHING)
        seen.data = np.where(tags == seen.indices, 0, lift).astype(np.float32)
        blocks.append(keep_largest(seen, BEHAVIOUR_EDGES))
    return vstack(blocks, format="csr")


def _blocks(sizes: Floats | Ints) -> Iterator[slice]:
    """Runs of rows that together have about ENTRIES_AT_ONCE entries."""
    block_of = np.cumsum(sizes, dtype=np.float64) // ENTRIES_AT_ONCE
    starts = np.unique(block_of, return_index=True)[1].tolist()
    return map(slice, starts, [*starts[1:], len(sizes)])


def _named(vocabulary: Vocabulary, relations: Relations) -> csr_array:
    """Only tags are nodes: a relation to any other name is left out."""
    weights: dict[tuple[int, int], float] = {}
    for head, tail, weight in relations:
        one, other = vocabulary.find(head), vocabulary.find(tail)
        if one is not None and other is not None:
            weights[one, other] = max(weights.get((one, other), 0), min(weight, 1))
    rows, columns = np.array(list(weights), np.int32).reshape(-1, 2).T
    return matrix(list(weights.values()), rows, columns, (len(vocabulary),) * 2)


def _nearest(vectors: TagVectors, tags: Ints, size: int) -> csr_array:
    rows, columns = np.repeat(tags, vectors.nearest.shape[1]), tags[vectors.nearest.ravel()]
    known = (rows >= 0) & (columns >= 0)
    return matrix(np.ones(known.sum()), rows[known], columns[known], (size, size))


def _values(graph: csr_array, left: Ints, right: Ints) -> Floats:
    return np.maximum(graph[left, right], graph[right, left]) if len(left) else np.empty(0)


def _cosines(vectors: TagVectors, tags: Ints, left: Ints, right: Ints, size: int) -> Floats:
    # The extra row stands for every tag without a vector.
    table = np.vstack([vectors.vectors, np.zeros(vectors.vectors.shape[1], np.float32)])
    row_of = np.full(size, len(tags))
    row_of[tags[tags >= 0]] = np.flatnonzero(tags >= 0)
    cosines = np.zeros(len(left))
    for block in _blocks(np.full(len(left), table.shape[1])):
        cosines[block] = (table[row_of[left[block]]] * table[row_of[right[block]]]).sum(axis=1)
    return cosines.clip(0, 1)


def _together(has: csr_array, counts: Ints, *, also: csr_array) -> tuple[csr_array, csr_array]:
    """Each tag's most cohesive others; and how many products those pairs share, and `also`."""
    by_tag, nothing = csr_array(has.T), csr_array((0, has.shape[1]), dtype=np.float32)
    cohesive, counted = [nothing], [nothing]
    for block in _blocks(by_tag @ np.diff(has.indptr)):
        shared = by_tag[block] @ has
        tags = row_of_each(shared) + block.start
        beyond_chance = cohesion(shared.data, counts[tags], counts[shared.indices], has.shape[0])
        beyond_chance *= (shared.data >= SHARED_PRODUCTS) & (tags != shared.indices)
        scored = csr_array((beyond_chance, shared.indices, shared.indptr), shape=shared.shape)
        cohesive.append(keep_largest(scored, NEIGHBOURS))
        counted.append(shared * (cohesive[-1] + also[block] > 0))
    return vstack(cohesive, format="csr"), vstack(counted, format="csr").astype(float)
