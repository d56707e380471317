import numpy as np
import pytest

from matcher.core.candidates.photo_evidence import NEIGHBOURS, nearest_photos, sketch


def pairs(sketches, asked):
    batches = nearest_photos(sketches, np.array(asked))
    return [pair for one, other in batches for pair in zip(one, other, strict=True)]


def with_copies(originals, copies):
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((originals, 64))
    return sketch([vectors, vectors[:copies] + 0.2 * rng.standard_normal((copies, 64))])


@pytest.mark.parametrize(("originals", "copies"), [(300, 200), (30_000, 3), (30_000, 1200)])
def test_altered_copy_finds_its_original(originals, copies):
    found = pairs(with_copies(originals, copies), range(originals, originals + copies))

    assert {(originals + at, at) for at in range(copies)} <= set(found)
    assert len(found) <= copies * (NEIGHBOURS + 1)


def test_large_catalog_gives_the_same_neighbours_every_time():
    sketches = with_copies(30_000, 100)

    assert pairs(sketches, range(100)) == pairs(sketches.copy(), range(100))


def test_unlike_photos_are_no_neighbours_however_few_there_are():
    sketches = np.array([[1, 0], [0.8, 0.6], [-1, 0]])

    assert pairs(sketches, [0, 2]) == [(0, 0), (0, 1), (2, 2)]
