"""Partitions of offers. Each is an array of labels, equal for the offers that are together."""

import numpy as np

from common.arrays import Flags, Ints
from matcher.core.graph import components


def links_within(*partitions: Ints) -> Ints:
    """Rows of two offers that connect each part: one fewer than it has offers."""
    links = [np.empty((0, 2), np.int64)]
    for labels in partitions:
        order = np.argsort(labels, kind="stable")
        links.append(np.c_[order[:-1], order[1:]][labels[order[:-1]] == labels[order[1:]]])
    return np.concatenate(links)


def in_both(one: Ints, other: Ints) -> Ints:
    """Together where both partitions say so."""
    one, other = (np.unique(labels, return_inverse=True)[1] for labels in (one, other))
    return np.unique(one << 32 | other, return_inverse=True)[1]


def in_either(one: Ints, other: Ints) -> Ints:
    """Together where either partition says so, however indirectly."""
    return components(len(one), *links_within(one, other).T)


def without(labels: Ints, leaving: Flags) -> Ints:
    """With each leaving offer in a part of its own."""
    return in_both(labels, np.where(leaving, np.arange(len(labels)), -1))


def part_sizes(labels: Ints) -> Ints:
    """For each offer, how many its part holds."""
    _, part_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.asarray(sizes[part_of])
