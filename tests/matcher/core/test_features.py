from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from matcher.core.corpus import Corpus
from matcher.core.features import Comparer
from matcher.core.listing import Listing
from matcher.core.trees import Trees
from sortiment.sample import marketplace

KETTLE = Listing(1, "Voltrix KX-2210 kettle", brand="Voltrix", gtin="1", price=100, currency="BRL")


def compare(one, other):
    comparer = Comparer([one, other], Corpus.describe([one, other]))
    return {name: v[0] for name, v in comparer.compare(np.array([0]), np.array([1])).items()}


def test_every_feature_is_the_same_whichever_offer_comes_first():
    texts = "title", "description", "brand", "gtin", "mpn"
    listings = [
        Listing(n % 5, *(row[name] for name in texts), 10 + n, attributes={"author": row["author"]})
        for n, row in enumerate(marketplace(size=60).offers)
    ]
    comparer = Comparer(listings, Corpus.describe(listings))
    left, right = np.triu_indices(len(listings), 1)

    forward, backward = comparer.compare(left, right), comparer.compare(right, left)

    for name, values in forward.items():
        np.testing.assert_allclose(values, backward[name], atol=1e-5, err_msg=name)


def test_a_model_code_is_found_however_it_is_spaced():
    assert compare(KETTLE, Listing(2, "Chaleira Voltrix KX 2210"))["code_found"] > 0
    assert compare(KETTLE, Listing(2, "Chaleira Voltrix KX-2310"))["code_found"] == 0


@pytest.mark.parametrize(
    ("title", "brand", "counts"),
    [
        ("Chaleira Voltrix KX2210", "Voltrix", True),
        ("Voltrix KX-2210 kettle, pack of 2", "Voltrix", False),
        ("Voltrix KX-3300 kettle", "Voltrix", False),
        ("Aurora KX-2210 kettle", "Aurora", False),
    ],
)
def test_a_shared_barcode_counts_unless_pack_model_or_brand_conflict(title, brand, counts):
    assert compare(KETTLE, Listing(2, title, brand=brand, gtin="1"))["barcode_equal"] == counts


def test_only_prices_in_one_currency_have_a_gap():
    assert compare(KETTLE, replace(KETTLE, price=200))["price_gap"] == pytest.approx(np.log(2))
    assert np.isnan(compare(KETTLE, replace(KETTLE, currency="USD"))["price_gap"])
    assert np.isnan(compare(KETTLE, replace(KETTLE, price=None))["price_gap"])


def test_titles_without_words_give_finite_features():
    features = compare(Listing(1, "!!!", price=1), Listing(2, "???", price=1))

    assert np.isfinite(list(features.values())).all()


def test_stored_trees_predict_what_scikit_learn_does(monkeypatch):
    boosters, fit = [], HistGradientBoostingClassifier.fit

    def fit_and_keep(booster, *args, **kwargs):
        boosters.append(booster)
        return fit(booster, *args, **kwargs)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", fit_and_keep)
    rng = np.random.default_rng(1)
    inputs, unseen = rng.normal(size=(2, 1500, 6)).round(1).astype(np.float32)
    labels = inputs[:, 0] + inputs[:, 1] * inputs[:, 2] + rng.normal(size=1500) > 0
    trends = np.array([1, 0, 0, 0, 0, 0])

    trees = Trees.fit(inputs, labels, weights=np.ones(1500), rounds=15, trends=trends)

    stored = Trees.from_arrays(trees.to_arrays("trees"), "trees")
    np.testing.assert_allclose(stored.logits(unseen), boosters[0].decision_function(unseen))
