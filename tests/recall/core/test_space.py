"""The published vectors, with one dimension for each edge, against their sparse form."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from recall.core.graph.edges import EVIDENCE, Edges
from recall.core.graph.network import Curation, Network
from recall.core.graph.space import SELF_LOOP, Space, differing_tags, dot_products, unit_diagonal
from recall.core.scoring.histories import DAY, time_decay
from recall.core.sparse import entries
from recall.core.tags.mentions import Wording
from tests.support.recalling import tagged

TAGS = 12
STORIES = (
    ("孙悟空", "猪八戒", "沙悟净", "唐僧"),
    ("孙悟空", "玉帝"),
    ("猪八戒", "高老庄"),
    ("孙悟空", "白骨精"),
    ("猪八戒", "天蓬元帅", "九齿钉耙"),
)


def random_weights(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((TAGS, TAGS)) * (rng.random((TAGS, TAGS)) < 0.3), 1)
    upper[:, -1] = 0  # one tag has no edge
    return upper + upper.T


def edge_sized_vectors(weights):
    edges = [(a, b, weights[a, b]) for a, b in zip(*np.nonzero(np.triu(weights)), strict=True)]
    edges += [(tag, tag, SELF_LOOP) for tag in range(TAGS)]
    return np.array([[w if tag in (a, b) else 0 for a, b, w in edges] for tag in range(TAGS)])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("repaired", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_sparse_form_gives_the_cosines_of_edge_sized_vectors(seed, repaired):
    rng, weights = np.random.default_rng(seed), random_weights(seed)
    tags, kernel = edge_sized_vectors(weights), dot_products(csr_array(weights))
    if repaired:
        tags, kernel = unit(tags), unit_diagonal(kernel)
    has = np.maximum(rng.random((20, TAGS)) < 0.3, np.eye(20, TAGS)[np.arange(20) % TAGS])
    items, users = has / has.sum(axis=1, keepdims=True), rng.random((6, TAGS))
    everything = np.vstack([np.eye(TAGS), items, users])

    space = Space.of(csr_array(everything), kernel)
    sparse = [space.cosines(space.spread(*entries(space.rows, row))) for row in range(38)]

    explicit = unit(everything @ tags)
    np.testing.assert_allclose(sparse, explicit @ explicit.T, atol=1e-6)


@pytest.mark.parametrize("linked", [False, True])
def test_an_edge_offers_the_reader_of_story_2_stories_3_and_5(linked):
    vocabulary, stories = tagged([Wording("", tags=tags)] for tags in STORIES)
    left, right = np.sort([[vocabulary.find("孙悟空")], [vocabulary.find("猪八戒")]], axis=0)
    edges = Edges(left, right, np.zeros((1, len(EVIDENCE))), np.array([0.8]))
    network = Network(vocabulary, edges, Curation(), edge_at=0.7 if linked else 0.9)
    space = Space.of(stories, network.kernel)

    cosines = space.cosines(space.spread(*entries(stories, 1)))

    assert set(np.flatnonzero(cosines) + 1) == ({1, 2, 3, 4, 5} if linked else {1, 2, 4})
    assert cosines[1] == pytest.approx(1)


def test_lengths_brought_up_to_date_equal_lengths_worked_out_afresh():
    rows = csr_array(np.random.default_rng(0).random((30, TAGS)).round() * np.eye(30, TAGS, -3))
    rows = csr_array(rows + np.eye(30, TAGS) + np.eye(30, TAGS, 2))
    weights = random_weights(1)
    before = unit_diagonal(dot_products(csr_array(weights)))
    weights[0, 2] = weights[2, 0] = 1
    after = unit_diagonal(dot_products(csr_array(weights)))

    updated = Space.of(rows, before).under(after, differing_tags(before, after))

    np.testing.assert_allclose(updated.lengths, Space.of(rows, after).lengths)
    assert not np.allclose(updated.lengths, Space.of(rows, before).lengths)


def test_an_event_decays_with_the_logarithm_of_its_age_in_days():
    ages = np.array([0, np.e - 1, np.e**3 - 1, -5]) * DAY

    np.testing.assert_allclose(time_decay(1e9 - ages, 1e9), [1, 1 / 2, 1 / 4, 1])
