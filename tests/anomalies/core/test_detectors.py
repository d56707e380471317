import io

import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from anomalies.core.detectors import CategoryDetectors
from anomalies.core.single_detectors import (
    DENSITY_SAMPLE,
    CosineDetector,
    DensityDetector,
    ReferenceDetector,
    unit,
)

A, B, C = np.eye(3, dtype=np.float32)
NONE = np.full(3, np.nan, np.float32)


def rows(*runs):
    return np.array([vector for vector, count in runs for _ in range(count)])


def flags(count, value=True):
    return np.full(count, value)


def similarity(left, right):
    return 0.1 + 0.8 * left @ right.T


def fit(text, photos=None, references=None, **outside):
    references = flags(len(text), False) if references is None else references
    return CategoryDetectors.fit(
        text=text, photos=photos, references=references, similarity=similarity, **outside
    )


def score(detectors, text, photos=None, members=True):
    return detectors.score(
        text=text, photos=photos, members=flags(len(text), members), similarity=similarity
    )


def cloud(count, seed=0):
    return unit(1 + np.random.default_rng(seed).normal(size=(count, 16)))


def test_cosine_is_the_mean_cosine_less_the_mean_less_two_deviations():
    # s is 8/9 nine times and 0 once: M = 0.8, d = 4/15, M - 2d = 4/15.
    vectors = rows((A, 9), (B, 1))
    detector = CosineDetector.fit(vectors)
    assert detector.score(vectors, flags(10)) == pytest.approx([8 / 9 - 4 / 15] * 9 + [-4 / 15])
    newcomers = detector.score(np.array([A, B]), flags(2, False))
    assert newcomers == pytest.approx([0.9 - 4 / 15, 0.1 - 4 / 15])


def test_density_is_eps_less_the_distance_to_a_core_point():
    # The mean distance to 5 neighbours is 0 for 99 offers and 1 for one.
    vectors, eps = rows((A, 99), (B, 1)), 0.01 + 0.0099**0.5
    scores = DensityDetector.fit(vectors, vectors[:0]).score(vectors)
    assert scores == pytest.approx([eps] * 99 + [eps - 1])


@pytest.mark.parametrize(("count", "min_samples"), [(100, 5), (300, 15)])
def test_density_calls_anomalous_what_dbscan_calls_noise(count, min_samples):
    vectors = cloud(count)
    detector = DensityDetector.fit(vectors, vectors[:0])
    peer = DBSCAN(detector.eps, min_samples=min_samples, metric="cosine").fit(vectors)
    assert (peer.labels_ == -1).any()
    assert np.array_equal(detector.score(vectors) < 0, peer.labels_ == -1)


def test_a_small_category_is_joined_with_its_references_or_else_scores_zero():
    vectors = rows((A, 89), (B, 1))
    assert not DensityDetector.fit(vectors, rows((A, 9))).score(vectors).any()
    joined = DensityDetector.fit(vectors, rows((A, 10))).score(vectors)
    assert joined[-1] == pytest.approx(0.01 + 0.0099**0.5 - 1)


def test_a_category_of_a_hundred_is_not_joined_with_its_references():
    vectors = rows((A, 99), (B, 1))
    assert DensityDetector.fit(vectors, rows((B, 10))).score(vectors)[-1] < 0


def test_reference_is_the_mean_similarity_less_a_half_and_never_to_itself():
    detector, offers = ReferenceDetector(rows((A, 2), (B, 1))), np.array([A, B, C])
    newcomers = detector.score(offers, flags(3, False), similarity)
    assert newcomers == pytest.approx([1.9 / 3 - 0.5, 1.1 / 3 - 0.5, -0.4])
    assert detector.score(offers, flags(3), similarity) == pytest.approx([0, -0.4, -0.4], abs=1e-6)


def test_scores_are_scaled_by_the_largest_size_and_averaged():
    # Scaled cosine: 1 and -3/7. Density: 0. Reference, to the most typical: 1 and -1.
    text = rows((A, 9), (B, 1))
    assert score(fit(text), text) == pytest.approx([1 / 2] * 9 + [-3 / 14])
    expected = [(1 / 2 + 2 / 3) / 2] * 9 + [(-3 / 14 - 10 / 21) / 2]
    assert score(fit(text, text), text, text) == pytest.approx(expected)


def test_an_offer_without_a_photo_or_words_is_scored_by_what_it_has():
    text, photos = rows((A, 9), (B, 1), (0 * A, 2)), rows((A, 9), (NONE, 2), (A, 1))
    assert score(fit(text, photos), text, photos)[9:] == pytest.approx([-3 / 14, 0, 1 / 3])


def test_chosen_references_replace_the_most_typical_offers():
    text, photos = rows((A, 10)), rows((A, 5), (B, 5))
    expected = pytest.approx([-1 / 6] * 5 + [1 / 6] * 5)
    assert score(fit(text, photos, np.arange(10) >= 8), text, photos) == expected
    assert score(fit(text, photos, outside_photos=rows((B, 1), (NONE, 1))), text, photos)[0] < 0


@pytest.mark.parametrize("count", [1, 2, 3, 99, 100, 1500])
def test_identical_offers_are_not_anomalies(count):
    vectors = np.repeat(cloud(1), count, axis=0)
    assert not score(fit(vectors), vectors).any()
    assert (score(fit(vectors, vectors), vectors, vectors) >= 0).all()


def test_a_stranger_among_identical_offers_is_an_anomaly():
    assert score(fit(rows((A, 100))), rows((B, 1)), members=False) == pytest.approx([-1])


def test_one_or_two_offers_give_nothing_to_judge_by():
    pair = np.array([A, B])
    assert not score(fit(pair, pair), pair, pair).any()
    assert not score(fit(pair[:1], pair[:1]), pair, pair, members=False).any()
    assert not score(fit(pair[:0], pair[:0]), pair, pair, members=False).any()


def test_a_huge_category_is_fitted_on_a_sample_and_scored_whole():
    vectors = cloud(50_000)
    vectors[-1] = -1
    detectors = fit(vectors)
    scores = score(detectors, vectors)
    assert len(detectors.text.density.cores) <= DENSITY_SAMPLE
    assert scores[-1] == pytest.approx(-1)
    assert (scores < 0).mean() < 0.05


@pytest.mark.parametrize("count", [1, 20, 150])
def test_stored_detectors_give_the_same_scores(count):
    detectors, file = fit(cloud(count), cloud(count, 1)), io.BytesIO()
    np.savez(file, **detectors.to_arrays())
    stored = CategoryDetectors.from_arrays(np.load(io.BytesIO(file.getvalue())))
    changed = cloud(30, 2), cloud(30, 3)
    assert np.array_equal(score(stored, *changed, False), score(detectors, *changed, False))


@pytest.mark.parametrize(("count", "stand_ins"), [(9, 0), (10, 5)])
def test_the_most_typical_stand_in_only_where_they_are_at_most_half(count, stand_ins):
    vectors = rows((B, 2), (A, count - 2))
    assert fit(vectors, vectors).photos.reference.references.tolist() == [list(A)] * stand_ins
