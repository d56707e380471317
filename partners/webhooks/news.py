"""Turns the outbox's events into messages for the sellers whom they concern."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import QuerySet

from anomalies.names import FLAGGED_TOPIC
from catalog import topics
from catalog.models import Category, Offer, Product, Seller
from common.bulk import batches
from common.messages import code_of
from feeds.models import Upload
from feeds.scheduled.services import feeds_in_trouble
from feeds.scheduled.warnings import FEED_WARNED
from feeds.uploads.services import UPLOAD_FINISHED
from jobs.services import request_job
from partners.models import Webhook, WebhookDelivery
from partners.names import APPEAL_DECIDED, WEBHOOKS_JOB
from partners.webhooks import messages

OFFERS_PER_MESSAGE = 500

Data = dict[str, Any]
# A seller's key, and the data of one message for it.
News = Iterator[tuple[int, Data]]


def listeners_of(topic: str) -> dict[int, list[Webhook]]:
    """By seller."""
    listeners = defaultdict(list)
    every_seller = Seller.objects.order_by().values_list("pk", flat=True)
    for webhook in Webhook.objects.filter(active=True):
        if READERS[topic][0] in webhook.events:
            for seller in [webhook.seller_id] if webhook.seller_id else every_seller:
                listeners[seller].append(webhook)
    return listeners


def tell(
    topic: str, payloads: list[Data], listeners: Mapping[int, list[Webhook]], *, at: datetime
) -> None:
    event_type, read = READERS[topic]
    name_of = cache(lambda key: Seller.objects.get(pk=key).name)
    deliveries = (
        messages.compose(
            webhook,
            event_type,
            data if webhook.seller_id else {"seller": name_of(seller), **data},
            at,
        )
        for seller, data in read(payloads, set(listeners))
        for webhook in listeners[seller]
    )
    for batch in batches(deliveries, 50):
        WebhookDelivery.objects.bulk_create(batch)
        request_job(kind=WEBHOOKS_JOB)


def _uploads(payloads: list[Data], sellers: set[int]) -> News:
    ids = [payload["upload_id"] for payload in payloads]
    for upload in Upload.objects.filter(pk__in=ids, seller__among=sellers).order_by("pk"):
        data = {
            "id": upload.public_id,
            "file_name": upload.file_name,
            "mode": upload.mode,
            "dry_run": upload.dry_run,
            "status": upload.status,
            "error": upload.error,
            "error_code": code_of(upload.error),
        }
        assert upload.seller_id
        yield upload.seller_id, data


def _feeds(payloads: list[Data], sellers: set[int]) -> News:
    ids = [payload["feed_id"] for payload in payloads]
    for feed in feeds_in_trouble().filter(pk__in=ids, seller__among=sellers):
        told = {"url": feed.shown_url, "warning": feed.warning, "code": code_of(feed.warning)}
        yield feed.seller_id, {"id": feed.public_id, **told}


def _appeals(payloads: list[Data], sellers: set[int]) -> News:
    return (
        (each["seller_id"], each["appeal"]) for each in payloads if each["seller_id"] in sellers
    )


def _matches(payloads: list[Data], sellers: set[int]) -> News:
    return _moves(payloads, sellers, "product", Product.objects.values_list("pk", "public_id"))


def _refilings(payloads: list[Data], sellers: set[int]) -> News:
    return _moves(payloads, sellers, "category", Category.with_retired.values_list("pk", "path"))


def _moves(payloads: list[Data], sellers: set[int], field: str, named: QuerySet[Any, Any]) -> News:
    """Steps of one offer count as one, and a step there and back as none."""
    steps: dict[int, tuple[int | None, int | None]] = {}
    for offer, old, new in (move for payload in payloads for move in payload["moves"]):
        steps[offer] = steps[offer][0] if offer in steps else old, new
    moved = [offer for offer, (old, new) in steps.items() if old != new]
    for seller, offers in _in_messages(moved, sellers):
        names = dict(named.filter(pk__in={key for pk, _ in offers for key in steps[pk] if key}))
        entries = [
            {
                "id": external_id,
                field: names.get(steps[pk][1]),
                f"previous_{field}": names.get(steps[pk][0]),
            }
            for pk, external_id in offers
        ]
        yield seller, {"offers": entries}


def _flags(payloads: list[Data], sellers: set[int]) -> News:
    reasons = dict(flag for payload in payloads for flag in payload["flags"])
    for seller, offers in _in_messages(reasons, sellers):
        yield seller, {"offers": [{"id": name, "reason": reasons[pk]} for pk, name in offers]}


def _in_messages(
    offer_ids: Collection[int], sellers: set[int]
) -> Iterator[tuple[int, list[tuple[int, str]]]]:
    """The listed offers of these sellers, by key and own id, a message's worth at a time."""
    found = defaultdict(list)
    for batch in batches(sorted(offer_ids)):
        offers = Offer.objects.filter(pk__in=batch, seller__among=sellers, withdrawn_at=None)
        for seller, pk, name in offers.order_by("pk").values_list("seller", "pk", "external_id"):
            found[seller].append((pk, name))
    for seller, named in found.items():
        for chunk in batches(named, OFFERS_PER_MESSAGE):
            yield seller, chunk


READERS = {
    UPLOAD_FINISHED: (messages.UPLOAD_FINISHED, _uploads),
    topics.OFFERS_REGROUPED: (messages.OFFER_MATCHED, _matches),
    topics.OFFERS_REFILED: (messages.OFFER_MOVED, _refilings),
    FLAGGED_TOPIC: (messages.OFFER_FLAGGED, _flags),
    FEED_WARNED: (messages.FEED_WARNING, _feeds),
    APPEAL_DECIDED: (messages.APPEAL_DECIDED, _appeals),
}
