"""Tables for a search index. They are of the products as they are now, with curators' answers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from catalog.bulk import BATCH_SIZE
from catalog.exports import ExportTable
from catalog.models import Product
from catalog.selectors import counted
from jobs.progress import SILENT, Progress
from recall.core.index import ABSENT
from recall.core.network import BANNED
from recall.core.ranking import Ranker, Taste
from recall.current import current_ranker
from recall.shelf import Shelf

DECIMALS = 4


class _Subject(NamedTuple):
    key: int
    # Its id, and the seller and id of the offer that titles it.
    names: tuple[str, str, str]
    # Several after a merge, and none if it is newer than the build.
    rows: list[int]
    tastes: list[Taste]


def tag_table() -> ExportTable:
    ranker = current_ranker()
    network = ranker.network

    def lines() -> Iterator[tuple[object, ...]]:
        for product in _subjects(ranker):
            weights: dict[int, float] = defaultdict(float)
            for taste in product.tastes:
                heads = network.heads[taste.tags].tolist()
                for head, weight in zip(heads, taste.weights.tolist(), strict=True):
                    weights[head] = max(weights[head], weight)
            ranked = sorted(weights.items(), key=itemgetter(1), reverse=True)
            for head, weight in ranked:
                yield *product.names, network.label(head), round(weight / ranked[0][1], DECIMALS)

    return ("product", "seller", "id", "tag", "weight"), lines()


def synonym_table() -> ExportTable:
    network = current_ranker().network
    pairs = {
        (network.label(head), name)
        for tag, head in enumerate(network.heads.tolist())
        if head != BANNED
        for name in (network.label(tag), network.vocabulary.labels[tag])
        if name.casefold() != network.label(head).casefold()
    }
    return ("tag", "synonym"), iter(sorted(pairs))


def similar_table(*, limit: int, progress: Progress = SILENT) -> ExportTable:
    ranker = current_ranker()
    shelf = Shelf(ranker.index.rows)
    shelf.look_up(range(len(ranker.index.rows)))

    def lines() -> Iterator[tuple[object, ...]]:
        progress.stage("Comparing products", Product.objects.filter(redirect_to=None).count())
        for product in _subjects(ranker):
            scores = ranker.for_product(product.tastes[0], product.rows).total
            judged = ranker.judged_with(product.rows)
            rejected = (shelf.cards[row] for row, similar in judged.items() if not similar)
            left_out = {product.key, *(card.product_key for card in rejected if card)}
            [rows] = shelf.pick([(scores, limit)], left_out=left_out)
            for rank, row in enumerate(rows, start=1):
                card, score = shelf.card(row), round(float(scores[row]), DECIMALS)
                yield *product.names, card.public_id, card.seller, card.offer_id, rank, score
            progress.advance()

    names = ("product", "seller", "id")
    return (*names, *(f"similar_{name}" for name in names), "rank", "score"), lines()


def _subjects(ranker: Ranker) -> Iterator[_Subject]:
    offers = (
        counted()
        .order_by("product_id", "-seller__is_own", "pk")
        .values_list(
            *("product", "pk", "product__public_id", "seller__name", "external_id"),
            *("title", "brand", "category__name"),
        )
    )
    for key, group in groupby(offers.iterator(BATCH_SIZE), key=itemgetter(0)):
        own = list(group)
        found = ranker.index.rows.of_offers(np.array([offer[1] for offer in own], np.int64))
        rows = list(dict.fromkeys(found[found != ABSENT].tolist()))
        tastes = [ranker.taste_of_product(row) for row in rows]
        yield _Subject(
            key, own[0][2:5], rows, tastes or [ranker.taste_of_text(*filter(None, own[0][5:]))]
        )
