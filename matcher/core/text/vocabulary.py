"""What a catalog has taught about its words and columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from common.arrays import Floats
from matcher.core.word_rules import LearnedWord, WordKind

USUAL_KEEP_RATE = 0.8


@dataclass(frozen=True)
class Vocabulary:
    # How often another offer of the same product says a word too, and that for unjudged words
    # and numbers.
    keep_rates: dict[str, float] = field(default_factory=dict)
    usual_keep_rates: tuple[float, float] = (USUAL_KEEP_RATE, USUAL_KEEP_RATE)
    # Each with the number of offers that use it.
    sales_talk: dict[str, int] = field(default_factory=dict)
    variant_words: dict[str, int] = field(default_factory=dict)
    model_codes: dict[str, int] = field(default_factory=dict)
    spellings: dict[str, int] = field(default_factory=dict)  # as "choc chocolate"
    # Sales talk only beside other sales talk, as the "fast" of "fast shipping".
    phrase_words: dict[str, int] = field(default_factory=dict)
    # Shaped like model codes, but found across brands: "1080p", "usb3".
    standards: dict[str, int] = field(default_factory=dict)
    # Columns that say nothing about which product an offer is.
    idle_columns: dict[str, int] = field(default_factory=dict)
    # Titles that name a kind of product, as "camiseta masculina", with the size of their crowd.
    generic_titles: dict[str, int] = field(default_factory=dict)
    # Pairs of words that stand in one place in the titles of different products, as "cyan yellow".
    contrasts: dict[str, int] = field(default_factory=dict)
    # Columns with so many values that sharing one means something, as an author.
    naming_columns: dict[str, int] = field(default_factory=dict)
    # Columns that sellers fill in differently for one product, as a book's measurements.
    noisy_columns: dict[str, int] = field(default_factory=dict)
    # Whether the offers of one product are often filed in different departments.
    loose_categories: bool = False
    # From 0 to 1, how usual it is that a seller lists one model again in other words.
    relisting: float = 0
    # The share of coded products whose sellers have little but the code in common.
    free_wording: float = 0

    def keep_rates_of(self, tokens: Sequence[str]) -> Floats:
        rates = (self.keep_rates.get(t, self.usual_keep_rates[t[:1].isdigit()]) for t in tokens)
        return np.fromiter(rates, np.float32, len(tokens))

    def learned_words(self) -> list[LearnedWord]:
        """The most used first."""
        kinds = {
            WordKind.SALES_TALK: self.sales_talk,
            WordKind.VARIANT: self.variant_words,
            WordKind.MODEL_CODE: self.model_codes,
            WordKind.SAME: self.spellings,
        }
        found = [
            LearnedWord(entry.partition(" ")[0], kind, offers, entry.partition(" ")[2])
            for kind, entries in kinds.items()
            for entry, offers in entries.items()
        ]
        return sorted(found, key=lambda word: (-word.offers, word.word))
