"""Compares the variants that two offers state: capacity, size, pack and the like."""

from collections.abc import Sequence

import numpy as np

from catalog.attributes import specs
from common.arrays import Ints
from engines.encoders.core.bags import Bags, row_sums
from matcher.core.offer import Features, PlainOffer
from matcher.core.text.reading import Reading


class StatedSpecs:
    def __init__(self, offers: Sequence[PlainOffer], readings: Sequence[Reading]) -> None:
        stated = [
            specs.offer_specs(offer.attributes, reading.title, reading.description)
            for offer, reading in zip(offers, readings, strict=True)
        ]
        hinted = [
            found | specs.hinted_specs(reading.title, reading.description)
            for found, reading in zip(stated, readings, strict=True)
        ]
        rows = [*stated, *hinted, *map(specs.totals, stated)]
        bags = Bags([f"{kind} {value}" for kind, value in found] for found in rows)
        kinds = [specs.KINDS.index(term.split()[0]) for term in bags.terms] or [0]
        count = len(stated)
        self._stated, self._hinted, self._totals = (
            bags.matrix[n * count : (n + 1) * count] for n in range(3)
        )
        self._packed = self._totals.getnnz(axis=1) > 0
        self._kinds = np.eye(len(specs.KINDS), dtype=np.float32)[kinds]

    def compare(self, left: Ints, right: Ints) -> Features:
        one, other = self._stated[left], self._stated[right]
        shared = one.multiply(other) @ self._kinds
        own, theirs = (
            (mine - mine.multiply(self._hinted[partner])) @ self._kinds > 0
            for mine, partner in ((one, right), (other, left))
        )
        features: Features = {
            f"{kind}_conflict": (np.logical_or if kind in specs.IMPLIED_KINDS else np.logical_and)(
                own[:, column], theirs[:, column]
            )
            for column, kind in enumerate(specs.KINDS)
        }
        # One seller may give a pack's total and the other its parts. It may also be another pack.
        total = row_sums(self._totals[left].multiply(other) + self._totals[right].multiply(one)) > 0
        total &= self._packed[left] != self._packed[right]
        for kind in "pack", "contents", "weight":
            features[f"{kind}_conflict"] &= ~total
        return features | {
            "total_conflict": total,
            "specs_shared": np.log1p(shared.sum(axis=1)),
            "specs_one_sided": np.log1p((own ^ theirs).sum(axis=1)),
        }
