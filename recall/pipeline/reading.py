"""The catalog and the events, as the plain values that a build takes."""

import zlib
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from django.db.models import F, QuerySet
from django.db.models.functions import Left

from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Offer, Seller
from catalog.policies.services import load_policies
from catalog.records.rules import RecordRules
from catalog.selectors import counted
from common.bulk import batches
from common.bulk_numbers import read_numbers
from engines.encoders.core.bags import ranks_within
from engines.runs.selectors import workable
from recall import names
from recall.core.scoring.histories import STRENGTHS, Histories
from recall.core.scoring.index import ABSENT, Rows
from recall.core.sparse import Ints
from recall.core.tags.mentions import DESCRIPTION_LENGTH, Wording
from recall.models import MICROSECONDS, ShopperEvent
from recall.pipeline.attributes import tag_values
from recall.work import reading_rules

# More of a product's offers would only repeat its words.
OFFERS_READ = 8
EVENTS_AT_ONCE = 50_000

CONTENT = F("revision") - F("repricings")
_LISTED = ("product", "offer", "seller", "category", "content")


class OffersRead(NamedTuple):
    """The offers whose words count, product after product, and how many each product has."""

    offers: Ints
    # An offer is read with its product's category.
    categories: Ints
    stamps: Ints
    sizes: Ints


def tagged_offers() -> QuerySet[Offer]:
    return workable(counted(), names.JOB)


def load_products(product_ids: Collection[int] | None = None) -> tuple[Rows, OffersRead]:
    """These, or all. It reads numbers alone."""
    columns = tagged_offers().values_list("product", "pk", "seller", "category", CONTENT)
    if product_ids is not None:
        columns = columns.filter(product__among=product_ids)
    listed = read_numbers(columns, np.dtype([(name, np.int64) for name in _LISTED]))
    own_sellers = Seller.objects.filter(is_own=True).values_list("pk", flat=True)
    own = np.isin(listed["seller"], list(own_sellers))
    listed = listed[np.lexsort((listed["offer"], ~own, listed["product"]))]
    offers, categories = listed["offer"], listed["category"]
    _, starts, rows = np.unique(listed["product"], return_index=True, return_inverse=True)
    order = np.argsort(offers)
    found = Rows(offers[starts], _commonest(rows, categories), offers[order], rows[order])

    is_read = np.arange(len(rows)) - starts[rows] < OFFERS_READ
    filed = found.categories[rows[is_read]]
    stamps = _stamps(listed["content"][is_read], filed, _paths(filed))
    return found, OffersRead(offers[is_read], filed, stamps, np.bincount(rows[is_read]))


def load_wordings(offer_ids: Ints, categories: Ints) -> tuple[Ints, list[Wording]]:
    """For each offer, a stamp that changes whenever its wording may have, and that wording."""
    offers = Offer.objects.filter(pk__among=offer_ids.tolist()).values_list(
        "pk",
        CONTENT,
        "title",
        Left("description", DESCRIPTION_LENGTH),
        "brand",
        "tags",
        "attributes",
    )
    found, paths = {pk: values for pk, *values in offers}, _paths(categories)
    policies = load_policies()
    schemas = {pk: RecordRules.of(policies, pk or None).schema for pk in paths}
    contents, wordings = [], []
    for offer, category in zip(offer_ids.tolist(), categories.tolist(), strict=True):
        content, title, opening, brand, tags, columns = found[offer]
        contents.append(content)
        path, named = paths[category].split(SEPARATOR), tag_values(columns, schemas[category])
        wordings.append(Wording(title, opening, brand, path, tags, *named))
    return _stamps(np.array(contents, np.int64), categories, paths), wordings


def load_histories(rows: Rows) -> tuple[Ints, Histories]:
    """The shoppers' keys, and their histories by position among those."""
    events = ShopperEvent.objects.order_by("pk").values_list("shopper", "offer", "at", "action")
    blocks = [
        np.array([(*event[:2], event[2] / MICROSECONDS, STRENGTHS[event[3]]) for event in batch])
        for batch in batches(events.iterator(EVENTS_AT_ONCE), EVENTS_AT_ONCE)
    ]
    table = np.concatenate([np.empty((0, 4)), *blocks])
    products = rows.of_offers(table[:, 1].astype(np.int64))
    table, products = table[products != ABSENT], products[products != ABSENT]
    keys, shoppers = np.unique(table[:, 0].astype(np.int64), return_inverse=True)
    return keys, Histories.of_events(shoppers, products, table[:, 2], table[:, 3])


def tree_relations() -> list[tuple[str, str, float]]:
    pairs = Category.objects.exclude(parent=None).values_list("name", "parent__name")
    return [(name, parent, 1.0) for name, parent in pairs]


def _paths(categories: Ints) -> dict[int, str]:
    used = Category.with_retired.filter(pk__among=np.unique(categories).tolist())
    return {0: "", **dict(used.values_list("pk", "path"))}


def _stamps(content_revisions: Ints, categories: Ints, paths: dict[int, str]) -> Ints:
    used, places = np.unique(categories, return_inverse=True)
    rules = reading_rules()
    sums = [zlib.crc32(paths[category].encode(), rules) for category in used.tolist()]
    return content_revisions << 32 | np.array(sums, np.int64)[places]


def _commonest(rows: Ints, categories: Ints) -> Ints:
    """Each row's commonest category, or 0. Of equals, the one met first."""
    filed = np.flatnonzero(categories)
    codes = rows[filed] << 32 | categories[filed]
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    order = np.argsort(firsts)
    met = filed[firsts[order]]
    leading = met[ranks_within(rows[met].astype(np.int64), counts[order].astype(float)) == 0]
    commonest = np.zeros(rows.max(initial=-1) + 1, np.int64)
    commonest[rows[leading]] = categories[leading]
    return commonest
