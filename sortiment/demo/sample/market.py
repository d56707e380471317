from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from feeds.tables import write_table
from sortiment.demo.sample.articles import Article
from sortiment.demo.sample.books import book_family
from sortiment.demo.sample.electronics import device_family
from sortiment.demo.sample.faults import Faults, Saboteur
from sortiment.demo.sample.offers import offer
from sortiment.demo.sample.particulars import PARTICULARS, particulars_of
from sortiment.demo.sample.photos import PHOTO_COLUMNS, write_photos
from sortiment.demo.sample.shops import OWN_SELLER, SHOPS, Shop

SEED = 1
SIZE = 1_500
COLUMNS = (
    *("seller", "id", "title", "description", "brand", "gtin", "mpn", "price", "currency"),
    *("product_type", "availability", "condition", "shipping_price", "delivery_days"),
    *("item_group_id", "product_kind", "author", "publisher", "year", "pages", "binding"),
    *("capacity", "screen_size", "voltage", "colour", "pack"),
)
# How often an article has one seller, two sellers, and so on.
_POPULARITY = (22, 22, 20, 15, 10, 6, 5)


@dataclass(frozen=True)
class Marketplace:
    # Rows of an offers file, each with all of COLUMNS.
    offers: list[dict[str, str]]
    # The true product of each offer, by seller and id.
    truth: dict[tuple[str, str], str]
    # What each offer sells, by seller and id.
    articles: dict[tuple[str, str], Article]
    faults: Faults


def marketplace(*, seed: int = SEED, size: int = SIZE, faults: bool = False) -> Marketplace:
    """Exactly `size` offers, the same for the same seed. Small samples have matches too.

    With `faults`, some are misfiled, unfiled or mispriced, and one partner names its own
    categories.
    """
    random = Random(seed)
    listed: Counter[str] = Counter()
    offers, truth, articles = [], {}, {}
    for (product, article, shop), _ in zip(_stock(random), range(size), strict=False):
        listed[shop.name] += 1
        row = dict.fromkeys(COLUMNS, "") | offer(article, shop, listed[shop.name], random)
        offers.append(row)
        truth[row["seller"], row["id"]] = f"true-{product:04}"
        articles[row["seller"], row["id"]] = article
    # The order of the rows must not give the products away.
    random.shuffle(offers)
    market = Marketplace(offers, truth, articles, Faults())
    if faults:
        Saboteur(offers, articles, market.faults, seed).spoil_offers()
    return market


def write_offers(
    path: Path,
    *,
    seed: int = SEED,
    size: int = SIZE,
    photos: bool = False,
    faults: bool = False,
    particulars: bool = False,
) -> Marketplace:
    """With `photos`, they are drawn into a folder beside the file, and the rows name them.

    With `faults` too, some are swapped. With `particulars`, each seller knows part of a device.
    """
    market = marketplace(seed=seed, size=size, faults=faults)
    columns: tuple[str, ...] = (*COLUMNS, *PHOTO_COLUMNS) if photos else COLUMNS
    if particulars:
        columns += PARTICULARS
        for row in market.offers:
            row.update(particulars_of(market.articles[row["seller"], row["id"]], row["seller"]))
    if photos:
        cells = write_photos(path.parent, market.articles, seed=seed)
        for row in market.offers:
            row.update(cells[row["seller"], row["id"]])
        if faults:
            Saboteur(market.offers, market.articles, market.faults, seed).swap_photos()
    write_table(path, columns, ([row[column] for column in columns] for row in market.offers))
    return market


def _stock(random: Random) -> Iterator[tuple[int, Article, Shop]]:
    """Without end: a product's number, the product, and a shop that sells it."""
    taken: set[str] = set()
    number = 0
    while True:
        articles = (book_family if random.random() < 0.5 else device_family)(random)
        # Two families under one name would be the same articles with different truths.
        names = {article.family for article in articles}
        if names & taken:
            continue
        taken |= names
        for article in articles:
            number += 1
            for shop in _shops_for(article, random):
                yield number, article, shop


def _shops_for(article: Article, random: Random) -> list[Shop]:
    shelf = "books" if article.is_book else "electronics"
    shops = [shop for shop in SHOPS if shop.sells in (shelf, "both")]

    def appetite(shop: Shop) -> float:
        if shop.name == OWN_SELLER:
            return 1.3
        return 0.35 if article.language not in (None, shop.language) else 1.0

    shops.sort(key=lambda shop: -random.random() * appetite(shop))
    return shops[: random.choices(range(1, len(_POPULARITY) + 1), _POPULARITY)[0]]
