"""How alike offers are, by what their titles mean as well as by how they are spelt."""

from dataclasses import dataclass

import numpy as np

from anomalies.core.single_detectors import unit
from common.arrays import Floats
from engines.encoders.core.arithmetic import NUMPY, Arithmetic

SHARE = 0.5
# Of the catalog's own word vectors, beside the encoder's. They know its brands and jargon.
OWN_WEIGHT = 0.7
# Gives spelling all of the likeness where a meaning is unknown.
_BY_SPELLING_ALONE = (1 - SHARE) ** -0.5


@dataclass(frozen=True)
class MeaningModel:
    # All titles of one shop mean much the same, so it is their differences that are compared.
    centre: Floats
    examples: Floats

    @classmethod
    def fit(cls, meanings: Floats) -> "MeaningModel":
        """An unknown meaning is a row of zeros."""
        centre = meanings.sum(axis=0) / np.float32(max(1, meanings.any(axis=1).sum()))
        return cls(centre, _centred(meanings, centre))

    def mix_into(self, likeness: Floats, meanings: Floats, arithmetic: Arithmetic = NUMPY) -> None:
        """`likeness` is by spelling, of the offers with these meanings to each example."""
        cosines = arithmetic.multiply(_centred(meanings, self.centre), self.examples.T)
        # The cube sets close meanings apart from loosely related ones.
        cosines *= cosines * cosines + 1
        cosines *= SHARE / 2
        likeness *= 1 - SHARE
        likeness += cosines
        likeness[~meanings.any(axis=1)] *= _BY_SPELLING_ALONE
        likeness[:, ~self.examples.any(axis=1)] *= _BY_SPELLING_ALONE


def joined(encoded: Floats, own: Floats) -> Floats:
    """A title's meaning, from its two vectors of length 1."""
    return np.hstack([encoded, OWN_WEIGHT * own * encoded.any(axis=1, keepdims=True)])


def _centred(meanings: Floats, centre: Floats) -> Floats:
    return unit(meanings - centre) * meanings.any(axis=1, keepdims=True)
