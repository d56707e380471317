"""The tag network as curators have corrected it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from common.arrays import Flags, Floats
from recall.core.graph.edges import Edges
from recall.core.graph.space import dot_products, unit_diagonal
from recall.core.graph.tag_vectors import KeyPairs
from recall.core.sparse import Ints, entries, matrix
from recall.core.tags.vocabulary import Vocabulary
from recall.core.tags.words import name_key

BANNED = -1


@dataclass(frozen=True)
class Curation:
    """Curators' answers, by the keys of tags, so that they hold for any rebuild."""

    banned: frozenset[str] = frozenset()
    # For being like the banned ones. That is a guess, so a search still finds their products.
    dropped: frozenset[str] = frozenset()
    names: Mapping[str, str] = field(default_factory=dict)
    confirmed: KeyPairs = frozenset()
    rejected: KeyPairs = frozenset()
    synonyms: KeyPairs = frozenset()


class Network:
    """Tags that mean the same act as one, their head. A banned tag has none, and no effect."""

    def __init__(
        self, vocabulary: Vocabulary, edges: Edges, curation: Curation, *, edge_at: float
    ) -> None:
        self.vocabulary = vocabulary
        self.is_dropped = self._marked(curation.dropped)
        self._names = {
            tag: name
            for key, name in curation.names.items()
            if (tag := vocabulary.find_key(key)) is not None
        }
        self.heads = self._choose_heads(curation)
        self._renamed = {name_key(name): tag for tag, name in self._names.items()}
        self.weights = self.weigh(edges, curation, edge_at=edge_at)
        live = np.flatnonzero(self.heads != BANNED)
        to_head = matrix(np.ones(len(live)), live, self.heads[live], self.weights.shape)
        kernel = to_head @ unit_diagonal(dot_products(self.weights)) @ to_head.T
        self.kernel = csr_array(kernel, dtype=np.float32).sorted_indices()

    def label(self, tag: int) -> str:
        return self._names.get(tag) or self.vocabulary.labels[tag]

    def find(self, name: str) -> int | None:
        """The tag of this name, its own or a curator's, even a banned one."""
        return self.find_key(name_key(name))

    def find_key(self, key: str) -> int | None:
        return self._renamed[key] if key in self._renamed else self.vocabulary.find_key(key)

    @property
    def new_names(self) -> list[str]:
        return [*self._renamed]

    def is_new_name(self, key: str) -> bool:
        return key in self._renamed

    def synonyms(self, tag: int) -> Ints:
        """The other tags that mean the same."""
        group = np.flatnonzero((self.heads == self.heads[tag]) & (self.heads != BANNED))
        return group[group != tag]

    def neighbours(self, tag: int) -> tuple[Ints, Floats]:
        """The heads that have an edge to this tag's, and the weights, strongest first."""
        if self.heads[tag] == BANNED:
            return np.empty(0, np.int32), np.empty(0, np.float32)
        tags, weights = entries(self.weights, self.heads[tag])
        order = np.argsort(-weights, kind="stable")
        return tags[order], weights[order]

    def _marked(self, keys: frozenset[str]) -> Flags:
        marks = np.zeros(len(self.vocabulary), bool)
        marks[[tag for tag in map(self.vocabulary.find_key, keys) if tag is not None]] = True
        return marks

    def _choose_heads(self, curation: Curation) -> Ints:
        size = len(self.vocabulary)
        banned = self._marked(curation.banned)
        # To take another tag's name is to mean the same as it does.
        owners: dict[str, int] = {}
        namesakes = []
        for tag, name in self._names.items():
            other = self.vocabulary.find(name)
            namesakes.append(
                (tag, owners.setdefault(name_key(name), tag if other is None else other))
            )
        same = np.r_[self._tags(curation.synonyms), np.array(namesakes, int).reshape(-1, 2)]
        same = same[~banned[same].any(axis=1)]
        links = matrix(np.ones(len(same)), same[:, 0], same[:, 1], (size, size))
        _, groups = connected_components(links)
        # A curator's name leads, and else the commonest tag.
        order = np.lexsort((-self.vocabulary.product_counts, ~np.isin(range(size), [*self._names])))
        leaders = order[np.unique(groups[order], return_index=True)[1]]
        return np.where(banned, BANNED, leaders[groups])

    def weigh(self, edges: Edges, curation: Curation, *, edge_at: float) -> csr_array:
        """The weights between heads that this threshold and the curators leave."""
        is_live = ~(self.is_dropped[edges.left] | self.is_dropped[edges.right])
        edges = edges.select(is_live & (edges.weights >= edge_at))
        size = len(self.vocabulary)
        confirmed = self._pair_codes(self._tags(curation.confirmed))
        rejected = self._pair_codes(self._tags(curation.rejected))
        codes = np.r_[self._pair_codes(np.c_[edges.left, edges.right]), confirmed]
        weights = np.r_[edges.weights, np.ones(len(confirmed))]
        kept = (codes >= 0) & ~np.isin(codes, rejected)
        distinct, place = np.unique(codes[kept], return_inverse=True)
        strongest = np.zeros(len(distinct))
        np.maximum.at(strongest, place, weights[kept])
        upper = matrix(strongest, *np.divmod(distinct, max(size, 1)), (size, size))
        return csr_array(upper + upper.T)

    def _pair_codes(self, pairs: Ints) -> Ints:
        """One number for the heads of each pair; -1 if they are one, or a tag is banned."""
        low, high = np.sort(self.heads[pairs], axis=1).astype(np.int64).T
        return np.where((low == BANNED) | (low == high), -1, low * len(self.heads) + high)

    def _tags(self, pairs: KeyPairs) -> Ints:
        found = [tuple(map(self.vocabulary.find_key, pair)) for pair in pairs]
        return np.array([pair for pair in found if None not in pair], int).reshape(-1, 2)
