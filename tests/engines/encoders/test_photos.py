import io

import numpy as np
import pytest
from PIL import Image

from engines.encoders.core.local_features import Keypoints, count_inliers
from engines.encoders.core.pictures import look, pixels
from engines.encoders.core.placeholders import names_many_products
from engines.encoders.weights import NoWeights, locate_backbone
from tests.support.pictures import photographed, picture


def test_another_photograph_of_a_surface_has_many_more_inliers_than_another_surface():
    first, again, other = map(Keypoints.of, (picture(1), photographed(picture(1)), picture(2)))

    assert count_inliers(first, again) == count_inliers(again, first) > 30
    assert count_inliers(first, other) < 8


@pytest.mark.parametrize("size", [(1, 1), (640, 2), (300, 300)])
def test_photo_without_detail_matches_nothing_and_has_no_look(size):
    blank = Image.new("RGB", size, "white")

    assert count_inliers(Keypoints.of(blank), Keypoints.of(blank)) == 0
    assert look(blank) == ""


def test_look_survives_another_format_and_tells_pictures_apart():
    saved = io.BytesIO()
    picture(1).save(saved, "WEBP", lossless=True)

    assert look(Image.open(saved)) == look(picture(1)) != look(picture(2))


def test_picture_of_one_product_is_no_placeholder_however_many_sellers_use_it():
    noises = ["", "new", "free shipping", "1.7 litre", "original", "with warranty", "steel"]

    assert not names_many_products(f"Ferva K2 kettle {noise}" for noise in noises)
    assert names_many_products(["Kettle", "Garden hose", "Iracema", "USB cable", "Football boots"])


def test_missing_folder_is_named(tmp_path):
    with pytest.raises(NoWeights, match="no folder"):
        locate_backbone(str(tmp_path / "gone"))


def test_folder_that_holds_no_model_is_named(tmp_path):
    from engines.encoders.nets.backbones import load_backbone

    with pytest.raises(NoWeights, match="could not be loaded"):
        load_backbone(locate_backbone(str(tmp_path)))


def test_inception_splits_into_frozen_and_tunable_layers_and_can_be_stored():
    import keras

    from engines.encoders.nets.backbones import inception
    from engines.encoders.nets.photo_encoder import PhotoEncoder

    backbone = inception(weights=None)
    whole = keras.Model(backbone.early.input, backbone.last(backbone.early.output))
    reopened = PhotoEncoder.from_bytes(PhotoEncoder(whole).to_bytes()).network
    photo = pixels(picture(1))[None].astype("float32")

    assert not backbone.early.trainable_weights
    assert 0.2 < backbone.last.count_params() / whole.count_params() < 0.35
    np.testing.assert_allclose(reopened(photo), whole(photo))
