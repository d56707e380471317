"""Hears of whatever can alter a published field."""

from collections import defaultdict

from django.db import transaction

from catalog import topics
from catalog.models import Category
from catalog.policies.definitions import SHADOW
from catalog.policies.record_lists import ATTRIBUTE_LISTS, SOURCE_ORDER
from catalog.policies.word_lists import SALES_TALK
from catalog.taxonomy.category_names import outside_imported_tree
from jobs.models import Event
from jobs.services import request_job
from publishing import backlog, upkeep
from publishing.backlog import Scope
from publishing.models import Backlog

JOB = "publish"
POLICIES = (
    SHADOW,
    "price_weight",
    "shipping_weight",
    "delivery_weight",
    SOURCE_ORDER,
    SALES_TALK,
    *ATTRIBUTE_LISTS,
)
# What each topic's payload lists, and under which name.
_LISTS = {
    topics.OFFERS_STORED: (Scope.OFFERS, "offer_ids"),
    topics.OFFERS_RESTOCKED: (Scope.OFFERS, "offer_ids"),
    topics.GROUPS_IMPORTED: (Scope.OFFERS, "offer_ids"),
    topics.RECORDS_OUTDATED: (Scope.OFFERS, "offer_ids"),
    topics.PHOTOS_FETCHED: (Scope.OFFERS, "offer_ids"),
    topics.PRODUCTS_CHANGED: (Scope.PRODUCTS, "product_ids"),
    topics.CATEGORIES_CHANGED: (Scope.CATEGORIES, "category_ids"),
}
_SELLER_TOPICS = (topics.SELLER_STANDING_CHANGED, topics.SELLER_OWNERSHIP_CHANGED)
TOPICS = (*_LISTS, *_SELLER_TOPICS, topics.OFFERS_REFILED, topics.POLICY_CHANGED)


def hear(events: list[Event]) -> None:
    touched: dict[Scope, list[int]] = defaultdict(list)
    places: set[int | None] = set()
    for event in events:
        if event.topic in _LISTS:
            scope, name = _LISTS[event.topic]
            touched[scope] += event.payload[name]
        elif event.topic in _SELLER_TOPICS:
            touched[Scope.SELLERS].append(event.payload["seller_id"])
        elif event.topic == topics.OFFERS_REFILED:
            touched[Scope.OFFERS] += [move[0] for move in event.payload["moves"]]
        elif event.payload["name"] in POLICIES:
            places.add(event.payload.get("category_id"))
    if any(event.topic == topics.CATEGORIES_CHANGED for event in events):
        # The first import of a tree leaves these outside it, though they do not change.
        touched[Scope.CATEGORIES] += outside_imported_tree()
    if None in places:
        backlog.note_everything()
    elif places:
        touched[Scope.CATEGORIES] += _with_descendants(places)
    for scope, keys in touched.items():
        backlog.note(scope, keys)
    if touched or places:
        # Should this fail or the process die, the sweep finds the backlog.
        transaction.on_commit(_publish_or_delegate, robust=True)


def has_work() -> bool:
    return Backlog.objects.exists() or upkeep.is_due()


def _publish_or_delegate() -> None:
    """A job takes a second to start, which is longer than a few products take to publish."""
    from publishing.publisher import publish_batch

    if backlog.fits_one_batch():
        publish_batch()
    else:
        request_job(kind=JOB)


def _with_descendants(places: set[int | None]) -> list[int]:
    children = defaultdict(list)
    for category, parent in Category.objects.values_list("pk", "parent"):
        children[parent].append(category)
    found = [place for place in places if place]
    for category in found:
        found += children.pop(category, [])
    return found
