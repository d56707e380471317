"""Every shopper's recommendations, as a table."""

from collections.abc import Collection, Iterator

import numpy as np

from catalog.exports import ExportTable
from catalog.selectors import counted, offer_ids_by_name
from common.bulk import batches
from common.errors import Refused
from feeds.reports import Report
from feeds.tables import Source, read_rows
from recall.core.scoring.index import ABSENT
from recall.events.intake import named_offer
from recall.serving.current import current_ranker
from recall.serving.lookups import choose
from recall.serving.shelf import Shelf
from recall.serving.visits import all_trails

COLUMNS = ("user", "seller", "id", "rank", "product")


def recommendation_table(*, limit: int, among: Collection[int] | None, blend: bool) -> ExportTable:
    """With `among`, only those offers' products, each named by one of those offers."""
    ranker = current_ranker()
    rows, shelf = ranker.index.rows, Shelf(ranker.index.rows)
    shelf.look_up(range(len(rows)))
    visible, listed = None, {}
    if among is not None:
        found = rows.of_offers(np.array(list(among), np.int64))
        visible = np.isin(np.arange(len(rows)), found[found != ABSENT])
        for batch in batches(sorted(among, reverse=True)):
            offers = counted().filter(pk__in=batch).order_by("-pk")
            for product, *name in offers.values_list("product", "seller__name", "external_id"):
                listed[product] = name

    def lines() -> Iterator[tuple[object, ...]]:
        for user, trail in all_trails(rows):
            chosen, _ = choose(ranker, trail, shelf, limit=limit, visible=visible, blend=blend)
            for rank, card in enumerate(map(shelf.card, chosen), start=1):
                name = listed.get(card.product_key) or (card.seller, card.offer_id)
                yield user, *name, rank, card.public_id

    return COLUMNS, lines()


def read_offer_list(source: Source) -> tuple[set[int], Report]:
    """The keys of the offers that a file names, for `among`. Other rows go in the report."""
    keys, report = set(), Report()
    for rows in batches(read_rows(source, required=("seller", "id"))):
        offers = offer_ids_by_name((row.values["seller"], row.values["id"]) for row in rows)
        for row in rows:
            try:
                if row.fault:
                    raise Refused(row.fault)
                keys.add(named_offer(offers, row.values["seller"], row.values["id"]))
            except Refused as refusal:
                report.reject(row.number, row.values["id"], str(refusal))
    return keys, report
