"""What another value of `edge_at` would do. Nothing here writes.

Edges belong to no category, so the places that the other engines ask for are not used.
"""

from collections.abc import Collection, Sequence

import numpy as np
from django.db.models import Q
from scipy.sparse import csr_array, triu

from catalog.policies.services import PolicyBook, load_policies
from recall import names
from recall.answers import load_curation
from recall.builds import NotBuilt
from recall.core.graph.network import Network
from recall.review.asking import PRIORITY as PICKED_PRIORITY
from recall.serving.current import current_ranker
from reviews.previews import EXAMPLES, Change, Evidence, Example, Preview, between, tally
from reviews.selectors import standing_decisions

RELATED = (names.CONFIRM, names.SAME)
Places = Collection[int | None]


def count_scores(places: Places, edges: Sequence[float]) -> list[int]:
    try:
        weights = current_ranker().index.edges.weights
    except NotBuilt:
        return []
    return [int(count) for count in np.histogram(weights.clip(0, 1), edges)[0]]


def preview(policies: PolicyBook, category: int | None, places: Places) -> Preview:
    ranker, curation = current_ranker(), load_curation()
    network, edge_at = ranker.network, policies.value("edge_at")
    saved, tried = (
        network.weigh(ranker.index.edges, curation, edge_at=threshold)
        for threshold in (load_policies().value("edge_at"), edge_at)
    )
    return Preview(
        {
            "kept": _only_in(tried, saved, network, near=edge_at),
            "pruned": _only_in(saved, tried, network, near=edge_at),
        }
    )


def evidence(policies: PolicyBook, category: int | None, places: Places) -> Evidence:
    saved, tried = load_policies().value("edge_at"), policies.value("edge_at")
    # An edge that a curator picked from a page was asked about without its weight.
    answers = standing_decisions(names.EDGE_QUEUE).filter(
        item__priority__gt=PICKED_PRIORITY, verdict__in=(*RELATED, names.REJECT)
    )
    right = Q(verdict__in=RELATED)
    return Evidence(
        answers=tally(answers.filter(item__score__gte=tried), right=right),
        between=tally(answers.filter(between("item__score", saved, tried)), right=right),
    )


def _only_in(weights: csr_array, other: csr_array, network: Network, *, near: float) -> Change:
    only = triu(weights - weights.multiply(other > 0), format="coo")
    only.eliminate_zeros()
    examples = [
        Example(
            float(only.data[at]),
            [
                (network.vocabulary.keys[tag], network.label(tag))
                for tag in (int(only.row[at]), int(only.col[at]))
            ],
        )
        for at in np.argsort(np.abs(only.data - near), kind="stable")[:EXAMPLES]
    ]
    return Change(int(only.nnz), examples)
