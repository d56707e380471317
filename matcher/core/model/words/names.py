"""What names a product in this catalog: which codes do, how far, and which titles do not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from common.arrays import Ints
from matcher.core.features.codes import SPECIFIC_CODE, model_codes, model_keys
from matcher.core.graph import Graph, distinct
from matcher.core.model.words.counting import FEWEST_PRODUCTS, sum_over_products
from matcher.core.offer import Features, PlainOffer
from matcher.core.text.corpus import Corpus
from matcher.core.text.reading import Reading, read
from matcher.core.text.vocabulary import Vocabulary

EARLY_WORDS, OFTEN_EARLY, WITH_ONE_BRAND = 3, 0.5, 0.8
# Relisting begins to count at this share of all offers, and counts in full at twice that.
SOME_RELISTING = 0.15
REWORDED_TOKENS = 3
# Shares are judged as if there were this many more offers, or models, that showed nothing.
UNSEEN_OFFERS, UNSEEN_MODELS = 100, 25
# A shared code proves a match only in a catalog where this share of the products has one.
CODES_ARE_CUSTOMARY = 1 / 3
# A title of so few words that so many offers share names a kind of thing, not a product.
CROWD, SHORT_TITLE = 6, 2


def learn_names(offers: Sequence[PlainOffer], corpus: Corpus) -> Vocabulary:
    """What the titles show before any of them are grouped."""
    readings = [read(offer) for offer in offers]
    codes = model_codes(readings, corpus)
    vocabulary = Vocabulary(standards=_standards(readings, codes))
    keys = model_keys(readings, codes, replace(corpus, vocabulary=vocabulary))
    return replace(
        vocabulary,
        model_codes={key: count for key, count in Counter(keys).items() if key and count > 1},
        relisting=_relisting(offers, readings, keys),
        generic_titles=_generic_titles(offers, readings),
    )


def _standards(readings: list[Reading], codes: list[list[str]]) -> dict[str, int]:
    """A model's code stays with one of the words that titles begin with, which is its brand."""
    carriers: defaultdict[str, list[Reading]] = defaultdict(list)
    for reading, own in zip(readings, codes, strict=True):
        for code in own:
            carriers[code].append(reading)

    def has_a_brand(titles: list[Reading]) -> bool:
        early = Counter(
            word for each in titles for word in islice(filter(str.isalpha, each.words), EARLY_WORDS)
        )
        usual = (word for word, count in early.items() if count >= OFTEN_EARLY * len(titles))
        return any(
            sum(word in each.words for each in titles) + 1 >= WITH_ONE_BRAND * len(titles)
            for word in usual
        )

    return {
        code: len(titles)
        for code, titles in carriers.items()
        if len(titles) >= FEWEST_PRODUCTS and not has_a_brand(titles)
    }


def _relisting(offers: Sequence[PlainOffer], readings: list[Reading], keys: list[str]) -> float:
    """A seller's variants differ in a word or two. Relistings are written anew."""
    wordings: defaultdict[tuple[int, str], list[set[str]]] = defaultdict(list)
    for offer, reading, key in zip(offers, readings, keys, strict=True):
        if key:
            wordings[offer.seller, key].append(set(reading.tokens))
    relisted = sum(
        min(len(one - other), len(other - one)) >= REWORDED_TOKENS
        for own in wordings.values()
        for one, other in zip(own, own[1:] + own[:1], strict=True)
    )
    return float(np.clip(relisted / (len(offers) + UNSEEN_OFFERS) / SOME_RELISTING - 1, 0, 1))


def _generic_titles(offers: Sequence[PlainOffer], readings: list[Reading]) -> dict[str, int]:
    """Titles without a number that a crowd shares: very short ones, or within single sellers."""
    sellers: defaultdict[str, list[int]] = defaultdict(list)
    for offer, reading in zip(offers, readings, strict=True):
        if not offer.attributes and not any(token[0].isdigit() for token in reading.tokens):
            sellers[reading.sorted_tokens].append(offer.seller)
    crowds = {
        title: len(own) - len(set(own)) * (len(title.split()) > SHORT_TITLE)
        for title, own in sellers.items()
    }
    return {title: size for title, size in crowds.items() if size >= CROWD}


def learn_free_wording(graph: Graph, features: Features, groups: Ints) -> float:
    """Where many products have a code: the share whose sellers have little else in common."""
    inside = (groups[graph.left] == groups[graph.right]) & ~graph.same_seller
    coded = inside & (features["code_found"] >= SPECIFIC_CODE)
    products = groups[graph.left[coded]]
    models = len(distinct(products))
    if models < CODES_ARE_CUSTOMARY * len(distinct(groups[graph.left[inside]])):
        return 0
    free = sum_over_products(0 * products, products, features["near_copy"][coded] == 0, 1)
    return float(free[0] / (models + UNSEEN_MODELS))
