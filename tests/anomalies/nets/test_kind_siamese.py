from collections import Counter

import numpy as np
import pytest

from anomalies.core.kind_head import KindHead
from anomalies.core.kind_pairs import choose_kind_photos, pair_kinds
from common.progress import SILENT
from engines.encoders.core.pictures import pixels
from tests.support.pictures import photographed, picture


def test_photos_are_drawn_evenly_from_the_kinds():
    all_kinds = np.repeat([7, 8, 9, 10, -1], [100, 20, 4, 1, 50])
    photos, kinds = choose_kind_photos(np.arange(175), all_kinds, most=20)
    assert Counter(kinds) == {7: 8, 8: 8, 9: 4}
    assert np.array_equal(all_kinds[photos], kinds)


def test_of_many_kinds_a_few_get_enough_photos_to_pair():
    _, kinds = choose_kind_photos(np.arange(1000), np.arange(1000) // 10, most=20)
    assert list(Counter(kinds).values()) == [4] * 5


def test_a_photo_is_used_once_and_not_at_all_if_shown_under_two_kinds():
    photos, _ = choose_kind_photos(list("aabcdxxef"), [0] * 6 + [1] * 3, most=20)
    assert sorted(photos) == list("abcdef")


@pytest.mark.parametrize("kinds", [[], [0] * 9, range(9), [0, 0, 1, 1], [-1] * 9])
def test_nothing_is_chosen_when_there_is_too_little_to_learn_from(kinds):
    photos, chosen = choose_kind_photos(np.arange(len(kinds)), kinds, most=20)
    assert len(photos) == len(chosen) == 0


def test_pairs_are_balanced_and_validated_on_photos_never_trained_on():
    pairs = pair_kinds(np.arange(24) % 3)
    sides = np.c_[pairs.left, pairs.right]
    assert pairs.same[pairs.validation].mean() == pairs.same.mean() == 0.5
    assert (pairs.left != pairs.right).all()
    assert (~np.isin(sides[pairs.validation], sides[~pairs.validation])).any(axis=1).all()


def test_the_head_reads_left_then_right_then_their_cosine():
    head = KindHead(
        np.array([[1.0], [2], [3], [4], [5]]), np.array([-5.0]), np.array([[0.5]]), np.array([-1.0])
    )
    odds = np.exp(0.5 * np.array([[1 + 3 + 5 - 5, 0], [0, 2 + 4 + 5 - 5]]) - 1)
    assert head(np.eye(2), np.eye(2)) == pytest.approx(odds / (1 + odds))


def test_the_trained_network_tells_kinds_apart_in_new_photos(tiny_backbone):
    from anomalies.nets.kind_siamese import train_kind_siamese
    from engines.encoders.nets.backbones import load_backbone
    from engines.encoders.nets.photo_encoder import early_features

    def photo(number):
        return photographed(picture(number % 3), angle=number // 3 * 3 % 10)

    kinds = np.arange(30) % 3
    backbone = load_backbone(tiny_backbone)
    early = early_features(backbone, (pixels(photo(n)) for n in range(24)))
    siamese = train_kind_siamese(backbone, early, kinds=kinds[:24], progress=SILENT)
    vectors = np.array(list(siamese.encoder.encode(pixels(photo(n)) for n in range(30))))
    head = KindHead(**vars(siamese.head))
    assert np.array_equal(head(vectors[24:], vectors[:3]) > 0.5, kinds[24:, None] == kinds[:3])
    pairs = pair_kinds(kinds[:24])
    alike = head(vectors, vectors)[pairs.left, pairs.right]
    loss = -np.log(np.where(pairs.same, alike, 1 - alike))[pairs.validation].mean()
    assert loss == pytest.approx(min(siamese.validation_losses), rel=0.05)
