"""Cuts a large graph into pieces that can be worked on apart."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from scipy import sparse

from common.arrays import Ints
from matcher.core.graph import components, distinct, split_keys

ROUNDS = 6
# Circles of offers, circles of those circles, and so on.
LEVELS = 3

# Links in both directions, as (offer, other). All of one offer's are in the same batch.
Links = Callable[[], Iterable[tuple[Ints, Ints]]]
_Weighted = Callable[[], Iterable[sparse.coo_matrix]]


def in_neighbourhoods(keys: Ints) -> Ints:
    """An order of the pairs in which any stretch touches few offers.

    Reading an offer costs as much as comparing it with ten others, and is done again for each
    stretch that it is in.
    """
    offers = distinct(np.concatenate(split_keys(keys)))
    left, right = (np.searchsorted(offers, side) for side in split_keys(keys))
    links = _matrix(len(offers), np.r_[left, right], np.r_[right, left])
    place = np.argsort(_order(len(offers), lambda: [links]))
    return np.argsort(np.minimum(place[left], place[right]), kind="stable")


def in_districts(count: int, links: Links, *, size: int) -> list[Ints]:
    """The linked offers, in sorted sets of about `size` pairs each, with few links between two."""
    degrees = np.zeros(count, np.int32)
    for offers, _ in links():
        np.add.at(degrees, offers, 1)
    order = np.arange(count)
    if degrees.sum() > 2 * size:
        order = _order(count, lambda: (_matrix(count, *batch) for batch in links()))
    order = order[degrees[order] > 0]
    district = (np.cumsum(degrees[order]) - 1) // (2 * size)
    return [np.sort(each) for each in np.split(order, np.flatnonzero(np.diff(district)) + 1)]


def _matrix(count: int, rows: Ints, columns: Ints) -> sparse.coo_matrix:
    return sparse.coo_matrix((np.ones(len(rows), np.float32), (rows, columns)), (count, count))


def _order(count: int, links: _Weighted) -> Ints:
    levels = [np.arange(count)]
    for _ in range(LEVELS):
        circles = _circles(count, links)
        levels.append(circles[levels[-1]])
        count = int(circles.max()) + 1
        links = partial(list, [_between(circles, count, links)])
    return np.lexsort(levels)


def _between(circles: Ints, count: int, links: _Weighted) -> sparse.coo_matrix:
    between = sparse.csr_matrix((count, count), dtype=np.float32)
    for batch in links():
        one, other = circles[batch.row], circles[batch.col]
        cut = one != other
        between += sparse.csr_matrix((batch.data[cut], (one[cut], other[cut])), (count, count))
    return between.tocoo()


def _circles(count: int, links: _Weighted) -> Ints:
    """Label propagation: in each round, most nodes take the label that their neighbours favour."""
    labels, rng = np.arange(count), np.random.default_rng(0)
    for _ in range(ROUNDS):
        for batch in links():
            if not batch.nnz:
                continue
            first = batch.row.min()
            given = batch.data, (batch.row - first, labels[batch.col])
            votes = sparse.csr_matrix(given).tocoo()
            weights = votes.data + rng.random(votes.nnz, np.float32) / 2
            most = np.zeros(votes.shape[0], np.float32)
            np.maximum.at(most, votes.row, weights)
            # If all changed at once, two neighbours would swap labels for ever.
            won = (weights == most[votes.row]) & (rng.random(len(most)) < 0.7)[votes.row]
            labels[first + votes.row[won]] = votes.col[won]
    return np.unique(labels, return_inverse=True)[1]


def tangles(count: int, left: Ints, right: Ints, *, size: int) -> Iterator[Ints]:
    """Sorted sets of about `size` offers, with no link between two sets, and no lone offer."""
    component = components(count, left, right)
    sizes = np.bincount(component)
    linked = np.flatnonzero(sizes[component] > 1)
    piece = (np.cumsum(np.where(sizes > 1, sizes, 0)) // size)[component[linked]]
    order = np.argsort(piece, kind="stable")
    if len(linked):
        yield from np.split(linked[order], np.flatnonzero(np.diff(piece[order])) + 1)
