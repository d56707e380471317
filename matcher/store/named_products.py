"""Offers whose sellers named their product. Each is tied to the offer there that is most like it,
and the two count as if they shared a barcode.
"""

from collections.abc import Collection, Mapping

import numpy as np
from rapidfuzz import fuzz, process, utils

from catalog.models import Offer
from catalog.products.plain_sql import product_keys
from catalog.selectors import counted
from common.arrays import Ints, positions
from common.bulk import batches, rows_among
from matcher.core.graph import pair_keys, split_keys
from matcher.models import NamedProduct

MOST_COMPARED = 200


def note_named(named: Mapping[int, str], *, reworded: Collection[int]) -> None:
    """`named` has the product's id for each of the reworded offers that gives one."""
    NamedProduct.objects.filter(offer__among=reworded).delete()
    for batch in batches(named):
        products = product_keys({named[offer] for offer in batch})
        own = Offer.objects.filter(pk__among=batch).values_list("pk", "title", "gtin")
        wanted = [(pk, title, gtin, products.get(named[pk], 0)) for pk, title, gtin in own]
        anchors = find_anchors(wanted)
        NamedProduct.objects.bulk_create(
            (NamedProduct(offer_id=offer, anchor_id=anchor) for offer, anchor in anchors.items()),
            ignore_conflicts=True,
        )


def find_anchors(wanted: Collection[tuple[int, str, str, int]]) -> dict[int, int]:
    """For offers, each with its title, its barcode and the key of the product that it names."""
    members: dict[int, list[tuple[int, str, str]]] = {}
    columns = counted().values_list("product", "pk", "title", "gtin")
    rows = rows_among(columns, "product", {each[3] for each in wanted})
    for product, pk, title, gtin in sorted(rows):
        members.setdefault(product, []).append((pk, title, gtin))
    anchors = {}
    for offer, title, gtin, product in wanted:
        others = [each for each in members.get(product, [])[:MOST_COMPARED] if each[0] != offer]
        # Barcodes that differ have to be seen, and those that agree settle it.
        coded = [each for each in others if gtin and each[2]]
        others = [each for each in coded if each[2] == gtin] or coded or others
        titles = {pk: text for pk, text, _ in others}
        best = process.extractOne(
            title, titles, scorer=fuzz.token_sort_ratio, processor=utils.default_process
        )
        if best:
            anchors[offer] = best[2]
    return anchors


def named_pairs(offer_ids: Ints) -> tuple[Ints, Ints]:
    """Those of these offers that name a product, and their anchors."""
    if not NamedProduct.objects.exists():
        return offer_ids[:0], offer_ids[:0]
    columns = NamedProduct.objects.values_list("offer", "anchor")
    rows = [row for ids in batches(offer_ids.tolist()) for row in columns.filter(offer__among=ids)]
    offers, anchors = np.array(rows, np.int64).reshape(-1, 2).T
    return offers, anchors


def naming_sides(keys: Ints, offer_ids: Ints) -> Ints:
    """For pairs of these offers: 1 where the left names the other's product, 2 for the right."""
    offers, anchors = named_pairs(offer_ids)
    named = pair_keys(offers, anchors)
    order = np.argsort(named)
    at = positions(named[order], keys)
    naming = np.r_[offers[order], 0][at]
    return np.where(at < 0, 0, np.where(naming == split_keys(keys)[0], 1, 2))
