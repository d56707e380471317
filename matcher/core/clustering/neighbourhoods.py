"""Cuts a large graph into pieces that can be worked on apart."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from common.arrays import Ints
from matcher.core.graph import components, distinct, split_keys

ROUNDS = 6


def in_neighbourhoods(keys: Ints) -> Ints:
    """An order of the pairs in which any stretch touches few offers.

    Reading an offer costs as much as comparing it with ten others, and is done again for each
    stretch that it is in.
    """
    offers = distinct(np.concatenate(split_keys(keys)))
    left, right = (np.searchsorted(offers, side).astype(np.int32) for side in split_keys(keys))
    links = sparse.csr_matrix((np.ones(len(keys), np.float32), (left, right)), (len(offers),) * 2)
    links += links.T
    circle = _circles(links)
    members = _membership(circle)
    between = (members.T @ links @ members).tocsr()
    district = _circles(between - sparse.diags(between.diagonal()))
    place = district[circle] << 32 | circle
    return np.argsort(np.minimum(place[left], place[right]), kind="stable")


def _circles(links: sparse.csr_matrix) -> Ints:
    """Label propagation: in each round, most nodes take the label that their neighbours favour."""
    labels, rng = np.arange(links.shape[0]), np.random.default_rng(0)
    for _ in range(ROUNDS):
        votes = (links @ _membership(labels)).tocoo()
        weights = votes.data + rng.random(votes.nnz, np.float32) / 2
        most = np.zeros(len(labels), np.float32)
        np.maximum.at(most, votes.row, weights)
        # If all changed at once, two neighbours would swap labels for ever.
        won = (weights == most[votes.row]) & (rng.random(len(labels)) < 0.7)[votes.row]
        labels[votes.row[won]] = votes.col[won]
    return np.unique(labels, return_inverse=True)[1]


def _membership(labels: Ints) -> sparse.csr_matrix:
    count = len(labels)
    return sparse.csr_matrix((np.ones(count, np.float32), labels, np.arange(count + 1)))


def tangles(count: int, left: Ints, right: Ints, *, size: int) -> Iterator[Ints]:
    """Sorted sets of about `size` offers, with no link between two sets, and no lone offer."""
    component = components(count, left, right)
    sizes = np.bincount(component)
    linked = np.flatnonzero(sizes[component] > 1)
    piece = (np.cumsum(np.where(sizes > 1, sizes, 0)) // size)[component[linked]]
    order = np.argsort(piece, kind="stable")
    if len(linked):
        yield from np.split(linked[order], np.flatnonzero(np.diff(piece[order])) + 1)
