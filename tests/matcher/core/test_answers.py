"""What answers teach, and in which order they are asked for."""

from dataclasses import replace

import numpy as np
import pytest

from matcher.core.asking import PRIORITY_STEP, prioritise
from matcher.core.automation.thresholds import Automation
from matcher.core.features.comparer import Comparer
from matcher.core.features.networks import NETWORKS
from matcher.core.graph import Graph, Knowledge, pair_keys
from matcher.core.model.answers import SUSPECT_WEIGHT, Answers
from matcher.core.model.decision import EXPLAINED, DecisionModel
from matcher.core.model.fitting import fit_decision_model
from matcher.core.model.lessons import gather_lessons
from matcher.core.text.corpus import Corpus
from tests.support.catalogs import match, ordinary

PRODUCTS = 60


def keys(*pairs):
    return np.sort(pair_keys(*np.array(pairs, np.int64).reshape(-1, 2).T))


def inside(products):
    """The first two offers of each."""
    return [(3 * product, 3 * product + 1) for product in products]


class Catalog:
    """The first half of its products is food, and the other books."""

    def __init__(self):
        self.offers = [
            replace(offer, product_type="Food" if at < 3 * PRODUCTS / 2 else "Books")
            for at, offer in enumerate(ordinary(PRODUCTS))
        ]
        found = match(self.offers)
        self.graph = Graph(found.graph.sellers, found.graph.keys)
        corpus = replace(Corpus.describe(self.offers), vocabulary=found.vocabulary)
        self.comparer = Comparer(self.offers, corpus)
        compared = self.comparer.compare(self.graph.left, self.graph.right)
        self.comparison = compared.extended(
            dict.fromkeys(NETWORKS, np.zeros(compared.words.shape[0]))
        )

    def lessons(self, same=(), different=(), answers=None):
        known = Knowledge(np.zeros(len(self.offers), np.int64), keys(*same), keys(*different))
        return gather_lessons(self.comparer, self.graph, self.comparison.features, known, answers)

    def fit(self, **answers):
        unseen = self.graph.keys < 0
        lessons = self.lessons(**answers)
        return fit_decision_model(self.graph, self.comparison, lessons, seen_by_networks=unseen)

    def probabilities(self, **answers):
        model = DecisionModel.from_arrays(self.fit(**answers).model.to_arrays())
        nothing = Knowledge(np.zeros(len(self.offers), np.int64))
        return model.verdicts(self.graph, model.weigh(self.comparison), nothing)[0]

    def at(self, pairs):
        return np.searchsorted(self.graph.keys, keys(*pairs))


@pytest.fixture(scope="module")
def catalog():
    return Catalog()


def test_answers_given_as_one_act_are_one_piece_of_evidence(catalog):
    same, different = inside(range(0, 20, 2)), [(3 * n, 3 * n + 3) for n in range(0, 20, 2)]
    batched = keys(*same, *different)
    one_act = Answers(batched, np.zeros(len(batched), np.int64))

    singly = catalog.fit(same=same, different=different)
    at_once = catalog.fit(same=same, different=different, answers=one_act)

    assert (singly.worth.sum(), at_once.worth.sum()) == (20, pytest.approx(1))
    assert at_once.weights.sum() <= 2


def test_an_answer_against_strong_evidence_weighs_little_until_it_is_seconded(catalog):
    [pair] = different = inside([4])
    [at] = catalog.at([pair])

    alone = catalog.lessons(different=different)
    seconded = catalog.lessons(different=different, answers=Answers(seconded=keys(pair)))

    assert (alone.labels[at], alone.weights[at], seconded.weights[at]) == (0, SUSPECT_WEIGHT, 1)


def test_many_such_answers_vouch_for_each_other(catalog):
    different = inside(range(6))

    assert (catalog.lessons(different=different).weights[catalog.at(different)] == 1).all()


def test_one_mistaken_answer_hardly_moves_the_other_products(catalog):
    before, after = catalog.probabilities(), catalog.probabilities(different=inside([4]))

    assert np.abs(after - before).max() < 0.1


def test_proofs_are_discredited_only_in_the_department_where_they_failed(catalog):
    probabilities = catalog.probabilities(different=inside(range(6)))

    assert probabilities[catalog.at(inside(range(10, 30)))].max() < EXPLAINED
    assert probabilities[catalog.at(inside(range(30, 60)))].min() >= EXPLAINED


def priorities(links, *, answers=0, traffic=0):
    left, right, scores = map(np.array, zip(*links, strict=True))
    none = np.zeros(len(links), bool)
    return prioritise(
        left,
        right,
        scores,
        barred=none,
        traffic=np.zeros(len(links)) + traffic,
        alone=none,
        automation=Automation(answers=answers),
    )


def test_the_pairs_of_one_screen_follow_one_another():
    links = [(product, 100 * product + n, 0.2 + 0.1 * n) for n in range(4) for product in (1, 2, 3)]

    order = np.argsort(-priorities(links))

    assert np.count_nonzero(np.diff([links[at][0] for at in order])) == 2
    assert len(set(priorities(links) // PRIORITY_STEP)) == 3


def test_doubt_leads_at_first_and_duplicates_once_the_model_has_learned():
    links = [(2 * n, 2 * n + 1, score) for n, score in enumerate([0.5] * 200 + [0.97] * 200)]

    early, late = (priorities(links, answers=count).reshape(2, -1) for count in (0, 20_000))

    assert early[0].mean() > early[1].mean()
    assert late[0].max() < late[1].min()


def test_shoppers_traffic_raises_a_question():
    link = [(1, 2, 0.6)]

    assert priorities(link, traffic=500) > priorities(link)
