from dataclasses import replace

import numpy as np
import pytest

from matcher.core.features.comparer import Comparer
from matcher.core.model.trees import Trees
from matcher.core.offer import PlainOffer
from matcher.core.text.corpus import Corpus
from sortiment.demo.sample.market import marketplace

KETTLE = PlainOffer(
    1, "Voltrix KX-2210 kettle", brand="Voltrix", gtin="1", price=100, currency="BRL"
)


def compare(one, other):
    comparer = Comparer([one, other], Corpus.describe([one, other]))
    features = comparer.compare(np.array([0]), np.array([1])).features
    return {name: values[0] for name, values in features.items()}


def test_every_feature_is_the_same_whichever_offer_comes_first():
    texts = "title", "description", "brand", "gtin", "mpn"
    offers = [
        PlainOffer(
            n % 5, *(row[name] for name in texts), 10 + n, attributes={"author": row["author"]}
        )
        for n, row in enumerate(marketplace(size=60).offers)
    ]
    comparer = Comparer(offers, Corpus.describe(offers))
    left, right = np.triu_indices(len(offers), 1)

    forward, backward = comparer.compare(left, right), comparer.compare(right, left)

    assert (forward.words != backward.words).nnz == 0
    mirrored = {"left_covered": "right_covered", "right_covered": "left_covered"}
    for name, values in forward.features.items():
        expected = backward.features[mirrored.get(name, name)]
        np.testing.assert_allclose(values, expected, atol=1e-5, err_msg=name)


def test_a_pairs_features_do_not_depend_on_the_offers_that_are_prepared_with_it():
    texts = "title", "description", "brand", "gtin", "mpn"
    rows = marketplace(size=20).offers
    offers = [PlainOffer(n % 5, *(row[name] for name in texts)) for n, row in enumerate(rows)]
    corpus, left = Corpus.describe(offers), np.arange(len(offers) - 1)

    together = Comparer(offers, corpus).compare(left, left + 1).features

    for at in left:
        alone = Comparer(offers[at : at + 2], corpus).compare(np.array([0]), np.array([1]))
        for name, values in alone.features.items():
            np.testing.assert_allclose(values[0], together[name][at], atol=1e-5, err_msg=name)


def test_a_model_code_is_found_however_it_is_spaced():
    assert compare(KETTLE, PlainOffer(2, "Chaleira Voltrix KX 2210"))["code_found"] > 0
    assert compare(KETTLE, PlainOffer(2, "Chaleira Voltrix KX-2310"))["code_found"] == 0


def test_only_prices_in_one_currency_have_a_gap():
    assert compare(KETTLE, replace(KETTLE, price=200))["price_gap"] == pytest.approx(np.log(2))
    assert np.isnan(compare(KETTLE, replace(KETTLE, currency="USD"))["price_gap"])
    assert np.isnan(compare(KETTLE, replace(KETTLE, price=None))["price_gap"])


def test_titles_without_words_give_finite_features():
    features = compare(PlainOffer(1, "!!!", price=1), PlainOffer(2, "???", price=1))

    assert np.isfinite(list(features.values())).all()


def test_stored_trees_correct_as_the_fitted_ones_do():
    rng = np.random.default_rng(1)
    inputs, unseen = rng.normal(size=(2, 3000, 4))
    labels, start = inputs[:, 0] * inputs[:, 1] > 0, np.zeros(3000)

    trees = Trees.fit(inputs, labels, start=start, weights=start + 1, rounds=100)

    stored = Trees.from_arrays(trees.to_arrays("trees"), "trees").correction(unseen)
    assert np.array_equal(stored, trees.correction(unseen))
    assert ((stored > 0) == (unseen[:, 0] * unseen[:, 1] > 0)).mean() > 0.9
