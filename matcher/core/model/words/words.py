"""Which words are sales talk, which tell variants apart, and which stand for which."""

from dataclasses import replace

import numpy as np

from common.arrays import Flags, Floats, Ints, positions
from matcher.core.features.alignment import Aligner, Side, State
from matcher.core.features.codes import SPECIFIC_CODE
from matcher.core.features.wording import spare_word_pairs
from matcher.core.graph import Graph, components, split_keys
from matcher.core.model.words.counting import (
    FEWEST_PRODUCTS,
    count_products,
    sample,
    sum_over_products,
)
from matcher.core.offer import Features
from matcher.core.text.vocabulary import USUAL_KEEP_RATE, Vocabulary

# How many products' worth of the usual rate a word's own, and the catalog's, must outweigh.
PRIOR_PRODUCTS, PRIOR_WORDS = 3, 20
MANY_KNOWN = 20
MOSTLY = 2 / 3
LEAST_KEPT, MOST_KEPT = 0.05, 0.98
# Sales talk excuses a difference, so only known products teach it: this many left it out, and
# few kept it. Those of one identifier must be alike and cost about the same.
DROPPED_BY, SELDOM_KEPT = 5, 0.4
ALIKE, SAME_PRICE = 0.5, np.log(1.5)
# A seller's boilerplate is in nearly all of their many titles, and in hardly any other.
MANY_TITLES, NEARLY_ALL, HARDLY_ANY = 20, 0.9, 0.01
# Two words translate each other if they meet in this share of the cases where either is missed.
MEETING_SHARE = 0.3


class WordLearner:
    """`groups` are the likely products, and `labels` what is known of the graph's pairs."""

    def __init__(
        self, aligner: Aligner, graph: Graph, features: Features, groups: Ints, labels: Floats
    ) -> None:
        self._aligner, self._graph, self._features = aligner, graph, features
        self._groups, self._labels = groups, labels
        self._count = len(aligner.terms)
        self._offers = np.bincount(aligner.slot_terms, minlength=self._count)

    def learn(self, vocabulary: Vocabulary) -> Vocabulary:
        graph, groups, is_number = self._graph, self._groups, self._aligner.is_number
        products, sides = self._aligned(groups[graph.left] == groups[graph.right])
        seen, kept = self._keeping(products, sides)
        known, kept_in_known = self._keeping_in_known_products()
        # Guessed products confirm the guess, so known ones take over as soon as they can.
        seen, kept = np.where(known >= MANY_KNOWN, [known, kept_in_known], [seen, kept])
        usual = [
            float(kept[kind].sum() + PRIOR_WORDS * USUAL_KEEP_RATE)
            / float(seen[kind].sum() + PRIOR_WORDS)
            for kind in (~is_number, is_number)
        ]
        rates = (kept + PRIOR_PRODUCTS * np.take(usual, is_number)) / (seen + PRIOR_PRODUCTS)
        rates, judged = rates.clip(LEAST_KEPT, MOST_KEPT).round(3), seen >= FEWEST_PRODUCTS

        dropped = (known - kept_in_known >= DROPPED_BY) & (kept_in_known < SELDOM_KEPT * known)
        sales_talk = (dropped & ~is_number) | self._boilerplate()
        in_phrases = np.bincount(
            self._aligner.slot_terms, self._aligner.beside(sales_talk), self._count
        )
        opposites, opposed, swaps = self._swaps(~is_number & ~sales_talk)
        meetings, met = self._meetings(swaps > 0)
        # Words that sellers of one model exchange, as often as its variants do, are no contrast.
        excused = np.r_[met, 0][positions(meetings, opposites)] >= opposed.clip(min=2)
        recurring = (
            np.minimum(*(swaps[words] for words in split_keys(opposites))) >= FEWEST_PRODUCTS
        )
        contrasts = opposites[recurring & ~excused]
        variant = (swaps >= FEWEST_PRODUCTS) & (rates > usual[0])
        spellings = np.r_[self._abbreviations(products, sides), self._translations(meetings, met)]
        return replace(
            vocabulary,
            keep_rates=dict(zip(self._aligner.terms[judged], rates[judged].tolist(), strict=True)),
            usual_keep_rates=(usual[0], usual[1]),
            sales_talk=self._listed(sales_talk),
            phrase_words=self._listed(sales_talk & (in_phrases > MOSTLY * self._offers)),
            variant_words=self._listed(variant),
            spellings=self._listed_pairs(spellings),
            contrasts=self._listed_pairs(contrasts),
        )

    def _aligned(self, chosen: Flags) -> tuple[Ints, tuple[Side, Side]]:
        """The chosen pairs' tokens, and for each pair the family that such pairs connect."""
        rows = sample(chosen)
        left, right = self._graph.left[rows], self._graph.right[rows]
        return components(len(self._groups), left, right)[left], self._aligner.align(left, right)

    def _keeping(self, products: Ints, sides: tuple[Side, Side]) -> tuple[Ints, Floats]:
        """For each term, the products that use it, and those whose other offers say it too."""
        terms = np.concatenate([side.terms for side in sides])
        owners = products[np.concatenate([side.pairs for side in sides])]
        kept = np.concatenate(
            [(side.states > State.MISSING) | (side.likeness > 0) for side in sides]
        )
        return (
            count_products(terms, owners, self._count),
            sum_over_products(terms, owners, kept, self._count),
        )

    def _keeping_in_known_products(self) -> tuple[Ints, Floats]:
        features = self._features
        identified = (features["same_identifier"] > 0) & (features["char_cosine"] > ALIKE)
        identified &= ~(features["price_gap"] > SAME_PRICE) & (self._labels != 0)
        return self._keeping(*self._aligned((self._labels == 1) | identified))

    def _boilerplate(self) -> Flags:
        aligner = self._aligner
        _, seller_of, sizes = np.unique(
            self._graph.sellers, return_inverse=True, return_counts=True
        )
        keys, uses = np.unique(
            aligner.slot_terms << 32 | seller_of[aligner.slot_offers], return_counts=True
        )
        terms, sellers = split_keys(keys)
        elsewhere, others = self._offers[terms] - uses, len(seller_of) - sizes[sellers]
        own = (uses >= MANY_TITLES) & (uses >= NEARLY_ALL * sizes[sellers])
        return np.isin(np.arange(self._count), terms[own & (elsewhere < HARDLY_ANY * others)])

    def _swaps(self, among: Flags) -> tuple[Ints, Ints, Ints]:
        """Words that stand in one place in near copies, which are seldom two sellers' work.

        Returns their keys, and in how many families each pair of words, and each word, does so.
        """
        before, after = self._aligner.before, self._aligner.after
        families, (one, other) = self._aligned(
            (self._features["swap_conflict"] > 0) & (self._labels != 1)
        )
        mine, theirs, keys = spare_word_pairs(one, other, among)
        a, b = one.slots[mine], other.slots[theirs]
        placed = (before[a] == before[b]) & (after[a] == after[b])
        placed &= one.likeness[mine] + other.likeness[theirs] == 0
        keys, families = keys[placed], families[one.pairs[mine[placed]]]
        words = count_products(np.concatenate(split_keys(keys)), np.tile(families, 2), self._count)
        return *_tally(keys, families), words

    def _meetings(self, among: Flags) -> tuple[Ints, Ints]:
        """Pairs of words that offers of one product, or of one code, have instead of each other."""
        coded = (self._features["code_equal"] > SPECIFIC_CODE) & (
            self._features["code_missing"] < SPECIFIC_CODE
        )
        products, (one, other) = self._aligned((self._labels == 1) | (coded & (self._labels != 0)))
        mine, _, keys = spare_word_pairs(one, other, among)
        return _tally(keys, products[one.pairs[mine]])

    def _translations(self, meetings: Ints, met: Ints) -> Ints:
        one, other = split_keys(meetings)
        missed = np.bincount(np.r_[one, other], np.tile(met, 2), self._count)
        enough = np.maximum(FEWEST_PRODUCTS, MEETING_SHARE * np.maximum(missed[one], missed[other]))
        return np.asarray(meetings[met >= enough])

    def _abbreviations(self, products: Ints, sides: tuple[Side, Side]) -> Ints:
        """Keys of the shorter or rarer spelling, then the word that several products use for it."""
        terms, words, pairs = (
            np.concatenate([getattr(side, name) for side in sides])
            for name in ("terms", "resembled", "pairs")
        )
        lengths = self._aligner.lengths
        rank = lengths << 32 | self._offers
        short = (words > 0) & (lengths[terms] > 1) & (rank[terms] < rank[words])
        keys, met = _tally(terms[short] << 32 | words[short], products[pairs[short]])
        return np.asarray(keys[met >= FEWEST_PRODUCTS])

    def _listed(self, chosen: Flags) -> dict[str, int]:
        return dict(zip(self._aligner.terms[chosen], self._offers[chosen].tolist(), strict=True))

    def _listed_pairs(self, keys: Ints) -> dict[str, int]:
        terms = self._aligner.terms
        return {
            f"{terms[a]} {terms[b]}": int(self._offers[a])
            for a, b in zip(*split_keys(keys), strict=True)
        }


def _tally(keys: Ints, products: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, and in how many products each is met."""
    found, key_of = np.unique(keys, return_inverse=True)
    return found, count_products(key_of, products, len(found))
