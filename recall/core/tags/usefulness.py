"""What curators' answers teach about the tags that nobody reviewed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from common.arrays import Flags, Floats
from engines.encoders.core.ridge import fit_correction, log_losses
from recall.core.sparse import Ints, best, matrix
from recall.core.tags.vocabulary import Origin, Vocabulary

FEATURES = (
    "short",
    "four_letters",
    "digit",
    "no_vowel",
    "phrase",
    "given",
    "focus",
    "stress",
    "bias",
)
PENALTY = 0.1
FOLDS = 5
# A tag is dropped when it is this unlikely to be useful, but only after so many bans, and only so
# many tags for each.
DROPPED_BELOW, FEWEST_BANS, DROPPED_PER_BAN = 0.2, 5, 20
# Added to a tag's pairs of products, half of them in one category, so that a few say little.
USUAL_PAIRS = 4
COMMONER = 1.5
MOST_UNANSWERED = 5000
_VOWEL = re.compile("[aeiouy]")


@dataclass(frozen=True)
class Tags:
    """How many products a tag has is no feature, as curators are asked about common ones only."""

    features: Floats
    # Brands, categories and the like are dropped only by a ban of their own.
    is_open: Flags
    counts: Ints
    answered: Ints
    useful: Floats

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        products: csr_array,
        categories: Ints,
        answers: Mapping[str, bool],
    ) -> "Tags":
        keys, origins, counts = vocabulary.keys, vocabulary.origins, vocabulary.product_counts
        has = csr_array((products > 0).astype(np.float32))
        kinds = np.unique(categories, return_inverse=True)[1]
        filed = matrix(np.ones(len(kinds)), range(len(kinds)), kinds, (len(kinds), kinds.max() + 1))
        pairs = ((has.T @ filed) ** 2).sum(axis=1) - counts
        possible = counts * (counts - 1.0)
        focus = (pairs.clip(min=0) + USUAL_PAIRS / 2) / (possible + USUAL_PAIRS)
        spellings = [
            (len(k) <= 3, len(k) == 4, any(map(str.isdigit, k)), not _VOWEL.search(k))
            if k.isascii()
            else (False,) * 4
            for k in keys
        ]
        features = np.column_stack(
            [
                np.array(spellings, float),
                origins == Origin.PHRASE,
                origins == Origin.GIVEN,
                # How often two of its products share a category; whether titles or descriptions
                # have it.
                np.sqrt(focus),
                (products.sum(axis=0) / counts / vocabulary.rarity).clip(max=1),
                np.ones(len(keys)),
            ]
        )
        found = {
            tag: said
            for key, said in answers.items()
            if (tag := vocabulary.find_key(key)) is not None
        }
        is_open = (origins < Origin.BRAND) & (counts > 1)
        is_open[list(found)] = False
        return cls(
            features, is_open, counts, np.array([*found], int), np.array([*found.values()], float)
        )

    def learn(self, among: Flags | slice = slice(None)) -> Floats:
        """From these answers. Most tags are useful, so the unanswered weigh as much, as kept."""
        answered, useful = self.answered[among], self.useful[among]
        usual = np.random.default_rng(0).permutation(np.flatnonzero(self.is_open))[:MOST_UNANSWERED]
        share = max(len(answered), FEWEST_BANS) / max(len(usual), 1)
        return fit_correction(
            self.features[np.r_[answered, usual]],
            np.r_[useful, np.ones(len(usual))],
            start=np.zeros(len(answered) + len(usual)),
            penalty=PENALTY,
            weights=np.r_[np.ones(len(answered)), np.full(len(usual), share)],
        )

    def held_out_losses(self, taught_by: Flags | bool = True) -> Floats:
        folds, odds = np.arange(len(self.answered)) % FOLDS, np.zeros(len(self.answered))
        for fold in np.unique(folds):
            weights = self.learn((folds != fold) & taught_by)
            odds[folds == fold] = self.features[self.answered[folds == fold]] @ weights
        return log_losses(odds, self.useful)

    def dropped(self, weights: Floats) -> Ints:
        if (bans := int((self.useful == 0).sum())) < FEWEST_BANS:
            return np.empty(0, int)
        doubts = (logit(DROPPED_BELOW) - self.features @ weights) * self.is_open
        # A guess must not cost a tag far commoner than those judged. Curators are asked about it.
        doubts *= self.counts <= COMMONER * np.median(self.counts[self.answered[self.useful == 0]])
        return best(doubts, min(DROPPED_PER_BAN * bans, len(doubts)))
