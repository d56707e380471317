"""What two offers' tokens have in common, and what each says that the other does not."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from common.arrays import Flags, Floats, Ints, positions
from engines.encoders.core.bags import buckets_of
from matcher.core.features.alignment import Aligner, Side, State, Texts, join
from matcher.core.features.variants import axis_slots
from matcher.core.graph import distinct, pair_keys, split_keys
from matcher.core.offer import Features, PlainOffer
from matcher.core.text.columns import read_columns, read_value
from matcher.core.text.corpus import Corpus
from matcher.core.text.reading import Reading
from matcher.core.text.terms import maxima_by, sums_by

WORD_BUCKETS = 1 << 18
# Shared words that weigh less than this could be said of many products. One rare word is enough.
SPECIFIC_ENOUGH = 1.6
# Titles with no more than this many tokens of their own, each, are near copies.
FEW_TOKENS = 2
SALES_TALK_WEIGHT = 0.05
# A word that a product's other offers say less often than this does not name another model.
USUALLY_KEPT = 0.35


def sides(name: str, one: Floats, other: Floats) -> Features:
    return {f"{name}_low": np.minimum(one, other), f"{name}_high": np.maximum(one, other)}


def _texts(offer: PlainOffer, reading: Reading, idle: set[str]) -> Texts:
    columns = read_columns(offer)
    values = {name: read_value(value, offer.word_rules) for name, value in columns.items()}
    aside = [reading.description, offer.mpn.casefold(), *(values[n] for n in values if n in idle)]
    return Texts(reading.title, {n: values[n] for n in values if n not in idle}, " ".join(aside))


def spare_word_pairs(one: Side, other: Side, among: Flags) -> tuple[Ints, Ints, Ints]:
    """Every two of these terms that only one offer of a pair each has: their entries, and a key."""
    spare = [np.flatnonzero((s.states <= State.DESCRIBED) & among[s.terms]) for s in (one, other)]
    mine, theirs = join(one.pairs[spare[0]], other.pairs[spare[1]])
    mine, theirs = spare[0][mine], spare[1][theirs]
    return mine, theirs, pair_keys(one.terms[mine], other.terms[theirs])


class Wording:
    def __init__(
        self,
        offers: Sequence[PlainOffer],
        readings: Sequence[Reading],
        corpus: Corpus,
        earlier: "Wording | None" = None,
    ) -> None:
        """`earlier` is of the same offers, under another corpus."""
        self._idle: set[str] = {*corpus.vocabulary.idle_columns, *corpus.vocabulary.noisy_columns}
        if earlier and earlier._idle == self._idle:
            aligner = earlier.aligner
        else:
            texts = [_texts(*each, self._idle) for each in zip(offers, readings, strict=True)]
            aligner = Aligner(texts)
        self.aligner: Aligner = aligner
        vocabulary, terms = corpus.vocabulary, aligner.terms.tolist()
        number_of = {term: number for number, term in enumerate(terms)}

        def among(words: dict[str, int]) -> Flags:
            return np.array([term in words for term in terms])[aligner.slot_terms]

        # What admins say of a word outranks what was learned about it.
        self._named, self._overruled = np.zeros((2, len(aligner.slot_terms)), bool)
        if any(reading.ruled_tokens for reading in readings):
            slots = zip(aligner.slot_offers.tolist(), aligner.slot_terms.tolist(), strict=True)
            for slot, (offer, term) in enumerate(slots):
                self._named[slot] = terms[term] in readings[offer].variant_tokens
                self._overruled[slot] = terms[term] in readings[offer].ruled_tokens
        talk = np.array([term in vocabulary.sales_talk for term in terms])
        in_phrase = aligner.beside(talk) | ~among(vocabulary.phrase_words)
        self._sales_talk = talk[aligner.slot_terms] & in_phrase & ~self._overruled
        self._variant = (among(vocabulary.variant_words) & ~self._overruled) | self._named
        keep = np.where(self._named, 0.98, vocabulary.keep_rates_of(terms)[aligner.slot_terms])
        self._rarity = corpus.tokens.weights(terms)[aligner.slot_terms] * np.where(
            self._sales_talk, SALES_TALK_WEIGHT, 1
        )
        self._weights = self._rarity * keep**2
        self._surprise = -np.log(1 - keep) * ~self._sales_talk
        self._on_axis = axis_slots(aligner)
        self._droppable = (keep < USUALLY_KEPT) & ~aligner.is_number[aligner.slot_terms]
        self._counts = np.array([term.isdigit() and len(term) <= 2 for term in terms])[
            aligner.slot_terms
        ]
        self._signs = [number_of.get(sign, 0) for sign in ("plus", "minus")]
        self._buckets = buckets_of(terms)

        def word_pairs(entries: dict[str, int]) -> Ints:
            both = [[number_of.get(word, 0) for word in entry.split()] for entry in entries]
            return distinct(pair_keys(*np.array(both, np.int64).reshape(-1, 2).T))

        self._spellings, self._opposites = (
            word_pairs(vocabulary.spellings),
            word_pairs(vocabulary.contrasts),
        )
        self._paired = np.isin(
            np.arange(len(terms)), split_keys(np.r_[self._spellings, self._opposites])
        )

    def compare(self, left: Ints, right: Ints) -> tuple[Features, sparse.csr_matrix]:
        """The features, and for each pair which words it shares and misses, hashed."""
        count, both = len(left), self.aligner.align(left, right)
        mine, theirs, keys = spare_word_pairs(*both, self._paired)
        respelled = positions(self._spellings, keys) >= 0
        respelled &= ~self._overruled[both[0].slots[mine]] & ~self._overruled[both[1].slots[theirs]]
        both[0].likeness[mine[respelled]] = both[1].likeness[theirs[respelled]] = 1
        for side in both:
            side.likeness[self._overruled[side.slots]] = 0
        opposed = (positions(self._opposites, keys) >= 0) & (
            both[0].likeness[mine] + both[1].likeness[theirs] == 0
        )
        one, other = (self._describe(side, count) for side in both)
        features: Features = {}
        for name in one:
            features |= sides(name, one[name], other[name])
        shared, rarest = features.pop("shared_low"), features.pop("rarest_shared_low")
        for name in "shared_high", "rarest_shared_high", "own_tokens_low", "named_missing_low":
            del features[name]
        del features["own_on_axes_high"], features["own_otherwise_low"]
        few = features.pop("own_tokens_high") <= FEW_TOKENS
        derived = {
            "shared_weight": np.log1p(shared),
            "rarest_shared": rarest,
            "vagueness": (SPECIFIC_ENOUGH - shared - rarest).clip(min=0),
            "word_cosine": np.sqrt(one["weight_covered"] * other["weight_covered"]),
            "near_copy": few,
            "contrast": sums_by(both[0].pairs[mine], opposed, count) > 0,
            "named_conflict": features.pop("named_missing_high"),
            "left_covered": one["unexplained"] == 0,
            "right_covered": other["unexplained"] == 0,
            **self._contrasts(*both, count),
        }
        return features | derived, self._words(both, count)

    def _describe(self, side: Side, count: int) -> Features:
        stated, title = side.states > State.DESCRIBED, side.in_title
        unexplained = ~stated & ~self._sales_talk[side.slots]
        from_columns = sums_by(side.pairs, unexplained & ~title, count)
        found = np.where(side.states > State.MISSING, 1, side.likeness)[title]
        pairs, slots, states = side.pairs[title], side.slots[title], side.states[title]
        unexplained, number = unexplained[title], self.aligner.is_number[side.terms[title]]
        rarity, weights, missing = self._rarity[slots], self._weights[slots], 1 - found
        in_title = np.where(states == State.DESCRIBED, side.likeness[title], found)

        def total(values: Floats | Flags) -> Floats:
            return sums_by(pairs, values, count)

        def most(values: Floats | Flags) -> Floats:
            return maxima_by(pairs, values, count)

        whole, own = total(rarity).clip(min=1e-9), total(unexplained)
        return {
            "length": np.log1p(whole),
            "rarest_word": most(rarity),
            "shared": total(rarity * in_title),
            "rarest_shared": most(rarity * in_title),
            "words_covered": total(rarity * in_title) / whole,
            "weight_covered": total(weights**2 * in_title) / total(weights**2).clip(min=1e-9),
            "loosely_covered": total(rarity * found * (states == State.MISSING)) / whole,
            "missing_share": total(rarity * missing) / whole,
            "rarest_missing": most(weights * missing * ~number),
            "surprise": np.log1p(total(self._surprise[slots] * missing)),
            "greatest_surprise": most(self._surprise[slots] * missing),
            "first_missing": total(missing * (self.aligner.places[slots] == 0)),
            "variant_missing": most(self._variant[slots] * missing),
            "named_missing": most(self._named[slots] & unexplained),
            "numbers_shared": np.log1p(total(rarity * in_title * number)),
            "rarest_number_shared": most(rarity * in_title * number),
            "numbers_missing": np.log1p(total(weights * missing * number)),
            "rarest_number_missing": most(weights * missing * number),
            "count_missing": most(unexplained & self._counts[slots]),
            "own_tokens": own,
            "own_on_axes": most(unexplained & self._on_axis[slots]),
            "own_otherwise": most(unexplained & ~self._on_axis[slots] & ~self._droppable[slots]),
            "own_columns": np.log1p(from_columns),
            "unexplained": np.log1p(own + from_columns),
        }

    def _contrasts(self, one: Side, other: Side, count: int) -> Features:
        """Two missing tokens in one place: "FPS 30" and "FPS 60", or "3升" and "5升"."""
        aligner = self.aligner
        spare = [
            (side.states <= State.DESCRIBED) & (side.likeness == 0) & ~self._sales_talk[side.slots]
            for side in (one, other)
        ]

        def meet(places: Ints, among: Flags) -> Floats:
            chosen = [
                np.flatnonzero(free & among[side.terms] & (places[side.slots] > 0))
                for side, free in zip((one, other), spare, strict=True)
            ]
            a, b = join(
                *(
                    side.pairs[at] << 44 | places[side.slots[at]]
                    for side, at in zip((one, other), chosen, strict=True)
                )
            )
            slots = one.slots[chosen[0][a]], other.slots[chosen[1][b]]
            surprise = np.minimum(*(self._surprise[each] for each in slots))
            return maxima_by(one.pairs[chosen[0][a]], surprise, count)

        between = aligner.before << 22 | aligner.after
        signs = [
            [sums_by(side.pairs, free & (side.terms == sign), count) > 0 for sign in self._signs]
            for side, free in zip((one, other), spare, strict=True)
        ]
        return {
            "sign_conflict": (signs[0][0] & signs[1][1]) | (signs[0][1] & signs[1][0]),
            "other_amount": meet(aligner.after, aligner.is_number),
            "other_number": meet(aligner.before, aligner.is_number),
            "other_word": meet(between, ~aligner.is_number),
            "other_letter": meet(between, ~aligner.is_number & (aligner.lengths == 1)),
        }

    def _words(self, both: tuple[Side, Side], count: int) -> sparse.csr_matrix:
        rows, columns = [], []
        for side in both:
            state = np.select([side.states > State.DESCRIBED, side.likeness > 0], [0, 1], 2)
            rows.append(side.pairs)
            columns.append((self._buckets[side.terms] * 3 + state) % WORD_BUCKETS)
        entries = np.concatenate(rows), np.concatenate(columns)
        ones = np.ones(len(entries[0]), np.float32)
        return sparse.csr_matrix((ones, entries), (count, WORD_BUCKETS)).sign()
