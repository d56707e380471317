import numpy as np
import pytest

from common.progress import SILENT
from engines.encoders.core.pictures import pixels
from matcher.core.offer import PlainOffer
from matcher.core.training_pairs.photo_pairs import choose_training_photos
from tests.support.pictures import picture

PHOTOS = 20


@pytest.fixture(scope="module")
def training(tiny_backbone):
    """The backbone's weights before, the backbone after, and the siamese."""
    from engines.encoders.nets.backbones import load_backbone
    from matcher.nets.photo_siamese import train_photo_siamese

    backbone = load_backbone(tiny_backbone)
    before = backbone.early.get_weights(), backbone.last.get_weights()
    unlike = np.roll(np.arange(PHOTOS), 1)
    return before, backbone, train_photo_siamese(backbone, picture, unlike=unlike, progress=SILENT)


def test_last_layers_are_fine_tuned_and_early_ones_frozen(training):
    (early, last), backbone, _ = training

    assert all(map(np.array_equal, early, backbone.early.get_weights()))
    assert not all(map(np.array_equal, last, backbone.last.get_weights()))


def test_stored_encoder_takes_an_unseen_photo_for_its_darker_copy(training):
    from engines.encoders.nets.photo_encoder import PhotoEncoder

    encoder = PhotoEncoder.from_bytes(training[2].encoder.to_bytes())
    photos = [picture(seed) for seed in range(100, 110)]
    darker = [photo.point(lambda value: value * 0.9).rotate(3) for photo in photos]
    vectors = np.array(list(encoder.encode(map(pixels, photos + darker))))

    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-4)
    assert ((vectors[:10] @ vectors[10:].T).argmax(axis=1) == np.arange(10)).mean() >= 0.8


def test_negative_is_of_the_same_category_with_another_barcode_and_product():
    offers = [
        PlainOffer(0, "", category=at % 2, gtin=str(at % 6), photo=at + 1) for at in range(24)
    ]
    groups = np.arange(24) // 4

    photos, unlike = choose_training_photos(
        offers, groups, np.arange(24), count_matches=None, most=16
    )

    assert len(photos) == 16
    for one, other in zip(photos - 1, photos[unlike] - 1, strict=True):
        assert offers[one].category == offers[other].category
        assert offers[one].gtin != offers[other].gtin
        assert groups[one] != groups[other]


def test_photos_of_one_product_teach_nothing():
    offers = [PlainOffer(at, "", photo=at + 1) for at in range(12)]
    one = np.zeros(12, int)

    assert not len(choose_training_photos(offers, one, one, count_matches=None, most=16)[0])


def test_keypoints_tell_photos_apart_where_every_title_is_the_same():
    offers = [PlainOffer(at, "Box", photo=at + 1) for at in range(24)]

    photos, unlike = choose_training_photos(
        offers,
        np.zeros(24, int),
        np.arange(24),
        count_matches=lambda one, other: 50 * (one % 3 == other % 3),
        most=16,
    )

    assert len(photos) == 16
    assert (photos % 3 != photos[unlike] % 3).all()
