"""A maker's picture of an article: a book's cover, or the box that a device comes in."""

import colorsys
import textwrap
import unicodedata
from functools import cache
from random import Random

from PIL import Image, ImageDraw, ImageFont

from sortiment.demo.sample.articles import Article

Colour = tuple[int, int, int]
Box = tuple[int, int, int, int]

_INK = (32, 34, 38)
_FINISHES = {
    "Black": (40, 42, 46),
    "White": (250, 250, 248),
    "Blue": (52, 96, 190),
    "Silver": (184, 189, 196),
}
# Rounded rectangles within a square of 100: left, top, right, bottom, radius, and whether the
# part has the device's finish or is a darker detail. Found by a word of the device's kind.
_SHAPES = {
    "Smartphone": ((27, 2, 73, 98, 9, True), (31, 9, 69, 89, 4, False)),
    "Tablet": ((13, 3, 87, 97, 7, True), (19, 10, 81, 90, 2, False)),
    "Laptop": ((10, 18, 90, 74, 4, True), (14, 22, 86, 70, 1, False), (0, 74, 100, 82, 3, True)),
    "TV": ((45, 70, 55, 86, 0, True), (0, 14, 100, 74, 2, True), (3, 17, 97, 71, 1, False)),
    "Card": ((22, 12, 78, 88, 6, True), (29, 40, 71, 80, 2, False)),
    "Router": ((16, 12, 21, 64, 2, False), (79, 12, 84, 64, 2, False), (4, 60, 96, 84, 8, True)),
    "Headphones": (
        (16, 14, 84, 26, 6, False),
        (8, 22, 32, 84, 11, True),
        (68, 22, 92, 84, 11, True),
    ),
    "Speaker": (
        (2, 26, 98, 76, 22, True),
        (12, 35, 44, 67, 16, False),
        (56, 35, 88, 67, 16, False),
    ),
    "Blender": ((32, 4, 68, 60, 6, False), (24, 58, 76, 96, 8, True), (43, 70, 57, 84, 7, False)),
    "Coffee": ((20, 4, 80, 96, 8, True), (28, 44, 64, 86, 10, False)),
    "Batteries": ((22, 12, 46, 92, 5, True), (54, 12, 78, 92, 5, True), (22, 12, 78, 30, 3, False)),
}
_ACCESSORY = ((20, 20, 80, 80, 14, True), (38, 38, 62, 62, 12, False))


def artwork(article: Article, *, seed: int) -> Image.Image:
    """Articles of one family share a design, as the volumes of a series do."""
    random = Random(f"{seed} {article.family}")
    return _cover(article, random) if article.is_book else _pack(article, random)


def placeholder() -> Image.Image:
    image = Image.new("RGB", (300, 300), (238, 238, 238))
    draw = ImageDraw.Draw(image)
    grey = (170, 170, 170)
    draw.rounded_rectangle((95, 80, 205, 165), 8, outline=grey, width=5)
    draw.polygon([(110, 150), (138, 112), (158, 136), (170, 124), (190, 150)], fill=grey)
    _write(draw, "NO IMAGE", (150, 190), size=26, colour=grey)
    return image


def _cover(article: Article, random: Random) -> Image.Image:
    hue = random.random()
    ground = _colour(hue, random.uniform(0.16, 0.34), 0.55)
    image = Image.new("RGB", (220, 320), ground)
    draw = ImageDraw.Draw(image)
    _pattern(draw, (0, 110, 220, 270), hue, random)
    draw.rectangle((0, 0, 220, 104), fill=ground)
    draw.rectangle((0, 268, 220, 320), fill=ground)
    _write(draw, article.name, (110, 16), size=21, colour=(255, 252, 240), letters=18)
    _write(draw, article.attributes["author"], (110, 284), size=16, colour=_colour(hue, 0.85, 0.6))
    if label := " ".join(
        words.said_in(article.language or "en") for words in article.variant.values()
    ):
        draw.rectangle((0, 234, 220, 262), fill=_colour(Random(label).random(), 0.8, 0.8))
        _write(draw, label, (110, 238), size=16, colour=_INK)
    return image


def _pack(article: Article, random: Random) -> Image.Image:
    hue = Random(article.brand).random()
    image = Image.new("RGB", (250, 300), _colour(random.random(), 0.88, 0.4))
    draw = ImageDraw.Draw(image)
    _pattern(draw, (0, 60, 250, 230), random.random(), random)
    draw.rectangle((0, 0, 250, 46), fill=_colour(hue, 0.3, 0.7))
    draw.rectangle((0, 226, 250, 300), fill=_colour(hue, 0.93, 0.4))
    _write(draw, article.brand.upper(), (125, 10), size=22, colour=(255, 255, 255))

    colour = article.variant.get("colour")
    finish = _FINISHES.get(colour.en if colour else "", (96, 102, 112))
    known = (_SHAPES[word] for word in article.kind.en.split() if word in _SHAPES)
    for *corners, radius, is_body in next(known, _ACCESSORY):
        left, top, right, bottom = (1.6 * corner for corner in corners)
        fill = finish if is_body else _colour(hue, 0.2, 0.4)
        box = (45 + left, 56 + top, 45 + right, 56 + bottom)
        draw.rounded_rectangle(box, 1.6 * radius, fill=fill, outline=_INK, width=2)

    _write(draw, article.name, (125, 234), size=22, colour=_INK)
    details = " / ".join(words.en for words in article.variant.values())
    _write(draw, details or article.kind.en, (125, 266), size=17, colour=_colour(hue, 0.3, 0.7))
    return image


def _pattern(draw: ImageDraw.ImageDraw, area: Box, hue: float, random: Random) -> None:
    left, top, right, bottom = area
    corners = random.choice((0, 3, 4, 6))
    for _ in range(random.randint(7, 14)):
        centre = random.randint(left, right), random.randint(top, bottom)
        radius = random.randint(10, 52)
        fill = _colour(hue + random.uniform(-0.14, 0.14), random.uniform(0.4, 0.8), 0.6)
        if corners:
            draw.regular_polygon((centre, radius), corners, random.randrange(90), fill=fill)
        else:
            draw.circle(centre, radius, fill=fill)


def _write(
    draw: ImageDraw.ImageDraw,
    text: str,
    top_centre: tuple[int, int],
    *,
    size: int,
    colour: Colour,
    letters: int = 30,
) -> None:
    # Pillow's own font has no accents.
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    lines = textwrap.fill(plain, letters)
    draw.multiline_text(top_centre, lines, colour, _font(size), anchor="ma", align="center")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _colour(hue: float, lightness: float, saturation: float) -> Colour:
    red, green, blue = colorsys.hls_to_rgb(hue % 1, lightness, saturation)
    return round(255 * red), round(255 * green), round(255 * blue)
