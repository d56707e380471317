"""From rows of the index to products as they are now: merged, split or out of stock since."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from common.arrays import Flags, Floats
from common.bulk import batches
from publishing.plain_sql import cards_of, published_ids
from publishing.records import Record
from publishing.withheld import Shadow
from recall.core.scoring.index import Rows
from recall.core.scoring.ranking import Ranker
from recall.core.sparse import Ints, best
from reviews.selectors import misfiled_among

# Asked for beyond the need, so that one query is usually enough.
SPARE = 2
# While a backfill waits to be published, a storefront's request must not go through all of it.
MOST_TRIED = 2000
# For thousands, PostgreSQL would read through all offers and products each time.
CARDS_AT_ONCE = 200
# Reading the tree takes longer than a request. A change of the tree brings a new ranker.
_kept: "WeakKeyDictionary[Ranker, Showcase]" = WeakKeyDictionary()


class Card(NamedTuple):
    """A product. `offer_key` leads it; `seller` and `offer_id` name an available offer."""

    offer_key: int
    product_key: int
    public_id: str
    title: str
    seller: str
    offer_id: str
    published_id: str | None
    published_title: str | None


class Showcase:
    """What a storefront may be told of: products that the change feed has named, not in shadow."""

    def __init__(self, shadow: Shadow, ranker: Ranker) -> None:
        self._shadow = shadow
        # Without it, a department in shadow would be looked up product by product.
        self.live_rows: Flags | None = None
        if shadow:
            hidden = shadow.category_ids + [0] * shadow.covers(None)
            self.live_rows = np.isin(ranker.index.rows.categories, hidden, invert=True)

    @classmethod
    def of(cls, ranker: Ranker) -> "Showcase":
        shadow, kept = Shadow(), _kept.get(ranker)
        if kept is None or kept._shadow.settings != shadow.settings:
            kept = _kept[ranker] = cls(shadow, ranker)
        return kept

    def withheld(self, keys: Collection[int]) -> dict[int, Record | None]:
        """The products that shadow keeps back, each with its record if it is partly live."""
        in_shadow = self._shadow.products(keys)
        return dict.fromkeys(in_shadow) | self._shadow.on_show(in_shadow)

    def ids(self, keys: Collection[int]) -> dict[int, str]:
        """The id under which the storefront has each of these products, if it has it."""
        published: dict[int, Any] = published_ids(keys)
        for key, record in self.withheld(keys).items():
            published[key] = record and record["id"]
        return {key: public_id for key, public_id in published.items() if public_id}


class Shelf:
    """Remembers what it has looked up, so it serves one request or one export.

    Given a `showcase`, it has only what the storefront has.
    """

    def __init__(self, rows: Rows, showcase: Showcase | None = None) -> None:
        self._rows, self._showcase = rows, showcase
        self.cards: dict[int, Card | None] = {}
        self._flags: dict[int, bool] = {}

    def look_up(self, rows: Iterable[int]) -> None:
        for batch in batches((row for row in rows if row not in self.cards), CARDS_AT_ONCE):
            leads = self._rows.leads[batch].tolist()
            found = {values[0]: Card(*values) for values in cards_of(leads)}
            if self._showcase:
                found = _as_published(found, self._showcase)
            self.cards.update(zip(batch, map(found.get, leads), strict=True))

    def flagged(self, rows: Collection[int]) -> set[int]:
        """Those of these rows whose leading offers wait for a curator, as misfiled."""
        for batch in batches(row for row in rows if row not in self._flags):
            leads = self._rows.leads[batch].tolist()
            found = misfiled_among(leads)
            self._flags.update(zip(batch, map(found.__contains__, leads), strict=True))
        return {row for row in rows if self._flags[row]}

    def card(self, row: int) -> Card:
        card = self.cards[row]
        assert card is not None
        return card

    def pick(
        self,
        wanted: Sequence[tuple[Floats, int]],
        *,
        left_out: Collection[int] = (),
        among: Ints | None = None,
    ) -> list[list[int]]:
        """For each scoring, that many of its best rows: available, and one for each product.

        The scores are of all rows, or of those `among`.
        """
        if self._showcase and (live := self._showcase.live_rows) is not None:
            live = live if among is None else live[among]
            wanted = [(scores * live, count) for scores, count in wanted]

        def leading(scores: Floats, count: int) -> list[int]:
            places = best(scores, count)
            return list((places if among is None else among[places]).tolist())

        chosen: list[list[int]] = []
        # Merged rows must be the same row in every list.
        row_of: dict[int, int] = {}
        first = [leading(scores, count + SPARE) for scores, count in wanted]
        self.look_up(row for rows in first for row in rows)
        for (scores, count), rows in zip(wanted, first, strict=True):
            asked = count + SPARE
            while len(kept := self._usable(rows, left_out, row_of)) < count and len(rows) == asked:
                if self._showcase and asked >= MOST_TRIED:
                    break
                asked *= 4
                rows = leading(scores, asked)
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


def _as_published(cards: dict[int, Card], showcase: Showcase) -> dict[int, Card]:
    in_shadow = showcase.withheld({card.product_key for card in cards.values()})
    kept = {}
    for key, card in cards.items():
        if card.product_key not in in_shadow:
            if card.published_id:
                kept[key] = card._replace(
                    public_id=card.published_id, title=card.published_title or card.title
                )
        elif (record := in_shadow[card.product_key]) and (
            sold := next((offer for offer in record["offers"] if offer["available"]), None)
        ):
            kept[key] = card._replace(
                public_id=record["id"],
                title=record["title"],
                seller=sold["seller"],
                offer_id=sold["id"],
            )
    return kept
