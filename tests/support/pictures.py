"""Seeded pictures with enough detail for keypoints, and a backbone small enough for tests."""

import io
import random

from PIL import Image, ImageDraw

from catalog.models import Photo
from catalog.photos.files import make_copies, save_copies


def store_photo(content):
    copies = make_copies(content)
    save_copies([copies])
    return Photo.objects.get(sha256=copies.sha256)


def picture(seed):
    rng = random.Random(seed)

    def colour():
        return tuple(rng.randrange(256) for _ in range(3))

    image = Image.new("RGB", (200, 260), colour())
    draw = ImageDraw.Draw(image)
    for _ in range(40):
        x, y = rng.randrange(200), rng.randrange(260)
        corners = [(x + rng.randint(-30, 30), y + rng.randint(-30, 30)) for _ in range(4)]
        draw.polygon(corners, fill=colour())
    return image


def photographed(image, angle=8):
    """The same surface, turned, smaller and darker, on a grey table."""
    scene = Image.new("RGB", (300, 300), "grey")
    turned = image.point(lambda value: value * 0.8).rotate(angle, expand=True, fillcolor="grey")
    scene.paste(turned.resize((200, 240)), (50, 30))
    return scene


def save_tiny_backbone(folder):
    import keras
    import keras_hub

    keras.utils.set_random_seed(0)
    keras_hub.models.ResNetBackbone(
        input_conv_filters=[64],
        input_conv_kernel_sizes=[3],
        stackwise_num_filters=[64, 32, 48],
        stackwise_num_blocks=[1, 1, 1],
        stackwise_num_strides=[1, 2, 2],
        block_type="basic_block",
    ).save_to_preset(str(folder))
    return str(folder)


def stored_photo(seed, size=(200, 260)):
    saved = io.BytesIO()
    picture(seed).resize(size).save(saved, "PNG")
    return store_photo(saved.getvalue())
