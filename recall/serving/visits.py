"""A shopper's events as the products that they are about now."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from django.db import connection

from catalog.products.plain_sql import OFFERS, PRODUCTS, SELLERS, offers_of
from recall.core.scoring.histories import STRENGTHS
from recall.core.scoring.index import ABSENT, Rows
from recall.core.scoring.ranking import History
from recall.models import MICROSECONDS, Action, ShopperEvent

# One request reads no more of a shopper's events.
MOST_EVENTS = 10_000

_EVENTS = f"""
SELECT event.offer_id, offer.product_id, event.action, event.at, product.public_id, offer.title
FROM recall_shopperevent AS event
JOIN {OFFERS} AS offer ON offer.id = event.offer_id
JOIN {SELLERS} AS seller ON seller.id = offer.seller_id AND seller.suspended_at IS NULL
JOIN {PRODUCTS} AS product ON product.id = offer.product_id
WHERE event.shopper_id = (SELECT id FROM recall_shopper WHERE name = %s)
ORDER BY event.at DESC, event.id DESC LIMIT {MOST_EVENTS}
"""


class Visit(NamedTuple):
    offer_key: int
    product_key: int
    action: str
    at: int
    public_id: str = ""
    title: str = ""


@dataclass(frozen=True)
class Trail:
    """`visits` and `history` hold the indexed products, newest first; `seen` holds them all."""

    visits: list[Visit]
    history: History
    seen: set[int]

    @classmethod
    def of(cls, events: Iterable[Sequence[Any]], rows: Rows) -> "Trail":
        """From the values of visits, newest first. A product has its strongest action."""
        visits = [Visit(*values) for values in events]
        found = rows.of_offers(np.array([visit.offer_key for visit in visits], np.int64)).tolist()
        latest: dict[int, tuple[Visit, int]] = {}
        for visit, row in zip(visits, found, strict=True):
            if row != ABSENT:
                kept, kept_row = latest.setdefault(visit.product_key, (visit, row))
                if STRENGTHS[visit.action] > STRENGTHS[kept.action]:
                    latest[visit.product_key] = kept._replace(action=visit.action), kept_row
        indexed = [visit for visit, _ in latest.values()]
        history = History(
            np.array([row for _, row in latest.values()], np.int64),
            np.array([visit.at / MICROSECONDS for visit in indexed]),
            np.array([STRENGTHS[visit.action] for visit in indexed]),
        )
        return cls(indexed, history, {visit.product_key for visit in visits})


def trail_of_shopper(name: str, rows: Rows) -> Trail:
    with connection.cursor() as cursor:
        cursor.execute(_EVENTS, [name.replace("\0", "\ufffd")])
        return Trail.of(cursor.fetchall(), rows)


def trail_of_views(product_keys: Sequence[int], rows: Rows, *, at: float) -> Trail:
    """As if a shopper had just viewed these products, in this order."""
    recency = {product: -place for place, product in enumerate(product_keys)}
    views = [
        Visit(offer, product, Action.VIEW.value, int(at * MICROSECONDS), public_id, title)
        for offer, title, *_, product, public_id in offers_of(product_keys)
    ]
    return Trail.of(sorted(views, key=lambda view: recency[view.product_key]), rows)


def all_trails(rows: Rows) -> Iterator[tuple[str, Trail]]:
    events = ShopperEvent.objects.order_by("shopper_id", "-at", "-pk")
    values = events.values_list("shopper__name", "offer", "offer__product", "action", "at")
    for name, own in groupby(values.iterator(), key=lambda event: event[0]):
        yield name, Trail.of((event[1:] for event in own), rows)
