"""The context of known pairs, as it was before anyone knew them."""

import numpy as np

from common.arrays import Floats, Ints
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.graph import Graph, Knowledge, components
from matcher.core.model.context import CONTEXT
from matcher.core.model.decision import context_inputs
from matcher.core.model.lessons import Lessons

FOLDS = 4


def held_out_context(
    graph: Graph,
    evidence: Floats,
    lessons: Lessons,
    priors: SellerPriors,
    pairs: Ints,
    *,
    rich: bool,
) -> Floats:
    """In turn, a share of the answers is forgotten, and a share of the offers is taken for new:
    without answers, imported product or identifier.
    """
    rng, known = np.random.default_rng(0), lessons.trusted
    pair_folds, offer_folds = (
        rng.integers(FOLDS, size=len(each)) for each in (graph.keys, graph.sellers)
    )
    decided = known.decided(graph.keys)
    newcomers = np.where(rng.random(len(pairs)) < 0.5, graph.left[pairs], graph.right[pairs])
    by_pair = decided[pairs] & (rng.random(len(pairs)) < 0.5)
    if not rich:
        # Few answers lie in clumps, and most of the catalog is near none. So a clump goes whole.
        clumps = components(len(graph.sellers), graph.left[decided], graph.right[decided])
        pair_folds, by_pair = offer_folds[clumps[graph.left]], decided[pairs]
    folds = np.where(by_pair, pair_folds[pairs], offer_folds[newcomers])
    context = np.zeros((len(pairs), 1 + len(CONTEXT)))
    for fold in np.unique(folds):
        new, asked = offer_folds == fold, pairs[folds == fold]
        touched = new[graph.left] | new[graph.right]
        hidden = graph.keys[touched | (decided & (pair_folds == fold))]
        labelled = known.same, known.different, known.linked, known.unlinked
        earlier = Knowledge(
            np.where(new, 0, known.imported), *(np.setdiff1d(keys, hidden) for keys in labelled)
        )
        near = graph.around(asked)
        near = np.union1d(near[lessons.findable[near] | ~touched[near]], asked)
        described = context_inputs(
            Graph(graph.sellers, graph.keys[near]), evidence[near], earlier, priors
        )
        context[folds == fold] = described[np.searchsorted(near, asked)]
    return context
