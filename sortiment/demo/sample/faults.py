"""What goes wrong on a marketplace, done to the sample on purpose and noted down."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import ceil
from random import Random

from sortiment.demo.sample.articles import Article
from sortiment.demo.sample.photos import PHOTO_COLUMNS, PLACEHOLDER_LINK, Name
from sortiment.demo.sample.shops import OWN_SELLER

Row = dict[str, str]

OWN_NAMES_SELLER = "Eletro Faz de Conta"
# As shares of the offers.
MISFILED, FLOODING, UNFILED, MISPRICED, SWAPPED = 0.015, 0.008, 0.01, 0.005, 0.008
_SMALLEST_FLOOD = 8
_PRICE_FACTORS = (Decimal(100), Decimal("0.01"), Decimal(10))


@dataclass(frozen=True)
class Faults:
    """By seller and id. No offer has two. Its true category is that of its article."""

    misfiled: set[Name] = field(default_factory=set)
    # Those of the misfiled that are all of one kind, and all in one category.
    flood: set[Name] = field(default_factory=set)
    unfiled: set[Name] = field(default_factory=set)
    # The factor by which each price is off.
    mispriced: dict[Name, Decimal] = field(default_factory=dict)
    swapped_photos: set[Name] = field(default_factory=set)
    # The category that OWN_NAMES_SELLER means by each of its names.
    own_names: dict[str, str] = field(default_factory=dict)


class Saboteur:
    """Changes partners' rows in place. The shop's own stay right."""

    def __init__(
        self, rows: list[Row], articles: Mapping[Name, Article], faults: Faults, seed: int
    ) -> None:
        self._rows, self._articles, self._faults = rows, articles, faults
        self._random = Random(f"{seed} faults")
        self._tree = sorted({row["product_type"] for row in rows if row["seller"] == OWN_SELLER})

    def spoil_offers(self) -> None:
        self._use_own_names()
        self._flood()
        for row in self._pick(MISFILED, lambda row: bool(self._elsewhere(self._article(row)))):
            row["product_type"] = self._random.choice(self._elsewhere(self._article(row)))
            self._faults.misfiled.add(_name(row))
        for row in self._pick(UNFILED):
            row["product_type"] = ""
            self._faults.unfiled.add(_name(row))
        sellers = Counter(self._article(row).gtin for row in self._rows if row["price"])
        for row in self._pick(
            MISPRICED, lambda r: bool(r["price"]) and sellers[self._article(r).gtin] > 2
        ):
            factor = self._faults.mispriced[_name(row)] = self._random.choice(_PRICE_FACTORS)
            row["price"] = f"{Decimal(row['price']) * factor:.2f}"

    def swap_photos(self) -> None:
        """Each between a book and a device, so that neither could pass for the other."""

        def pictured(*, is_book: bool) -> list[Row]:
            return self._pick(
                SWAPPED / 2,
                lambda row: (
                    row["image_link"] not in ("", PLACEHOLDER_LINK)
                    and self._article(row).is_book == is_book
                ),
            )

        for book, device in zip(pictured(is_book=True), pictured(is_book=False), strict=False):
            for column in PHOTO_COLUMNS:
                book[column], device[column] = device[column], book[column]
            self._faults.swapped_photos.update((_name(book), _name(device)))

    def _use_own_names(self) -> None:
        for row in self._rows:
            if row["seller"] == OWN_NAMES_SELLER:
                article = self._article(row)
                row["product_type"] = f"Departamentos > {article.kind.pt}"
                self._faults.own_names[row["product_type"]] = article.category

    def _flood(self) -> None:
        devices = [
            article for row in self._untouched() if not (article := self._article(row)).is_book
        ]
        kinds = Counter(article.kind for article in devices)
        common = max(devices, key=lambda article: kinds[article.kind], default=None)
        if common is None or not self._elsewhere(common):
            return
        # The category's own articles have to stay the majority.
        sizes = Counter(row["product_type"] for row in self._rows)
        target = max(self._elsewhere(common), key=sizes.__getitem__)
        share = max(FLOODING, _SMALLEST_FLOOD / len(self._rows))
        for row in self._pick(share, lambda row: self._article(row).kind == common.kind):
            row["product_type"] = target
            self._faults.flood.add(_name(row))
        self._faults.misfiled.update(self._faults.flood)

    def _elsewhere(self, article: Article) -> list[str]:
        """Where the article is plainly wrong. A title need not give a book's genre away."""
        return [
            path
            for path in self._tree
            if path != article.category and not (article.is_book and path.startswith("Books"))
        ]

    def _pick(self, share: float, suits: Callable[[Row], bool] = bool) -> list[Row]:
        rows = list(filter(suits, self._untouched()))
        return self._random.sample(rows, min(len(rows), ceil(share * len(self._rows))))

    def _untouched(self) -> list[Row]:
        faults = self._faults
        spoiled = {*faults.misfiled, *faults.unfiled, *faults.mispriced}
        return [
            row
            for row in self._rows
            if row["seller"] not in (OWN_SELLER, OWN_NAMES_SELLER) and _name(row) not in spoiled
        ]

    def _article(self, row: Row) -> Article:
        return self._articles[_name(row)]


def _name(row: Row) -> Name:
    return row["seller"], row["id"]
