"""From rows of the index to products as they are now: merged, split or out of stock since.

The queries are plain SQL, because the ORM would take longer than the rest of a recommendation.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from django.db import connection

from catalog.bulk import batches
from publishing.withheld import Shadow
from recall.core.index import Rows
from recall.core.sparse import Floats, best

# Asked for beyond the need, so that one query is usually enough.
SPARE = 2

_CARDS = """
SELECT lead.id, product.id, product.public_id, COALESCE((
    SELECT choice.title FROM catalog_offer AS carrier
    JOIN catalog_choice AS choice ON choice.offer_id = carrier.id
    WHERE carrier.product_id = product.id AND choice.photo_id IS NULL AND choice.ended_at IS NULL
    ORDER BY choice.id DESC LIMIT 1
), CASE WHEN leader.suspended_at IS NULL THEN lead.title ELSE sold.title END),
seller.name, sold.external_id
FROM catalog_offer AS lead
JOIN catalog_product AS product ON product.id = lead.product_id
JOIN catalog_seller AS leader ON leader.id = lead.seller_id
JOIN catalog_offer AS sold ON sold.id = CASE
WHEN lead.available AND leader.suspended_at IS NULL THEN lead.id ELSE (
    SELECT MIN(other.id) FROM catalog_offer AS other
    JOIN catalog_seller AS rival ON rival.id = other.seller_id
    WHERE other.product_id = lead.product_id AND other.available AND rival.suspended_at IS NULL
) END
JOIN catalog_seller AS seller ON seller.id = sold.seller_id
WHERE lead.id IN ({})
"""


class Card(NamedTuple):
    """A product. `offer_key` leads it; `seller` and `offer_id` name an available offer."""

    offer_key: int
    product_key: int
    public_id: str
    title: str
    seller: str
    offer_id: str


class Shelf:
    """Remembers what it has looked up, so it serves one request or one export.

    Given a `shadow`, it has only what the storefront has.
    """

    def __init__(self, rows: Rows, shadow: Shadow | None = None) -> None:
        self._rows, self._shadow = rows, shadow
        self.cards: dict[int, Card | None] = {}

    def look_up(self, rows: Iterable[int]) -> None:
        for batch in batches(row for row in rows if row not in self.cards):
            leads = self._rows.leads[batch].tolist()
            with connection.cursor() as cursor:
                cursor.execute(_CARDS.format(", ".join(["%s"] * len(leads))), leads)
                found = {values[0]: Card(*values) for values in cursor.fetchall()}
            if self._shadow:
                found = _as_published(found, self._shadow)
            self.cards.update(zip(batch, map(found.get, leads), strict=True))

    def card(self, row: int) -> Card:
        card = self.cards[row]
        assert card is not None
        return card

    def pick(
        self, wanted: Sequence[tuple[Floats, int]], *, left_out: Collection[int] = ()
    ) -> list[list[int]]:
        """For each scoring, that many of its best rows: available, and one for each product."""
        if self._shadow:
            # Or a department in shadow would be looked up product by product.
            hidden = self._shadow.category_ids + [0] * self._shadow.covers(None)
            live = np.isin(self._rows.categories, hidden, invert=True)
            wanted = [(scores * live, count) for scores, count in wanted]
        chosen: list[list[int]] = []
        # Merged rows must be the same row in every list.
        row_of: dict[int, int] = {}
        first = [best(scores, count + SPARE).tolist() for scores, count in wanted]
        self.look_up(row for rows in first for row in rows)
        for (scores, count), rows in zip(wanted, first, strict=True):
            asked = count + SPARE
            while len(kept := self._usable(rows, left_out, row_of)) < count and len(rows) == asked:
                asked *= 4
                rows = best(scores, asked).tolist()
                self.look_up(rows)
            chosen.append(kept[:count])
        return chosen

    def _usable(
        self, rows: list[int], left_out: Collection[int], row_of: dict[int, int]
    ) -> list[int]:
        cards = ((row, self.cards[row]) for row in rows)
        usable = (
            row_of.setdefault(card.product_key, row)
            for row, card in cards
            if card and card.product_key not in left_out
        )
        return list(dict.fromkeys(usable))


def _as_published(cards: dict[int, Card], shadow: Shadow) -> dict[int, Card]:
    held = shadow.products(card.product_key for card in cards.values())
    records = shadow.on_show(held)
    kept = {}
    for key, card in cards.items():
        if card.product_key not in held:
            kept[key] = card
        elif (record := records.get(card.product_key)) and (
            sold := next((offer for offer in record["offers"] if offer["available"]), None)
        ):
            kept[key] = card._replace(
                public_id=record["id"],
                title=record["title"],
                seller=sold["seller"],
                offer_id=sold["id"],
            )
    return kept
