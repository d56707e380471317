"""Gathers the features of pairs of offers."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from catalog.words import squash
from common.arrays import Flags, Ints
from engines.encoders.core.bags import row_sums, unit_rows, weighted
from matcher.core.features.codes import ModelCodes
from matcher.core.features.columns import Columns
from matcher.core.features.conflicts import DOUBTS, VETOES, has_any
from matcher.core.features.near_copies import accents_differ, is_accessory, reordered
from matcher.core.features.specs import StatedSpecs
from matcher.core.features.variants import like_variants
from matcher.core.features.wording import FEW_TOKENS, Wording
from matcher.core.offer import Features, PlainOffer
from matcher.core.text.bagged import Bagged
from matcher.core.text.corpus import Corpus
from matcher.core.text.identifiers import barcode, part_number
from matcher.core.text.reading import tokenise
from matcher.core.text.terms import codes_of, row_dots

SAME_BRAND_RATIO = 80
# Prices this many times apart suggest an accessory or a multipack, whatever the titles say.
DOUBTFUL_PRICE_RATIO = 2.5
PAIRS_AT_ONCE = 20_000
# No model reads these: identifiers are its labels, variants are for families, and the others depend
# on which offer is first.
HIDDEN = (
    *("same_identifier", "other_identifier", "named", "like_variants"),
    *("left_covered", "right_covered", "department"),
)


@dataclass(frozen=True)
class Comparison:
    features: Features
    words: sparse.csr_matrix  # hashed: the words that each pair shares, and those that it misses

    def extended(self, more: Features) -> "Comparison":
        return Comparison(self.features | more, self.words)


def _agreement(codes: Ints, left: Ints, right: Ints) -> tuple[Flags, Flags]:
    """Where both state a value: whether it is equal, and whether it is not."""
    both = (codes[left] > 0) & (codes[right] > 0)
    equal = codes[left] == codes[right]
    return both & equal, both & ~equal


class Comparer:
    """Prepares each of a batch of offers once, then compares any pairs of them by position."""

    def __init__(
        self, offers: Sequence[PlainOffer], corpus: Corpus, bags: Bagged | None = None
    ) -> None:
        """`bags` are the offers', if the caller has them."""
        self.offers, self._bags = offers, bags or Bagged(offers)
        self._readings = readings = self._bags.readings
        self._follow(corpus, None)
        self._specs = StatedSpecs(offers, readings)

        self._titles = np.array([" ".join(each.tokens) for each in readings], object)
        firsts: dict[str, int] = {}
        self._first_with_title = np.array(
            [firsts.setdefault(o.title, at) for at, o in enumerate(offers)]
        )
        texts = self._bags.texts
        self._tokens = texts.matrix
        self._numbers = texts.matrix[
            :, [at for at, term in enumerate(texts.terms) if term[0].isdigit()]
        ]
        self._described = np.array([bool(each.description) for each in readings], np.float32)

        self._brands = np.array([squash(each.brand) for each in readings], object)
        self._barcodes = codes_of([barcode(offer) for offer in offers])
        self._part_numbers = codes_of([part_number(offer) for offer in offers])
        self._families = codes_of([o.item_group and f"{o.seller} {o.item_group}" for o in offers])
        self._sellers = np.array([offer.seller for offer in offers])
        self._paths = np.array([o.product_type and f"{o.product_type} > " for o in offers], object)
        departments = [o.product_type.partition(" > ")[0] for o in offers]
        self._departments = codes_of(departments)
        # The same in every comparer, and small enough for a feature's single precision.
        self._department_marks = np.array([crc32(name.encode()) >> 8 for name in departments])
        self._log_prices = np.log([offer.price or np.nan for offer in offers])
        self._currencies = codes_of([offer.currency for offer in offers])

    def _follow(self, corpus: Corpus, earlier: Wording | None) -> None:
        offers, readings, vocabulary = self.offers, self._readings, corpus.vocabulary
        self._vocabulary = vocabulary
        self.wording = Wording(offers, readings, corpus, earlier)
        self.columns = Columns(offers, corpus)
        self._codes = ModelCodes(offers, readings, corpus)
        grams, texts = self._bags.grams_without(vocabulary.sales_talk), self._bags.texts
        self._grams = weighted(grams.matrix, corpus.grams.weights(grams.terms))
        self._gram_squares = row_sums(self._grams.multiply(self._grams)).clip(min=1e-9)
        self._crowds = np.log([vocabulary.generic_titles.get(r.sorted_tokens, 1) for r in readings])
        self._texts = unit_rows(
            weighted(texts.matrix, corpus.descriptions.weights(texts.terms) ** 2)
        )

    def under(self, corpus: Corpus) -> "Comparer":
        """For the same offers, without preparing again what no corpus bears on."""
        other = copy(self)
        other._follow(corpus, self.wording)
        return other

    def compare(self, left: Ints, right: Ints, *, named: Ints | None = None) -> Comparison:
        """`named` is 1 where the left offer names the other's product, and 2 for the right."""
        spans = [slice(at, at + PAIRS_AT_ONCE) for at in range(0, max(len(left), 1), PAIRS_AT_ONCE)]
        chunks = [self._compare(left[span], right[span]) for span in spans]
        names = chunks[0].features
        features = {name: np.concatenate([c.features[name] for c in chunks]) for name in names}
        # Barcodes that differ outrank it.
        features["named"] = np.asarray(0 * left if named is None else named, np.float32)
        features["same_identifier"][
            (features["named"] > 0) & (features["other_identifier"] == 0)
        ] = 1
        return Comparison(features, sparse.vstack([chunk.words for chunk in chunks], "csr"))

    def _compare(self, left: Ints, right: Ints) -> Comparison:
        features, words = self.wording.compare(left, right)
        for comparer in self._codes, self._specs, self.columns:
            features |= comparer.compare(left, right)
        features |= self._spelling(left, right) | self._circumstances(left, right)
        features |= self._near_copies(left, right, features)
        features |= self._identifiers(left, right, features)
        # Beside a shared code, other wording is just another seller's, or another language.
        features["code_despite_wording"] = (
            features["code_equal"] * (1 - features["char_cosine"]) * (features["code_variant"] == 0)
        )
        features["freely_worded"] = features["code_found"] * self._vocabulary.free_wording
        # Unless sellers relist, one seller's two offers that differ at all are two products.
        own = features["same_seller"] * (1 - self._vocabulary.relisting)
        features["own_other"] = own * has_any(features, ("unexplained_high", *VETOES, *DOUBTS))
        features["own_variant"] = own * features["swap_conflict"]
        uncoded = (1 - features["code_found"]) * ~features["key_equal"]
        features["code_expected"] = self._vocabulary.free_wording * uncoded
        features["generic"] = np.maximum(self._crowds[left], self._crowds[right])
        # Sellers who list one model again and again in other words leave its code to name it.
        features["relisted_model"] = self._vocabulary.relisting * (
            1.0 * features["key_equal"] - features["key_conflict"]
        )
        on_axes, otherwise = (
            features.pop(n) > 0 for n in ("own_on_axes_low", "own_otherwise_high")
        )
        features["like_variants"] = like_variants(features, on_axes=on_axes, otherwise=otherwise)
        return Comparison({n: np.asarray(each, np.float32) for n, each in features.items()}, words)

    def _spelling(self, left: Ints, right: Ints) -> Features:
        shared = row_dots(self._grams, left, right)
        one, other = self._gram_squares[left], self._gram_squares[right]
        titles = self._titles[left], self._titles[right]
        return {
            "char_cosine": shared / np.sqrt(one * other),
            "char_covered": shared / np.minimum(one, other),
            "plain_ratio": process.cpdist(*titles, scorer=fuzz.ratio) / 100,
            "text_cosine": row_dots(self._texts, left, right),
            "descriptions": self._described[left] + self._described[right],
        }

    def _circumstances(self, left: Ints, right: Ints) -> Features:
        one, other = self._brands[left], self._brands[right]
        both = (one != "") & (other != "")
        alike = both & (process.cpdist(one, other, scorer=fuzz.partial_ratio) >= SAME_BRAND_RATIO)
        differ = both & ~alike
        for at in np.flatnonzero(differ):
            # One seller names the maker and another the product line; then the title has both.
            a, b = self._readings[left[at]], self._readings[right[at]]
            differ[at] = (
                tokenise(a.brand)[0] not in b.tokens and tokenise(b.brand)[0] not in a.tokens
            )
        gap = np.abs(self._log_prices[left] - self._log_prices[right])
        comparable = ~_agreement(self._currencies, left, right)[1]
        paths = zip(self._paths[left], self._paths[right], strict=True)
        return {
            "brand_equal": alike,
            "brand_conflict": differ,
            "price_gap": np.where(comparable, gap, np.nan),
            "price_conflict": comparable & (gap > np.log(DOUBTFUL_PRICE_RATIO)),
            "category_conflict": np.array(
                [not (a.startswith(b) or b.startswith(a)) for a, b in paths]
            ),
            "department_conflict": _agreement(self._departments, left, right)[1]
            & (not self._vocabulary.loose_categories),
            "department": self._department_marks[left],
            "same_seller": self._sellers[left] == self._sellers[right],
            "siblings": _agreement(self._families, left, right)[0],
        }

    def _near_copies(self, left: Ints, right: Ints, features: Features) -> Features:
        near = features["near_copy"]
        swapped = near & (features["surprise_low"] > 0)
        order, accents, accessory = np.zeros((3, len(left)), bool)
        check = lru_cache(None)(self._rewritten)
        one, other = self._first_with_title[left], self._first_with_title[right]
        for row in np.flatnonzero(near & ~swapped & (one != other)).tolist():
            order[row], accents[row], accessory[row] = check(one[row], other[row])
        own, own_numbers = (
            [row_sums(bags)[side] - row_dots(bags, left, right) for side in (left, right)]
            for bags in (self._tokens, self._numbers)
        )
        numbered = features["numbers_missing_low"] > 0
        coded = features["code_conflict"] * features["numbers_missing_high"] > 0
        return {
            "swap_conflict": swapped | accents,
            "added_conflict": near & (features["surprise_high"] > 0) & ~swapped,
            "number_conflict": near & (numbered | coded | (features["other_letter"] > 0)),
            "role_conflict": features["role_conflict"] | accessory,
            "variant_conflict": near & features["contrast"],
            "order_conflict": order,
            "reworded_conflict": ~near & (features["surprise_low"] > 0),
            "longer_conflict": ~near & (features["surprise_low"] == 0),
            "unstated_conflict": features["own_columns_high"] > 0,
            "amount_conflict": ~near & (features["other_amount"] > 0),
            "description_conflict": (self._described[left] * self._described[right] > 0)
            & (np.minimum(*own) > 0)
            & ((np.maximum(*own) <= FEW_TOKENS) | (np.minimum(*own_numbers) > 0))
            & (features["unexplained_high"] == 0),
        }

    def _rewritten(self, one: int, other: int) -> tuple[bool, bool, bool]:
        return (
            reordered(self._readings[one], self._readings[other]),
            accents_differ(self.offers[one].title, self.offers[other].title),
            is_accessory(self._readings[one], self._readings[other]),
        )

    def _identifiers(self, left: Ints, right: Ints, features: Features) -> Features:
        """A part number names a product only with its brand, and barcodes outrank it."""
        same, other = _agreement(self._barcodes, left, right)
        same_part, other_part = _agreement(self._part_numbers, left, right)
        branded = features["brand_equal"] & ~same & ~other
        return {
            "same_identifier": same | (branded & same_part),
            "other_identifier": other | (branded & other_part),
        }
