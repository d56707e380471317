from dataclasses import replace

import numpy as np
import pytest

from matcher.core.clustering.import_checks import PARTNERS_INSIDE, pairs_inside
from matcher.core.features.comparer import Comparer
from matcher.core.features.networks import NETWORKS
from matcher.core.graph import Graph, Knowledge, components, members_of, pair_keys, split_keys
from matcher.core.model.decision import DecisionModel
from matcher.core.model.fitting import fit_decision_model
from matcher.core.model.lessons import gather_lessons
from matcher.core.model.screening import without_suspects
from matcher.core.offer import PlainOffer
from matcher.core.text.corpus import Corpus
from sortiment.demo.sample.market import marketplace


@pytest.fixture(scope="module")
def planted():
    """The sample with its true groups, but for one wrong join and one wrong parting."""
    made = marketplace(size=60)
    sellers = np.unique([row["seller"] for row in made.offers], return_inverse=True)[1]
    truth = [made.truth[row["seller"], row["id"]] for row in made.offers]
    groups = np.unique(truth, return_inverse=True)[1] + 1
    texts = "title", "description", "brand", "gtin", "mpn"
    offers = [
        PlainOffer(seller, *(row[name] for name in texts), 10)
        for seller, row in zip(sellers.tolist(), made.offers, strict=True)
    ]
    graph = Graph(sellers, pair_keys(*np.triu_indices(len(offers), 1)))
    comparer = Comparer(offers, Corpus.describe(offers))
    silent = dict.fromkeys(NETWORKS, np.zeros(len(graph.keys)))
    comparison = comparer.compare(graph.left, graph.right).extended(silent)
    first, second, *_, smallest = sorted(members_of(groups).values(), key=len, reverse=True)
    groups[smallest], groups[second[0]] = groups[first[0]], groups.max() + 1
    joined, parted = np.array([[first[0], smallest[0]], second[:2]])
    lessons = gather_lessons(comparer, graph, comparison.features, Knowledge(groups))
    fit = fit_decision_model(graph, comparison, lessons, seen_by_networks=graph.keys < 0)
    return graph, comparison, Knowledge(groups), joined, parted, fit.model


def test_planted_mistakes_teach_nothing_and_the_rest_still_does(planted):
    graph, comparison, known, joined, parted, _ = planted

    trusted = without_suspects(graph, comparison.features, known)

    assert np.isnan(trusted.labels(*np.array([joined, parted]).T)).all()
    assert (trusted.imported > 0).mean() > 0.9


def test_what_a_curator_confirmed_is_learned_however_unlikely(planted):
    graph, comparison, known, joined, *_ = planted
    known = replace(known, same=pair_keys(joined[:1], joined[1:]))

    assert without_suspects(graph, comparison.features, known).imported[joined].all()


def test_the_verdict_on_imported_offers_does_not_depend_on_how_they_were_grouped(planted):
    graph, comparison, known, joined, parted, model = planted
    weighed = model.weigh(comparison)

    found, _ = model.verdicts(graph, weighed, known)
    as_one, _ = model.verdicts(graph, weighed, Knowledge(np.ones_like(known.imported)))

    assert np.array_equal(found, as_one)
    stranger, twin = found[graph.find(*np.array([joined, parted]).T)]
    assert stranger < 0.2 < 0.8 < twin


def test_disputed_imports_make_the_stored_model_less_sure_of_new_offers(planted):
    assert 0 < DecisionModel.from_arrays(planted[-1].to_arrays()).calibration[0] < 1


def test_a_huge_product_is_connected_by_a_few_pairs_for_each_offer():
    offers = np.arange(5000)

    keys = pairs_inside(offers, offers % 2)

    assert len(keys) == PARTNERS_INSIDE * len(offers)
    assert np.array_equal(components(len(offers), *split_keys(keys)), offers % 2)
