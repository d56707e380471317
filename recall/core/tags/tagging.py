"""Each product's best tags: its words and phrases, given tags, categories and attributes."""

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Flags, Floats
from recall.core.sparse import Ints, keep_largest, matrix
from recall.core.tags.mentions import Mentions
from recall.core.tags.plurals import false_plurals, singular
from recall.core.tags.vocabulary import Origin, Vocabulary, rarity

TAGS_PER_PRODUCT = 30
PRODUCTS_AT_ONCE = 5_000
# Two words are a phrase when they stand together this often, and this far above chance (NPMI).
PHRASE_PRODUCTS = 4
PHRASE_COHESION = 0.5
# Two short words that this rarely part are no tags of their own: "wi" and "fi".
INSEPARABLE_FROM = 0.9
SHORT_WORD = 3
# A short word is no tag if this share of its mentions are fragments.
FRAGMENT_FROM = 0.7
# A tag is spelt as a plural only if that is this many times as common.
SINGULAR_BONUS = 3
# Shoppers keep to a brand or an author more than to any word.
BRAND_WEIGHT = 1.5
# A name is a brand only if this share of the products that have it give it as theirs.
BRAND_FROM = 0.2
# A tag of one product relates it to nothing. It is kept so that a search finds the product.
LONE_WEIGHT = 0.1


def tag_products(mentions: Mentions, offers: Ints, sizes: Ints) -> tuple[Vocabulary, csr_array]:
    """The tags, and a row of their weights for each product.

    `offers` are places in `mentions`, product after product; `sizes` are how many each has.
    """
    terms = _terms_of(mentions, offers, sizes)
    (weights, keys, labels, origins), leading = terms.merged(), terms.leading()
    counts = np.bincount(weights.indices, minlength=len(keys))
    worth = rarity(counts, weights.shape[0])
    weights = _best_tags(weights, worth, counts, origins)

    counts = np.bincount(weights.indices, minlength=len(keys))
    used = np.array(sorted(np.flatnonzero(counts), key=keys.__getitem__), np.int32)
    vocabulary = Vocabulary(
        [keys[term] for term in used],
        [labels[term] for term in used],
        origins[used],
        counts[used].astype(np.int32),
        worth[used],
        np.array([keys[term] in leading for term in used], bool),
    )
    return vocabulary, csr_array(weights[:, used].sorted_indices())


def tag_with(
    vocabulary: Vocabulary, mentions: Mentions, offers: Ints, sizes: Ints, *, products: int
) -> tuple[Vocabulary, csr_array]:
    """As `tag_products`, for a few more among this many `products`.

    The known tags keep their places and rarity. New ones follow them, but no new phrase.
    """
    weights, keys, labels, origins = _terms_of(mentions, offers, sizes).merged_into(vocabulary)
    known, origins = len(vocabulary), np.r_[vocabulary.origins, origins]
    before = np.pad(vocabulary.product_counts, (0, len(keys)))
    counts = before + np.bincount(weights.indices, minlength=len(before))
    worth = np.r_[vocabulary.rarity, rarity(counts[known:], products)]
    weights = _best_tags(weights, worth, counts, origins)

    counts = before + np.bincount(weights.indices, minlength=len(before))
    added = np.flatnonzero(counts[known:])
    used = np.r_[np.arange(known), known + added]
    extended = Vocabulary(
        [*vocabulary.keys, *(keys[term] for term in added)],
        [*vocabulary.labels, *(labels[term] for term in added)],
        origins[used],
        counts[used].astype(np.int32),
        worth[used],
        np.pad(vocabulary.leads, (0, len(added))),
    )
    return extended, csr_array(weights[:, used].sorted_indices())


def _terms_of(mentions: Mentions, offers: Ints, sizes: Ints) -> "_Terms":
    terms, ends = _Terms(mentions.texts), np.r_[0, sizes.cumsum()]
    for start in range(0, len(sizes), PRODUCTS_AT_ONCE):
        stop = min(start + PRODUCTS_AT_ONCE, len(sizes))
        terms.add_products(*mentions.of(offers[ends[start] : ends[stop]]), sizes[start:stop])
    return terms


def _best_tags(weights: csr_array, worth: Floats, counts: Ints, origins: Ints) -> csr_array:
    scale = worth * np.where(counts > 1, 1, LONE_WEIGHT)
    weights.data *= (
        scale * np.where(np.isin(origins, (Origin.BRAND, Origin.AUTHOR)), BRAND_WEIGHT, 1)
    )[weights.indices]
    return keep_largest(weights, TAGS_PER_PRODUCT)


class _Terms:
    """Everything that could become a tag, by its first mention, and the products that have it."""

    def __init__(self, texts: list[str]) -> None:
        self.texts, self.count = texts, 0
        # The extra place is that of the text -1.
        self.column_of = np.full(len(texts) + 1, -1, np.int32)
        # Places among the texts. A possible phrase has its two words; any other term has -1.
        self.keys, self.labels, self.firsts, self.lasts = np.full((4, len(texts)), -1, np.int32)
        self.origins = np.full(len(texts), min(Origin) - 1, np.int8)
        self.votes = np.zeros(len(texts), np.int64)
        # By origin. The negative ones have the last rows.
        self.uses = np.zeros((len(Origin), len(texts)), np.int32)
        self.columns: list[Ints] = [np.empty(0, np.int32)]
        self.weights = [np.empty(0, np.float32)]
        self.lengths = [np.zeros(1, np.int64)]

    def add_products(self, offers: Ints, terms: np.ndarray, sizes: Ints) -> None:
        """Each mention has its offer and its term."""
        columns = self._columns(terms)
        np.add.at(self.uses, (terms["origin"], columns), 1)
        terms["origin"][terms["origin"] == Origin.LEADING] = Origin.WORD
        self._vote(columns, terms)

        firsts, groups = _as_they_come(offers << 32 | columns)
        own = np.zeros(len(firsts))
        np.maximum.at(own, groups, terms["weight"])
        products, columns = np.arange(len(sizes)).repeat(sizes)[offers[firsts]], columns[firsts]
        firsts, groups = _as_they_come(products << 32 | columns)
        # So that one seller's "free shipping" weighs little beside what all of them say.
        self.weights.append(np.bincount(groups, own / sizes[products]).astype(np.float32))
        self.columns.append(columns[firsts])
        self.lengths.append(np.bincount(products[firsts], minlength=len(sizes)))

    def _columns(self, terms: np.ndarray) -> Ints:
        unknown = terms[self.column_of[terms["key"]] < 0]
        new = unknown[_as_they_come(unknown["key"])[0]]
        added = self.count + np.arange(len(new))
        self.column_of[new["key"]], self.keys[added] = added, new["key"]
        self.firsts[added], self.lasts[added] = new["first"], new["last"]
        self.count += len(new)
        return self.column_of[terms["key"]]

    def _vote(self, columns: Ints, terms: np.ndarray) -> None:
        """A running majority vote on each spelling, among the mentions of its highest origin."""
        before = self.origins[columns]
        np.maximum.at(self.origins, columns, terms["origin"])
        voting = terms["origin"] == self.origins[columns]
        risen = np.flatnonzero(voting & (terms["origin"] > before))
        opened, firsts = np.unique(columns[risen], return_index=True)
        self.labels[opened], self.votes[opened] = terms["label"][risen[firsts]], 0

        columns, labels = columns[voting], terms["label"][voting]
        contested = np.isin(columns, columns[labels != self.labels[columns]])
        np.add.at(self.votes, columns[~contested], 1)
        for column, label in np.c_[columns, labels][contested].tolist():
            self.votes[column] += 1 if label == self.labels[column] else -1
            if self.votes[column] < 0:
                self.labels[column], self.votes[column] = label, 1

    def merged(self) -> tuple[csr_array, list[str], list[str], Ints]:
        """Weights, keys, labels and origins, with real phrases only and plurals made singular."""
        shape = (weights := self._weights()).shape
        counts = np.bincount(weights.indices, minlength=shape[1])
        origins = self.origins[: self.count].clip(min=Origin.WORD)
        seldom_given = self.uses[Origin.BRAND, : self.count] < BRAND_FROM * counts
        origins[(origins == Origin.BRAND) & seldom_given] = Origin.GIVEN
        kept = np.flatnonzero(self._real_terms(counts, origins, shape[0]))
        # The one that lends a merged term its label comes first.
        all_keys = self._texts(self.keys[: self.count])
        claims = counts * np.array([1 if key.endswith("s") else SINGULAR_BONUS for key in all_keys])
        kept = kept[np.lexsort((-claims[kept], -origins[kept]))]

        known = set(all_keys)
        apart = false_plurals(all_keys, weights, counts, origins)
        ids: dict[str, int] = {}
        columns = [
            ids.setdefault(singular(all_keys[term], known, apart), len(ids)) for term in kept
        ]
        leaders = kept[np.unique(columns, return_index=True)[1].astype(int)]
        merged = _merge(weights, kept, columns, len(ids))
        return merged, list(ids), self._texts(self.labels[leaders]), origins[leaders]

    def merged_into(self, vocabulary: Vocabulary) -> tuple[csr_array, list[str], list[str], Ints]:
        """Weights for its tags and then for new ones, with the new ones' keys, labels, origins."""
        known, keys = vocabulary.positions, self._texts(self.keys[: self.count])
        kept, columns = [], []
        new: list[int] = []
        for term, key in enumerate(keys):
            if (tag := known.get(key, known.get(singular(key, known)))) is None:
                is_half = len(key) <= SHORT_WORD and vocabulary.phrases_with(key)
                if self.origins[term] in (Origin.PHRASE, Origin.FRAGMENT) or is_half:
                    continue
                tag = len(known) + len(new)
                new.append(term)
            kept.append(term)
            columns.append(tag)
        merged = _merge(self._weights(), kept, columns, len(known) + len(new))
        return (
            merged,
            [keys[term] for term in new],
            self._texts(self.labels[new]),
            self.origins[new],
        )

    def leading(self) -> set[str]:
        return {*self._texts(self.keys[: self.count][self._shares(Origin.LEADING) > 0.5])}

    def _shares(self, origin: Origin) -> Floats:
        """Of each term's mentions as a word."""
        as_word = self.uses[[Origin.LEADING, Origin.FRAGMENT, Origin.WORD], : self.count]
        return np.asarray(self.uses[origin, : self.count] / as_word.sum(axis=0).clip(min=1))

    def _weights(self) -> csr_array:
        ends = np.concatenate(self.lengths).cumsum()
        parts = np.concatenate(self.weights), np.concatenate(self.columns), ends
        return csr_array(parts, shape=(len(ends) - 1, self.count))

    def _real_terms(self, counts: Ints, origins: Ints, products: int) -> Flags:
        real = origins != Origin.PHRASE
        firsts, lasts = (self.column_of[words[: self.count]] for words in (self.firsts, self.lasts))
        phrases = np.flatnonzero((firsts >= 0) & (counts >= PHRASE_PRODUCTS))
        alone = counts[firsts[phrases]], counts[lasts[phrases]]
        cohesive = cohesion(counts[phrases], *alone, products)
        real[phrases[cohesive >= PHRASE_COHESION]] = True
        bound = phrases[counts[phrases] >= INSEPARABLE_FROM * np.maximum(*alone)]
        for phrase in bound[real[bound]]:
            halves = np.array([firsts[phrase], lasts[phrase]])
            if all(len(label) <= SHORT_WORD for label in self._texts(self.labels[halves])):
                real[halves[origins[halves] == Origin.WORD]] = False
        pieces = self._fragments(origins)
        real[pieces] = False
        # One of two letters may be a word after all, and stays in its phrase: "ar condicionado".
        cut = [term for term in pieces if len(self.texts[self.keys[term]]) == SHORT_WORD]
        real[(origins == Origin.PHRASE) & (np.isin(firsts, cut) | np.isin(lasts, cut))] = False
        return real

    def _fragments(self, origins: Ints) -> list[int]:
        """A word in a category's name is a word, whatever follows it in titles."""
        named = self._texts(self.keys[: self.count][origins == Origin.CATEGORY])
        words = {word for key in named for word in key.split(" ")}
        mostly = self._shares(Origin.FRAGMENT) >= FRAGMENT_FROM
        found = np.flatnonzero(mostly & (origins == Origin.WORD)).tolist()
        return [term for term in found if self.texts[self.keys[term]] not in words]

    def _texts(self, places: Ints) -> list[str]:
        return [self.texts[place] for place in places.tolist()]


def _merge(weights: csr_array, terms: Ints | list[int], tags: list[int], width: int) -> csr_array:
    merged = weights @ matrix(np.ones(len(terms)), terms, tags, (weights.shape[1], width))
    np.minimum(merged.data, 1, out=merged.data)
    return merged


def _as_they_come(values: Ints) -> tuple[Ints, Ints]:
    """Where each distinct value first stands, in that order, and which of them each value is."""
    _, firsts, groups = np.unique(values, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[groups]


def cohesion(together: Floats | Ints, one: Ints, other: Ints, total: int) -> Floats:
    """Normalised pointwise mutual information: 0 by chance, 1 when neither comes alone."""
    share = together / (total + 1)
    return np.log(share / (one / (total + 1)) / (other / (total + 1))) / -np.log(share)
