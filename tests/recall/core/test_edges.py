import numpy as np
import pytest

from recall.core.graph import weighting
from recall.core.graph.edges import EVIDENCE, STRONGEST_EDGES, Edges, find_edges, prior_weights
from recall.core.graph.tag_vectors import TagVectors
from recall.core.scoring import histories
from recall.core.scoring.ranking import keep_places
from recall.core.tags.mentions import Wording
from tests.support.recalling import tagged


def edges_of(products, visits=(), relations=(), tree=()):
    """The evidence and weight of each edge, by its tags' keys."""
    vocabulary, rows = tagged([Wording("", tags=tags)] for tags in products)
    shoppers, met = np.array(visits, int).reshape(-1, 2).T
    seen = histories.Histories.of_events(shoppers, met, np.zeros(len(met)), np.ones(len(met)))
    edges = find_edges(
        vocabulary,
        rows,
        sequels=histories.sequels(seen, len(products)),
        vectors=TagVectors.train(vocabulary, rows),
        relations=relations,
        tree=tree,
    )
    return {
        (vocabulary.keys[a], vocabulary.keys[b]): dict(zip(EVIDENCE, row, strict=True), weight=w)
        for a, b, row, w in zip(*vars(edges).values(), strict=True)
    }


def test_word2vec_relates_tags_that_stand_among_the_same_others():
    rng = np.random.default_rng(0)
    themes = [[f"{theme}{number}" for number in range(8)] for theme in "abcd"]
    products = [list(rng.choice(themes[number % 4], 4, replace=False)) for number in range(2000)]

    edges = edges_of(products)

    assert len(edges) > 50
    assert all(one[0] == other[0] for one, other in edges)


def test_relations_and_the_tree_link_only_tags():
    edges = edges_of(
        [["tent"], ["shelter"], ["stove"]],
        relations=[("Tents", "STOVE", 0.8), ("tent", "camping", 1)],
        tree=[("Tent", "Shelter", 1)],
    )

    assert {tags: edge["weight"] for tags, edge in edges.items()} == pytest.approx(
        {("stove", "tent"): 0.4, ("shelter", "tent"): 0.5}
    )


def test_behaviour_links_tags_of_different_products_beyond_chance():
    visits = [(shopper, 2 * (shopper % 2) + step) for shopper in range(80) for step in (0, 1)]

    edges = edges_of([["tent", "green"], ["stove"], ["kettle"], ["mug"]] * 4, visits)

    linked = {tags for tags, edge in edges.items() if edge["behaviour"]}
    assert linked == {("stove", "tent"), ("green", "stove"), ("kettle", "mug")}
    assert edges["green", "tent"]["together"] == pytest.approx(1)
    # Seen 40 times; expected 40 * 40 / 240; and 10 is added to both.
    assert edges["kettle", "mug"]["behaviour"] == pytest.approx(1 - (40 * 40 / 240 + 10) / 50)


def test_pruning_keeps_an_edge_that_is_among_the_strongest_of_either_tag():
    left, right = np.triu_indices(STRONGEST_EDGES + 2, 1)
    left, right = np.r_[left, 0], np.r_[right, 99]
    weights = np.r_[0.2, np.ones(len(left) - 2), 0.1]

    kept = Edges(left, right, np.zeros((len(left), len(EVIDENCE))), weights).strongest()

    assert sorted(set(kept.weights)) == [0.1, 1]


def test_answers_move_the_weights_of_edges_with_like_evidence():
    by_meaning, by_behaviour = np.array([[0, 0.8, 0, 0, 0], [0.4, 0, 0, 0, 0]])
    evidence = np.array([by_meaning, by_behaviour] * 15)
    lessons = weighting.Lessons(evidence, np.arange(30) % 2, np.ones(30), np.arange(30))

    untaught = weighting.edge_weights(evidence[:2], weighting.learn(lessons.select([])))
    taught = weighting.edge_weights(evidence[:2] * 0.9, weighting.learn(lessons))

    assert untaught == pytest.approx(prior_weights(evidence[:2]))
    assert taught[0] < 0.3 < 0.5 < taught[1]


def test_a_history_holds_each_product_once_with_its_latest_time_and_strongest_event():
    events = [(0, 7, 5, 2), (0, 8, 9, 1), (0, 7, 9, 1), (1, 7, 1, 1)]

    found = histories.Histories.of_events(*np.array(events).T)

    assert np.column_stack([*vars(found).values(), found.ranks]).tolist() == [
        [0, 7, 9, 2, 0],
        [0, 8, 9, 1, 1],
        [1, 7, 1, 1, 0],
    ]


def test_every_tenth_place_goes_to_a_new_product_unless_it_has_earned_a_better_one():
    assert keep_places(range(20), ["a", "b"], 20) == [*range(9), "a", *range(9, 18), "b"]
    assert keep_places(range(20), [3, "b"], 20) == [*range(19), "b"]
    assert keep_places(range(4), ["a"], 20) == [0, 1, 2, 3]
