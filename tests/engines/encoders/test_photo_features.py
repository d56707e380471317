import numpy as np

from catalog.photos.files import open_photo
from engines.encoders import photo_features
from engines.encoders.core.local_features import Keypoints
from engines.encoders.core.pictures import pixels
from engines.encoders.models import PhotoPrint
from engines.encoders.photo_features import pass_photos
from engines.encoders.prints import load_keypoints
from tests.support.pictures import stored_photo


def test_networks_on_one_backbone_open_each_photo_once(db, tiny_backbone, monkeypatch):
    from engines.encoders.nets.backbones import load_backbone
    from engines.encoders.nets.photo_encoder import PhotoEncoder
    from engines.encoders.nets.stages import Stages

    photos, opened = [stored_photo(seed) for seed in range(5)], []
    keys, pictures = [photo.pk for photo in photos], [pixels(open_photo(p.sha256)) for p in photos]
    monkeypatch.setattr(
        photo_features, "open_photo", lambda name, **_: opened.append(name) or open_photo(name)
    )
    backbone = load_backbone(tiny_backbone)
    encoder = PhotoEncoder.from_bytes(PhotoEncoder.untuned(backbone, pictures).to_bytes())

    assert len(list(pass_photos(Stages(backbone.early), keys[:3]))) == 3
    vectors = list(pass_photos(encoder.stages, keys[::-1]))

    assert sorted(opened) == sorted(photo.sha256 for photo in photos)
    np.testing.assert_allclose(vectors[::-1], list(encoder.encode(pictures)), atol=0.01)

    backbone.early.set_weights([2 * weights for weights in backbone.early.get_weights()])
    list(pass_photos(Stages(backbone.early), keys[:1]))
    assert len(opened) == 6


def test_keypoints_are_found_only_for_the_photos_that_are_compared(db):
    compared, _ = photos = [stored_photo(seed) for seed in range(2)]
    PhotoPrint.objects.bulk_create(PhotoPrint(photo=photo, placeholder=False) for photo in photos)

    found = load_keypoints([compared.pk])

    assert found == {compared.pk: Keypoints.of(open_photo(compared.sha256))}
    assert PhotoPrint.objects.exclude(keypoints=None).get().photo == compared
