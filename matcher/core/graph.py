"""Pairs of offers as a graph, and what people have said about its edges."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from common.arrays import Flags, Floats, Ints, positions


def no_pairs() -> Ints:
    return np.empty(0, np.int64)


def pair_keys(left: Ints, right: Ints) -> Ints:
    """One number per unordered pair."""
    return np.asarray(np.minimum(left, right) << 32 | np.maximum(left, right))


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def distinct(numbers: Ints) -> Ints:
    """As `np.unique`, whose hashing is several times slower than sorting."""
    ordered = np.sort(numbers)
    return ordered[np.diff(ordered, prepend=ordered[:1] - 1) > 0]


def distinct_keys(batches: Iterable[tuple[Ints, Ints]]) -> Ints:
    """The sorted keys of these pairs, each once, without an offer's pair with itself."""
    keys = [pair_keys(left, right)[left != right] for left, right in batches]
    return distinct(np.concatenate([no_pairs(), *keys]))


def keys_within(offers: Ints, keys: Ints) -> Ints:
    """As keys of positions among these sorted offers, without the pairs that lead outside."""
    left, right = (positions(offers, side) for side in split_keys(keys))
    return pair_keys(left, right)[(left >= 0) & (right >= 0)]


def components(count: int, left: Ints, right: Ints) -> Ints:
    links = sparse.coo_matrix((np.ones(len(left), bool), (left, right)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def members_of(groups: Ints, *, among: Ints | None = None) -> dict[int, list[int]]:
    """Of every group, or of those `among` some."""
    offers = np.arange(len(groups)) if among is None else np.flatnonzero(np.isin(groups, among))
    members: dict[int, list[int]] = {}
    for offer, group in zip(offers.tolist(), groups[offers].tolist(), strict=True):
        members.setdefault(group, []).append(offer)
    return members


@dataclass(frozen=True)
class Graph:
    """Offers are positions in `sellers`; `keys` are the sorted keys of their compared pairs.

    With a `focus`, only the pairs of those offers need a verdict. The rest are their context.
    """

    sellers: Ints
    keys: Ints
    focus: Flags | None = None

    @cached_property
    def left(self) -> Ints:
        return split_keys(self.keys)[0]

    @cached_property
    def right(self) -> Ints:
        return split_keys(self.keys)[1]

    @cached_property
    def same_seller(self) -> Flags:
        return np.asarray(self.sellers[self.left] == self.sellers[self.right])

    @cached_property
    def in_focus(self) -> Ints:
        if self.focus is None:
            return np.arange(len(self.keys))
        return np.flatnonzero(self.focus[self.left] | self.focus[self.right])

    def find(self, one: Ints, other: Ints) -> Ints:
        """Each pair's position, or -1. A search in one offer's row is quicker than among all."""
        if not len(one):
            return no_pairs()
        return np.asarray(self._places[np.minimum(one, other), np.maximum(one, other)]).ravel() - 1

    @cached_property
    def _places(self) -> sparse.csr_matrix:
        count = len(self.sellers)
        starts = np.searchsorted(self.left, np.arange(count + 1))
        return sparse.csr_matrix(
            (np.arange(len(self.keys)) + 1, self.right, starts), (count, count)
        )

    def around(self, pairs: Ints) -> Ints:
        """These pairs and all that their context reads: those of their offers' candidates."""
        for _ in range(2):
            reached = np.zeros(len(self.sellers), bool)
            reached[self.left[pairs]] = reached[self.right[pairs]] = True
            pairs = np.flatnonzero(reached[self.left] | reached[self.right])
        return pairs


@dataclass(frozen=True)
class Knowledge:
    """Curators' decisions as pair keys, and each offer's imported product (0 for none).

    For learning and for context, also the pairs that trustworthy identifiers link and unlink.
    """

    imported: Ints
    same: Ints = field(default_factory=no_pairs)
    different: Ints = field(default_factory=no_pairs)
    linked: Ints = field(default_factory=no_pairs)
    unlinked: Ints = field(default_factory=no_pairs)

    @cached_property
    def confirmed(self) -> Ints:
        """Each offer's group by "same" decisions alone."""
        return components(len(self.imported), *split_keys(self.same))

    @cached_property
    def groups(self) -> Ints:
        """Each offer's group by "same" decisions, imported products and identifiers."""
        order = np.flatnonzero(self.imported)
        order = order[np.argsort(self.imported[order], kind="stable")]
        together = self.imported[order[1:]] == self.imported[order[:-1]]
        left, right = split_keys(np.r_[self.same, self.linked])
        return components(
            len(self.imported), np.r_[left, order[1:][together]], np.r_[right, order[:-1][together]]
        )

    def without_imports(self) -> "Knowledge":
        return replace(self, imported=np.zeros_like(self.imported))

    def labels(self, left: Ints, right: Ints) -> Floats:
        """1 where the pair is known to be one product, 0 where known to be two, else NaN."""
        labels = np.full(len(left), np.nan)
        labels[(self.imported[left] > 0) & (self.imported[right] > 0)] = 0
        labels[positions(self.unlinked, pair_keys(left, right)) >= 0] = 0
        labels[self._judged_apart(self.groups, left, right)] = 0
        labels[self.groups[left] == self.groups[right]] = 1
        # A curator's "different" also holds inside an imported product.
        labels[self._judged_apart(self.confirmed, left, right)] = 0
        return labels

    def decided(self, keys: Ints) -> Flags:
        """The pairs that a curator answered, rather than settled by answering others."""
        return np.isin(keys, np.r_[self.same, self.different])

    def _judged_apart(self, groups: Ints, left: Ints, right: Ints) -> Flags:
        one, other = split_keys(self.different)
        return np.isin(
            pair_keys(groups[left], groups[right]), pair_keys(groups[one], groups[other])
        )
