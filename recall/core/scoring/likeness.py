"""What makes two products similar: which of their tags count, and whether they are of one kind."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Floats
from recall.core.scoring.index import Index
from recall.core.sparse import Ints, entries
from recall.core.tags.tagging import BRAND_WEIGHT, LONE_WEIGHT
from recall.core.tags.vocabulary import Origin
from recall.core.tags.words import is_year

# From these cosines two products are similar: in one category, if one is unfiled, and anywhere.
AKIN, ALIKE, SURELY_ALIKE = 0.25, 0.5, 0.8
# What tags weigh in finding similar products: a category, a word of a work's title, and a word that
# titles begin with.
CATEGORY_LIKENESS, TITLE_WORD, KIND_WORD = 0.5, 0.4, 2.5
# How far an answer on a pair moves the weight of a tag that makes up all that the two share.
PAIR_LESSON = 2


class Likeness:
    def __init__(self, index: Index, judged: Mapping[int, Mapping[int, bool]]) -> None:
        self.index, self.judged = index, judged

    def bars(self, kind: int, others: Ints, *, is_misfiled: bool) -> Floats:
        """The cosine that products of the `others` categories need, to be like one of this."""
        is_kin = np.isin(others, [] if is_misfiled else [kind, *self._kin.get(kind, ())])
        is_unsure = is_misfiled | (others == 0) | (kind == 0)
        return np.select([is_kin, is_unsure], [AKIN, ALIKE], SURELY_ALIKE)

    def tags_of(self, row: int) -> tuple[Ints, Floats]:
        tags, weights = entries(self.index.products.rows, row)
        vocabulary, weights = self.index.vocabulary, weights * self._emphasis[tags]
        if (vocabulary.origins[tags] == Origin.AUTHOR).any():
            # A word of a work's title says little of it, and less beside what no other work has.
            weights *= np.where(vocabulary.origins[tags] == Origin.WORD, TITLE_WORD, 1)
            weights /= np.where(vocabulary.product_counts[tags] > 1, 1, LONE_WEIGHT)
        else:
            is_kind = vocabulary.leads[tags] & (vocabulary.origins[tags] != Origin.BRAND)
            weights *= np.where(is_kind, KIND_WORD, 1)
        return tags, weights

    @cached_property
    def _emphasis(self) -> Floats:
        """A brand or a year draws shoppers, but says less about what a thing is."""
        vocabulary = self.index.vocabulary
        years = np.array(list(map(is_year, vocabulary.keys)), bool)
        usual = np.where(years | (vocabulary.origins == Origin.BRAND), BRAND_WEIGHT**-2, 1)
        # Its category decides which products may be similar, and little about their order.
        usual *= np.where(vocabulary.origins == Origin.CATEGORY, CATEGORY_LIKENESS, 1)
        # What rejected pairs share makes other pairs less alike too, and the other way round.
        rows, taught = self.index.products.rows, np.ones((2, len(vocabulary)))
        for similar, (ones, others) in enumerate(self._answered):
            shared = csr_array(rows[ones] * rows[others])
            taught[similar] += PAIR_LESSON * (1 / shared.sum(axis=1).clip(min=1e-9)) @ shared
        return np.asarray(usual * (taught[1] / taught[0]).clip(max=PAIR_LESSON))

    @cached_property
    def _answered(self) -> list[Ints]:
        """The rejected pairs' two rows, and the confirmed pairs'."""
        pairs = [
            (a, b, said) for a, told in self.judged.items() for b, said in told.items() if a < b
        ]
        table = np.array(pairs, int).reshape(-1, 3)
        return [table[table[:, 2] == similar, :2].T for similar in (0, 1)]

    @cached_property
    def _kin(self) -> dict[int, list[int]]:
        """For a category, those in which a curator found a product similar to one of its own."""
        kin: dict[int, list[int]] = {}
        for one, other in self.index.rows.categories[self._answered[1]].T.tolist():
            if one and other:
                kin.setdefault(one, []).append(other)
                kin.setdefault(other, []).append(one)
        return kin
