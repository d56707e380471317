"""Named evidence about pairs of offers. Every feature is the same whichever offer comes first."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from encoders.core.bags import Bags, row_sums, unit_rows, weighted
from encoders.core.text import parts, squash
from matcher.core import specs
from matcher.core.attributes import AttributeColumn
from matcher.core.conflicts import contradicted
from matcher.core.corpus import Corpus
from matcher.core.listing import Features, Floats, Ints, Listing
from matcher.core.model_codes import ModelCodes
from matcher.core.model_names import ModelNames
from matcher.core.reading import read
from matcher.core.terms import codes_of, row_dots, row_maxima

ATTRIBUTE_PREFIX = "attribute:"
SAME_BRAND_RATIO = 80
PAIRS_AT_ONCE = 20_000
# Shared words that weigh less than this could be said of many products. One rare word is enough.
SPECIFIC_ENOUGH = 1.6


def _agreement(codes: Ints, left: Ints, right: Ints) -> tuple[Floats, Floats]:
    """Where both state a value: whether it is equal, and whether it is not."""
    both = (codes[left] > 0) & (codes[right] > 0)
    equal = codes[left] == codes[right]
    return (both & equal).astype(np.float32), (both & ~equal).astype(np.float32)


def _sides(name: str, one: Floats, other: Floats) -> Features:
    return {f"{name}_low": np.minimum(one, other), f"{name}_high": np.maximum(one, other)}


class Comparer:
    """Prepares each of a batch of listings once, then compares any pairs of them by position."""

    def __init__(self, listings: Sequence[Listing], corpus: Corpus) -> None:
        readings = [read(listing) for listing in listings]
        self.readings = readings
        count = len(listings)

        grams = Bags(reading.words for reading in readings).grams()
        self._grams = weighted(grams.matrix, corpus.grams.weights(grams))
        self._gram_squares = row_sums(self._grams.multiply(self._grams))

        titles = [reading.parts for reading in readings]
        bags = Bags(
            [*titles, *(reading.parts + parts(reading.description) for reading in readings)]
        )
        self._title_parts, self._all_parts = bags.matrix[:count], bags.matrix[count:]
        self._parts = weighted(self._title_parts, corpus.parts.weights(bags))
        self._texts = unit_rows(weighted(self._all_parts, corpus.descriptions.weights(bags) ** 2))
        self._is_number = np.array(
            [term[0].isdigit() for term in bags.terms] or [False], np.float32
        )
        designations = Bags(reading.designations for reading in readings)
        self._designations = weighted(
            designations.matrix, corpus.designations.weights(designations)
        )
        self._telling = corpus.telling.weights(bags)
        self._names = ModelNames(readings)
        self._described = np.array([bool(reading.description) for reading in readings], np.float32)
        self._titles = np.array([" ".join(title) for title in titles], dtype=object)

        stated = [
            specs.listing_specs(listing, reading.title, reading.description)
            for listing, reading in zip(listings, readings, strict=True)
        ]
        hinted = [
            found | specs.hinted_specs(reading.title, reading.description)
            for found, reading in zip(stated, readings, strict=True)
        ]
        spec_bags = Bags([f"{kind} {value}" for kind, value in found] for found in stated + hinted)
        kinds = [specs.KINDS.index(term.split()[0]) for term in spec_bags.terms] or [0]
        self._specs, self._hinted_specs = spec_bags.matrix[:count], spec_bags.matrix[count:]
        self._spec_kinds = np.eye(len(specs.KINDS), dtype=np.float32)[kinds]

        self._codes = ModelCodes(readings, corpus.codes)
        self._brands = np.array([squash(reading.brand) for reading in readings], dtype=object)
        self._brand_words = [next(iter(parts(reading.brand)), "") for reading in readings]
        self._first_words = codes_of([title[0] if title else "" for title in titles])
        self._barcodes = codes_of([listing.gtin for listing in listings])
        self._families = codes_of(
            [item.item_group and f"{item.seller} {item.item_group}" for item in listings]
        )
        self._sellers = np.array([listing.seller for listing in listings])
        self._paths = np.array(
            [item.product_type and f"{item.product_type} > " for item in listings], dtype=object
        )
        self._log_prices = np.log([listing.price or np.nan for listing in listings])
        self._currencies = codes_of([listing.currency for listing in listings])
        self._attributes = {
            name: AttributeColumn([listing.attributes.get(name, "") for listing in listings])
            for name in corpus.attributes
        }

    def compare(self, left: Ints, right: Ints) -> Features:
        spans = [slice(at, at + PAIRS_AT_ONCE) for at in range(0, max(len(left), 1), PAIRS_AT_ONCE)]
        batches = [self._compare(left[span], right[span]) for span in spans]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    def _compare(self, left: Ints, right: Ints) -> Features:
        features = {
            **self._spelling(left, right),
            **self._wording(left, right),
            **self._codes.compare(left, right),
            **self._names.compare(left, right),
            **self._variants(left, right),
            **self._listing(left, right),
            **{
                ATTRIBUTE_PREFIX + name: column.likeness(left, right)
                for name, column in self._attributes.items()
            },
        }
        features |= self._barcode(left, right, features)
        # Where a model's code is shared, other wording is just another
        # seller's, or another language.
        coded = features["code_equal"] * ~contradicted(features)
        features["code_despite_wording"] = coded * (1 - features["char_cosine"])
        return {name: np.asarray(values, np.float32) for name, values in features.items()}

    def _spelling(self, left: Ints, right: Ints) -> Features:
        shared = row_dots(self._grams, left, right)
        one, other = (
            self._gram_squares[left].clip(min=1e-9),
            self._gram_squares[right].clip(min=1e-9),
        )
        titles = self._titles[left], self._titles[right]
        return {
            "char_cosine": shared / np.sqrt(one * other),
            "char_covered": shared / np.minimum(one, other),
            "sorted_ratio": process.cpdist(*titles, scorer=fuzz.token_sort_ratio) / 100,
            "plain_ratio": process.cpdist(*titles, scorer=fuzz.ratio) / 100,
            "first_word_equal": _agreement(self._first_words, left, right)[0],
        }

    def _wording(self, left: Ints, right: Ints) -> Features:
        one, other = self._parts[left], self._parts[right]
        shared = one.multiply(self._title_parts[right]).tocsr()
        lengths = [row_sums(side.multiply(side)).clip(min=1e-9) for side in (one, other)]
        totals = [row_sums(side).clip(min=1e-9) for side in (one, other)]
        # A word of one title is not missing if the other offer has it in its description.
        missing: list[sparse.csr_matrix] = [
            mine - mine.multiply(self._all_parts[theirs])
            for mine, theirs in ((one, right), (other, left))
        ]
        shared_weight, rarest_shared = row_sums(shared), row_maxima(shared)
        return {
            "word_cosine": row_sums(shared.multiply(shared)) / np.sqrt(lengths[0] * lengths[1]),
            "shared_weight": np.log1p(shared_weight),
            "rarest_shared": rarest_shared,
            "vagueness": (SPECIFIC_ENOUGH - shared_weight - rarest_shared).clip(min=0),
            **_sides("rarest_word", row_maxima(one), row_maxima(other)),
            **_sides("length", *(np.log1p(total) for total in totals)),
            **_sides("words_covered", *(shared_weight / total for total in totals)),
            **_sides(
                "missing_share",
                *(row_sums(side) / total for side, total in zip(missing, totals, strict=True)),
            ),
            **_sides("rarest_missing", *(row_maxima(side) for side in missing)),
            **_sides("numbers_missing", *(np.log1p(side @ self._is_number) for side in missing)),
            "numbers_shared": np.log1p(shared @ self._is_number),
            "rarest_number_shared": row_maxima(weighted(shared, self._is_number)),
            **_sides(
                "rarest_number_missing",
                *(row_maxima(weighted(side, self._is_number)) for side in missing),
            ),
            "rarest_designation": row_maxima(
                self._designations[left].multiply(self._designations[right])
            ),
            "missing_noise": sum(side.sign() @ self._telling.clip(max=0) for side in missing) * -1,
            **_sides(
                "missing_telling", *(side.sign() @ self._telling.clip(min=0) for side in missing)
            ),
            "text_cosine": row_dots(self._texts, left, right),
            "descriptions": self._described[left] + self._described[right],
        }

    def _variants(self, left: Ints, right: Ints) -> Features:
        one, other = self._specs[left], self._specs[right]
        shared = one.multiply(other) @ self._spec_kinds
        own, theirs = (
            (mine - mine.multiply(self._hinted_specs[partner])) @ self._spec_kinds > 0
            for mine, partner in ((one, right), (other, left))
        )
        features: Features = {
            f"{kind}_conflict": (np.logical_or if kind in specs.IMPLIED_KINDS else np.logical_and)(
                own[:, column], theirs[:, column]
            )
            for column, kind in enumerate(specs.KINDS)
        }
        colour = specs.KINDS.index("colour")
        return features | {
            "colour_equal": (shared[:, colour] > 0) & ~own[:, colour] & ~theirs[:, colour],
            "specs_shared": np.log1p(shared.sum(axis=1) - shared[:, colour]),
            "specs_one_sided": np.log1p((own ^ theirs).sum(axis=1)),
        }

    def _listing(self, left: Ints, right: Ints) -> Features:
        one, other = self._brands[left], self._brands[right]
        both = (one != "") & (other != "")
        alike = both & (process.cpdist(one, other, scorer=fuzz.partial_ratio) >= SAME_BRAND_RATIO)
        differ = both & ~alike
        for at in np.flatnonzero(differ):
            # One seller names the maker and another the product line; then
            # the title has the other's name.
            a, b = left[at], right[at]
            differ[at] = self._brand_words[a] not in self.readings[b].parts and (
                self._brand_words[b] not in self.readings[a].parts
            )
        gap = np.abs(self._log_prices[left] - self._log_prices[right])
        return {
            "brand_equal": alike,
            "brand_conflict": differ,
            "price_gap": np.where(_agreement(self._currencies, left, right)[1], np.nan, gap),
            "category_conflict": np.array(
                [
                    not (a.startswith(b) or b.startswith(a))
                    for a, b in zip(self._paths[left], self._paths[right], strict=True)
                ]
            ),
            "same_seller": self._sellers[left] == self._sellers[right],
            "siblings": _agreement(self._families, left, right)[0],
        }

    def _barcode(self, left: Ints, right: Ints, features: Features) -> Features:
        equal, conflict = _agreement(self._barcodes, left, right)
        return {"barcode_equal": equal * ~contradicted(features), "barcode_conflict": conflict}
