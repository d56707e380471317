"""Learning the blend's weights from how well they would have foreseen shoppers' latest choices."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from common.arrays import Floats
from recall.core.scoring.histories import Histories
from recall.core.scoring.index import USUAL_BLEND
from recall.core.scoring.ranking import History, Ranker
from recall.core.sparse import Ints, best

FEWEST_SHOPPERS, MOST_SHOPPERS = 200, 2000
# Each shopper's products are all scored, so a large catalog asks fewer.
MOST_SCORES = 200_000_000
SHORTEST_HISTORY = 3
CANDIDATES = 300
# No part is ever switched off: it may be all that is known of some products.
LEAST_WEIGHT = 0.02
FOLDS = 2


class Trial(NamedTuple):
    """For each shopper whose choice was a candidate, the parts' scores: that one's first."""

    scores: Floats

    def learn(self) -> Floats:
        """The weights under which the choices are likeliest, as shares of the largest."""

        def cost(weights: Floats) -> tuple[float, Floats]:
            totals = self.scores @ weights
            slope = np.einsum("sc,scp->p", softmax(totals, axis=1), self.scores)
            loss = (logsumexp(totals, axis=1) - totals[:, 0]).sum()
            return loss, slope - self.scores[:, 0].sum(axis=0)

        bounds = [(LEAST_WEIGHT, None)] * len(USUAL_BLEND)
        weights = minimize(cost, USUAL_BLEND, jac=True, method="L-BFGS-B", bounds=bounds).x
        return np.asarray(weights / weights.max()).clip(min=LEAST_WEIGHT)

    def losses(self, weights: Floats) -> Floats:
        """0 for a choice that is ranked first, and towards 1 the lower it is."""
        totals = self.scores @ weights
        return np.asarray(1 - 1 / np.log2(1 + (totals >= totals[:, :1]).sum(axis=1)))

    def held_out_losses(self) -> Floats:
        folds, losses = np.arange(len(self.scores)) % FOLDS, np.zeros(len(self.scores))
        for fold in range(FOLDS):
            weights = Trial(self.scores[folds != fold]).learn()
            losses[folds == fold] = self.losses(weights)[folds == fold]
        return losses


def latest_choices(histories: Histories, products: int) -> Ints:
    """The places of some shoppers' newest entries. None, if there are too few to learn from."""
    sizes = np.bincount(histories.shoppers)[histories.shoppers]
    latest = np.flatnonzero((histories.ranks == 0) & (sizes >= SHORTEST_HISTORY))
    most = np.clip(MOST_SCORES // max(products, 1), FEWEST_SHOPPERS, MOST_SHOPPERS)
    drawn = np.sort(np.random.default_rng(0).permutation(latest)[:most])
    return drawn if len(drawn) >= FEWEST_SHOPPERS else drawn[:0]


def try_blend(ranker: Ranker, histories: Histories, latest: Ints) -> Trial:
    """The ranker's index must have been built without the `latest` entries."""
    ends = np.searchsorted(histories.shoppers, histories.shoppers[latest], side="right")
    found = []
    for at, end in zip(latest.tolist(), ends.tolist(), strict=True):
        earlier, choice = slice(at + 1, end), histories.products[at]
        history = History(*(column[earlier] for column in [*vars(histories).values()][1:]))
        scores = ranker.for_history(history, blend=True)
        if choice in (rows := best(scores.total, CANDIDATES)):
            # A short list is filled up with its last.
            rows = np.r_[choice, rows[rows != choice]]
            rows = np.pad(rows, (0, CANDIDATES - len(rows)), "edge")
            found.append(np.column_stack([part[rows] for part in scores.parts]))
    return Trial(np.array(found).reshape(-1, CANDIDATES, len(USUAL_BLEND)))
