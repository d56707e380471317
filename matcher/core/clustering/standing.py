"""Automatic merges that stand: the clusters that a grouping starts from, and those it leaves."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from common.arrays import Flags, Floats, Ints
from matcher.core.clustering.partitions import in_both, in_either, links_within, part_sizes
from matcher.core.graph import Graph, components, pair_keys, split_keys


@dataclass(frozen=True)
class Marks:
    """Offers with their labels. An offer may have several, or none."""

    offers: Ints
    labels: Ints

    def select(self, wanted: Flags) -> "Marks":
        return Marks(self.offers[wanted], self.labels[wanted])

    def clusters(self, products: Ints) -> Ints:
        """A label holds offers together only while they share a product.

        So whatever parts a product, be it an answer, an import or a revert, ends their merge.
        """
        links = self.offers[links_within(in_both(self.labels, products[self.offers]))]
        return components(len(products), *links.T)

    def rejoined(self, clusters: Ints, among: Flags) -> Ints:
        """With the clusters that have one origin together again, whatever their products.

        A part that has since gone into a larger cluster stays there.
        """
        own = clusters[self.offers]
        prevails = 2 * part_sizes(in_both(self.labels, own)) > part_sizes(clusters)[self.offers]
        shared = self.select(prevails & among[self.offers])
        return in_either(clusters, shared.clusters(np.zeros_like(clusters)))

    def strays(self, clusters: Ints, groups: Ints) -> Flags:
        """The marks that would pass for a merge once their cluster is in its new group.

        Two clusters can have a label in common from before they were parted. It stays with the
        one that has more of it.
        """
        own, met = clusters[self.offers], in_both(self.labels, groups[self.offers])
        return np.asarray(own != own[_leaders(met, part_sizes(in_both(met, own)))][met])

    def commonest(self, clusters: Ints) -> Ints:
        """For each offer, the label that most of its cluster has; 0 where it has none."""
        own = clusters[self.offers]
        leaders = _leaders(own, part_sizes(in_both(self.labels, own)))
        labels = np.zeros(len(clusters), np.int64)
        labels[own[leaders]] = self.labels[leaders]
        return np.asarray(labels[clusters])


def _leaders(labels: Ints, weights: Ints) -> Ints:
    """For each label in order, the position of its first entry of the highest weight."""
    order = np.lexsort((-weights, labels))
    return np.asarray(order[np.unique(labels[order], return_index=True)[1]])


def with_pair_inside(graph: Graph, clusters: Ints, pairs: Flags) -> Flags:
    """The offers that have one of these pairs within their own cluster."""
    inside = pairs & (clusters[graph.left] == clusters[graph.right])
    found = np.zeros(len(clusters), bool)
    found[graph.left[inside]] = found[graph.right[inside]] = True
    return found


def linked_only_by(graph: Graph, clusters: Ints, strong: Flags, *, offers: Flags) -> Flags:
    """The other offers whose only strong pairs within their cluster are with these."""
    through = offers[graph.left] | offers[graph.right]
    linked = with_pair_inside(graph, clusters, strong & through)
    return linked & ~with_pair_inside(graph, clusters, strong & ~through) & ~offers


def with_new_merges(
    graph: Graph, scores: Floats, strong: Flags, *, clusters: Ints, known: Ints, groups: Ints
) -> Ints:
    """The clusters that stand once `groups` are the products.

    They grow by the strongest pairs that it takes to connect each group, and never across what
    answers and imports join, which is `known`: that must come apart when it is undone.
    """
    clusters = in_both(clusters, groups)
    tied = in_either(clusters, in_both(known, groups))
    left, right = graph.left, graph.right
    pairs = np.flatnonzero(strong & (groups[left] == groups[right]) & (tied[left] != tied[right]))
    pairs = pairs[np.argsort(-scores[pairs], kind="stable")]
    keys, ranks = np.unique(pair_keys(tied[left[pairs]], tied[right[pairs]]), return_index=True)
    count = len(groups)
    tree = minimum_spanning_tree(sparse.coo_matrix((ranks + 1.0, split_keys(keys)), (count, count)))
    merges = pairs[tree.data.astype(np.int64) - 1]
    return in_either(clusters, components(count, left[merges], right[merges]))
