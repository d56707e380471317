"""The offers that training reads, with their pairs. So it costs no more as the catalog grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from catalog.selectors import counted
from common.arrays import Ints, positions
from engines.runs.selectors import workable
from matcher import names
from matcher.core.clustering.closure import likely_groups
from matcher.core.graph import split_keys
from matcher.core.offer import PlainOffer
from matcher.models import Judgement
from matcher.store.offers import Offers, ids_of, keys_of, load_offers
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import Models
from matcher.store.surroundings import Touching

MOST_TRAINING_OFFERS = 30_000
# About as many as one offer brings with it.
CANDIDATES = 20


def training_sample(touching: Touching = PairTable.touching) -> tuple[Ints, PairTable]:
    """Every offer or, in a large catalog, those that were judged and a random choice, with their
    candidates. And the pairs among them.
    """
    offer_ids = ids_of(workable(counted(), names.JOB).values_list("pk"))
    if len(offer_ids) > MOST_TRAINING_OFFERS:
        offer_ids = _draw(offer_ids, touching)
    table = touching(offer_ids)
    return offer_ids, table.select(table.lies_within(offer_ids))


def _draw(catalog: Ints, touching: Touching) -> Ints:
    judged = np.r_[split_keys(keys_of(Judgement.objects.values_list("left", "right")))]
    turn = np.random.default_rng(0).random(len(catalog)) - np.isin(catalog, judged)
    order, earliest = np.argsort(turn), np.full(len(catalog), np.inf)
    step = 1 + MOST_TRAINING_OFFERS // CANDIDATES
    for start in range(0, len(catalog), step):
        seeds = np.sort(order[start : start + step])
        earliest[seeds] = np.minimum(earliest[seeds], turn[seeds])
        ends = np.array([positions(catalog, x) for x in split_keys(touching(catalog[seeds]).keys)])
        ends = ends[:, (ends >= 0).all(axis=0)]
        for seed, candidate in ends, ends[::-1]:
            drawn = np.isin(seed, seeds)
            np.minimum.at(earliest, candidate[drawn], turn[seed[drawn]] + 1e-9)
        if np.isfinite(earliest).sum() >= MOST_TRAINING_OFFERS:
            break
    return np.sort(catalog[np.argsort(earliest, kind="stable")[:MOST_TRAINING_OFFERS]])


@dataclass
class ScoredSample:
    """What the networks learn from: the sample as the active model has scored it.

    Read when first needed.
    """

    models: Models

    @cached_property
    def _read(self) -> tuple[Offers, PairTable]:
        offer_ids, table = training_sample()
        return Offers.load(offer_ids), table

    @property
    def offers(self) -> Offers:
        return self._read[0]

    @property
    def table(self) -> PairTable:
        return self._read[1]

    @cached_property
    def plain(self) -> Sequence[PlainOffer]:
        return load_offers(self.offers.ids)

    @cached_property
    def groups(self) -> Ints:
        return likely_groups(
            self.offers.graph(self.table.keys),
            self.table.rows["probability"],
            self.offers.knowledge(),
            self.models.decision.priors,
        )
