"""Shoppers with tastes, and the relations that a knowledge graph would give their shop."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from feeds.tables import write_table
from sortiment.demo.sample.articles import Article
from sortiment.demo.sample.market import SEED, Marketplace

SHOPPERS = 400
DAYS = 90
EVENT_COLUMNS = ("user", "seller", "id", "event", "timestamp")
# The shelves that each kind of shopper goes between. A shopper is named after their taste.
TASTES = {
    "commuter": ("Smartphones", "Headphones", "Storage"),
    "student": ("Laptops", "Tablets", "Computing", "Science"),
    "homebody": ("Televisions", "Speakers", "Networking", "Batteries"),
    "cook": ("Kitchen", "Cooking"),
    "dreamer": ("Fantasy", "Young Adult"),
    "reader": ("Mystery", "Literary"),
}
RELATIONS = (
    *(
        (english, "translates as", portuguese, 1.0)
        for english, portuguese in (
            ("laptop", "notebook"),
            ("headphones", "fone de ouvido"),
            ("speaker", "caixa de som"),
            ("router", "roteador"),
            ("blender", "liquidificador"),
            ("coffee maker", "cafeteira"),
            ("memory card", "cartão de memória"),
            ("batteries", "pilhas"),
            ("charger", "carregador"),
            ("paperback", "brochura"),
            ("hardcover", "capa dura"),
        )
    ),
    ("smartphone", "is used with", "protective case", 0.8),
    ("smartphone", "is used with", "memory card", 0.6),
    ("smartphone", "is used with", "headphones", 0.6),
    ("tablet", "is used with", "screen protector", 0.8),
    ("laptop", "is used with", "charger", 0.8),
    ("smart tv", "is used with", "remote control", 0.8),
    ("remote control", "is used with", "batteries", 0.6),
    ("coffee maker", "is used with", "filter refill", 0.8),
    ("cooking", "is done in", "kitchen", 0.6),
)
_STRAYS, _STAYS_IN_FAMILY, _BUYS = 0.05, 0.3, 0.2

_Offers = list[tuple[str, str]]


def write_events(
    path: Path, market: Marketplace, *, now: datetime, seed: int = SEED, shoppers: int = SHOPPERS
) -> None:
    """All before `now`, and the same for the same seed."""
    crowd = _Crowd(market, Random(seed))
    rows = (row for number in range(shoppers) for row in crowd.shopper(number, now))
    write_table(path, EVENT_COLUMNS, rows)


def write_relations(path: Path) -> None:
    write_table(path, ("head", "relation", "tail", "weight"), RELATIONS)


class _Crowd:
    def __init__(self, market: Marketplace, random: Random) -> None:
        self.random = random
        self.offers: dict[str, _Offers] = defaultdict(list)
        self.articles: dict[str, Article] = {}
        self.families: dict[str, list[str]] = defaultdict(list)
        for name, article in market.articles.items():
            self.offers[market.truth[name]].append(name)
            self.articles[market.truth[name]] = article
        for product, article in self.articles.items():
            self.families[_family(article)].append(product)
        # A few bestsellers, and a long tail that hardly anyone has met.
        self.appeal = {product: random.lognormvariate(0, 1) for product in self.articles}

    def shopper(self, number: int, now: datetime) -> Iterator[tuple[str, ...]]:
        random, taste = self.random, list(TASTES)[number % len(TASTES)]
        name, language = f"{taste}-{number // len(TASTES) + 1:02}", random.choice(("en", "pt"))
        liked = [
            product
            for product, article in self.articles.items()
            if article.category.endswith(TASTES[taste]) and article.language in (None, language)
        ]
        for day in sorted(random.sample(range(1, DAYS), random.randint(1, 3)), reverse=True):
            moment = now - timedelta(days=day, minutes=random.randrange(720))
            for product in self._visit(liked):
                offer = random.choice(self.offers[product])
                for action in ("view", "cart", "purchase")[: 3 if random.random() < _BUYS else 1]:
                    moment += timedelta(seconds=random.randint(20, 400))
                    yield name, *offer, action, moment.isoformat(timespec="seconds")

    def _visit(self, liked: list[str]) -> list[str]:
        """The products of one sitting. An accessory or the next volume may follow its family."""
        random = self.random
        seen: list[str] = []
        for _ in range(random.randint(2, 5)):
            if seen and random.random() < _STAYS_IN_FAMILY:
                among = self.families[_family(self.articles[seen[-1]])]
            else:
                among = liked if liked and random.random() > _STRAYS else list(self.articles)
            seen += random.choices(among, [self.appeal[product] for product in among])
        return list(dict.fromkeys(seen))


def _family(article: Article) -> str:
    """An accessory counts with the model that it fits."""
    return f"{article.brand} {article.name}" if article.fits else article.family
