"""Which columns do not tell variants apart. Any other does."""

from dataclasses import replace

import numpy as np

from common.arrays import Flags, Ints
from matcher.core.features.columns import Columns
from matcher.core.graph import Graph, distinct
from matcher.core.model.words.counting import count_products, sample, sum_over_products
from matcher.core.offer import Features
from matcher.core.text.vocabulary import Vocabulary

# Sizes, colours and the like take fewer values than this, so they are never taken for noise.
MANY_VALUES = 50
FEWEST_PRODUCTS = 25
HARDLY_ANY, OFTEN = 0.05, 0.2


def learn_columns(
    vocabulary: Vocabulary, columns: Columns, graph: Graph, features: Features, groups: Ints
) -> Vocabulary:
    count = len(columns.names)
    cells = np.bincount(columns.cell_names, minlength=count)
    values = count_products(columns.cell_names, columns.cell_values, count)
    inside = sample((groups[graph.left] == groups[graph.right]) & ~graph.same_seller)
    pairs, names, equal, likeness = columns.shared(graph.left[inside], graph.right[inside])
    products = groups[graph.left[inside[pairs]]]
    seen = count_products(names, products, count)
    agreeing, alike = (
        sum_over_products(names, products, each, count) for each in (equal, likeness)
    )
    # A seller who lists two offers that differ in one column alone shows that it matters.
    twins = sample(graph.same_seller & (features["char_cosine"] > 1 - HARDLY_ANY))
    pairs, names, equal, _ = columns.shared(graph.left[twins], graph.right[twins])
    alone = ~equal & (np.bincount(pairs, ~equal)[pairs] == 1)
    varied = count_products(names[alone], groups[graph.left[twins[pairs[alone]]]], count)

    own_numbers = (values >= (1 - HARDLY_ANY) * cells) & (agreeing <= HARDLY_ANY * seen)
    constant = (values == 1) & (cells >= (1 - HARDLY_ANY) * _sellers_offers(columns, graph, count))
    noisy = (agreeing < seen / 2) & (alike > seen / 3) & (varied < HARDLY_ANY * seen)

    def listed(chosen: Flags) -> dict[str, int]:
        return {columns.names[at]: int(cells[at]) for at in np.flatnonzero(chosen)}

    idle = (cells >= MANY_VALUES) & (own_numbers | constant)
    naming = ~idle & (values >= MANY_VALUES)
    misfiled = features["department_conflict"][inside] > 0
    elsewhere, filed = (
        len(distinct(groups[graph.left[rows]])) for rows in (inside[misfiled], inside)
    )
    return replace(
        vocabulary,
        idle_columns=listed(idle),
        naming_columns=listed(naming),
        noisy_columns=listed(naming & noisy & (seen >= FEWEST_PRODUCTS)),
        loose_categories=elsewhere >= max(FEWEST_PRODUCTS, OFTEN * filed),
    )


def _sellers_offers(columns: Columns, graph: Graph, count: int) -> Ints:
    """For each column, how many offers the sellers who use it have in all."""
    _, seller_of, sizes = np.unique(graph.sellers, return_inverse=True, return_counts=True)
    uses = distinct(columns.cell_names << 32 | seller_of[columns.cell_offers])
    return np.bincount(uses >> 32, sizes[uses & 0xFFFFFFFF], count).astype(np.int64)
