"""Each seller's own copy of the maker's picture."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from PIL import Image, ImageEnhance

from sortiment.demo.sample.articles import Article
from sortiment.demo.sample.artwork import artwork, placeholder
from sortiment.demo.sample.shops import SHOPS, Shop

PHOTO_COLUMNS = ("image_link", "additional_image_link")
PLACEHOLDER_SELLER = "Placeholder Outlet"
PLACEHOLDER_LINK = "photos/no-image.png"

Name = tuple[str, str]


def write_photos(
    folder: Path, articles: Mapping[Name, Article], *, seed: int
) -> dict[Name, dict[str, str]]:
    """Draw the offers' photos under `folder`, and return the cells that name them."""
    (folder / "photos").mkdir(exist_ok=True)
    placeholder().save(folder / PLACEHOLDER_LINK)
    shops = {shop.name: shop for shop in SHOPS}
    offers_of = defaultdict(list)
    for name, article in articles.items():
        offers_of[article.gtin].append(name)
    drawn = {}
    # Fonts cannot be shared between threads, so only the copies are made in them.
    with ThreadPoolExecutor(2) as pool:
        for names in offers_of.values():
            picture = artwork(articles[names[0]], seed=seed)
            for seller, offer in names:
                given = picture, shops[seller], offer, folder, Random(f"{seed} {offer}")
                drawn[seller, offer] = pool.submit(_links, *given)
    return {
        name: dict(zip(PHOTO_COLUMNS, links.result(), strict=True)) for name, links in drawn.items()
    }


def _links(
    picture: Image.Image, shop: Shop, offer: str, folder: Path, random: Random
) -> tuple[str, str]:
    if shop.name == PLACEHOLDER_SELLER and random.random() < 0.6:
        return PLACEHOLDER_LINK, ""
    if random.random() < shop.carelessness * 0.3:
        return "", ""
    main, detail = f"photos/{offer}.jpg", f"photos/{offer}-detail.jpg"
    quality = round(90 - 60 * shop.carelessness * random.random())
    _copy(picture, shop, random).save(folder / main, quality=quality)
    if shop.carelessness or random.random() < 0.6:
        return main, ""
    picture.crop((20, 50, 200, 230)).save(folder / detail, quality=quality)
    return main, detail


def _copy(picture: Image.Image, shop: Shop, random: Random) -> Image.Image:
    """Cropped, scaled, brighter or darker, and perhaps set on white."""
    left, top, right, bottom = (random.uniform(0, 0.08 * shop.carelessness) for _ in range(4))
    width, height = picture.size
    crop = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    scale = random.uniform(1 - 0.4 * shop.carelessness, 1.1)
    size = round((crop[2] - crop[0]) * scale), round((crop[3] - crop[1]) * scale)
    brightness = 1 + random.uniform(-0.25, 0.25) * shop.carelessness
    resized = picture.resize(size, Image.Resampling.BILINEAR, crop)
    copy = ImageEnhance.Brightness(resized).enhance(brightness)
    if random.random() < 0.4:
        return copy
    side = round(max(size) * random.uniform(1.04, 1.25))
    canvas = Image.new("RGB", (side, side), "white")
    canvas.paste(copy, ((side - size[0]) // 2, (side - size[1]) // 2))
    return canvas
