"""Scores candidates as a run would, but without the networks, and each offer by itself."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from catalog.policies.services import PolicyBook
from common.arrays import Floats, Ints, positions
from matcher.core.features.comparer import Comparer
from matcher.core.features.networks import network_features
from matcher.core.graph import Graph, Knowledge, distinct, pair_keys
from matcher.core.model.decision import EXPLAINED, Weighed
from matcher.core.offer import PlainOffer
from matcher.core.reasons import Reason, give_reasons
from matcher.lookup.candidates import Candidates
from matcher.store.offers import load_offers
from matcher.store.pair_table import OUTPUTS, PairTable
from matcher.store.stored_models import Models

FROM_CONTEXT = 2  # the most log odds that a pair gains from those around it


class Scored:
    def __init__(
        self,
        offers: Sequence[PlainOffer],
        candidates: Candidates,
        *,
        anchors: Ints,
        models: Models,
        policies: PolicyBook,
    ) -> None:
        """`anchors` has for each offer the one that stands for the product it names, or 0."""
        self._model, self._candidates = models.decision, candidates
        ids = distinct(candidates.offers)
        self._offers = [*load_offers(ids, policies), *offers]
        self._left, self._right = positions(ids, candidates.offers), len(ids) + candidates.asked
        unseen = np.full(len(self._left), np.nan)
        comparison = Comparer(self._offers, models.corpus).compare(
            self._left, self._right, named=2 * (candidates.offers == anchors[candidates.asked])
        )
        comparison = comparison.extended(network_features(dict.fromkeys(OUTPUTS, unseen)))
        self._features = comparison.features
        weighed = self._model.weigh(comparison)
        judged = self._judge(weighed, PairTable.among(ids))
        # An offer unlike the whole catalog has few candidates, and would win for want of rivals.
        alone = expit(weighed.evidence + weighed.correction + FROM_CONTEXT)
        self.probabilities = np.where(judged > EXPLAINED, judged, np.minimum(judged, alone))

    def reasons(self, pair: int) -> list[Reason]:
        features = {name: values[pair : pair + 1] for name, values in self._features.items()}
        return give_reasons(
            self._offers[self._left[pair]],
            self._offers[self._right[pair]],
            values={name: float(values[0]) for name, values in features.items()},
            weights=self._model.contributions(features),
            rivalry=0,
            identified=self.probabilities[pair] > EXPLAINED,
        )

    def _judge(self, weighed: Weighed, stored: PairTable) -> Floats:
        """In a graph where each offer has copies of its candidates, with their stored pairs."""
        asked, found, products, _ = self._candidates
        count, own = len(asked), np.arange(len(asked))
        first, second = _pairs_within(asked)
        at = positions(stored.keys, pair_keys(found[first], found[second]))
        keys = np.r_[pair_keys(own, count + asked), pair_keys(first, second)[at >= 0]]
        order, rows = np.argsort(keys), stored.rows[at[at >= 0]]
        both = Weighed._make(
            np.r_[values, rows[name]][order] for name, values in weighed._asdict().items()
        )

        sellers = np.array([offer.seller for offer in self._offers])
        seekers = sellers[self._right[0] - asked[0] :]
        is_seeker = np.arange(count + len(seekers)) >= count
        graph = Graph(np.r_[sellers[self._left], seekers], keys[order], is_seeker)
        known = Knowledge(np.r_[asked << 32 | products, 0 * seekers])
        return np.asarray(self._model.verdicts(graph, both, known)[0][np.argsort(order)[:count]])


def _pairs_within(groups: Ints) -> tuple[Ints, Ints]:
    """Every two places that have one value, of these sorted ones."""
    later = np.searchsorted(groups, groups, "right") - np.arange(len(groups)) - 1
    first = np.repeat(np.arange(len(groups)), later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
