"""Sellers are told the news as it comes. That of offers in shadow waits until they go live."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from anomalies.names import FLAGGED_TOPIC
from anomalies.selectors import flagged
from catalog import topics
from catalog.models import Offer
from catalog.products import membership
from common.bulk import BATCH_SIZE, batches
from common.progress import Progress
from feeds.uploads.services import UPLOAD_FINISHED
from jobs.locks import lock
from jobs.models import Event
from jobs.services import request_job
from partners.appeals import cases, outcomes
from partners.models import Appeal, WithheldNews
from partners.names import APPEAL_DECIDED, SECONDS_BETWEEN_RELEASES, WITHHELD_JOB
from partners.webhooks.news import READERS, Data, listeners_of, tell
from partners.webhooks.services import LOCK
from publishing.withheld import Shadow

# Under which name each topic lists offers. An entry begins with the offer's key.
LISTS = {topics.OFFERS_REGROUPED: "moves", topics.OFFERS_REFILED: "moves", FLAGGED_TOPIC: "flags"}


def hear(events: list[Event]) -> None:
    lock(LOCK)
    for topic in READERS:
        heard = [event for event in events if event.topic == topic]
        if not (heard and (listeners := listeners_of(topic))):
            continue
        # News of offers is pooled. That of an upload or appeal keeps its own time.
        pools = batches(heard, 1 if topic in (UPLOAD_FINISHED, APPEAL_DECIDED) else len(heard))
        for pool in pools:
            payloads = [event.payload for event in pool]
            if topic in LISTS:
                payloads = _withhold(topic, payloads, set(listeners))
            tell(topic, payloads, listeners, at=pool[-1].created_at)


def _withhold(topic: str, payloads: list[Data], sellers: Collection[int]) -> list[Data]:
    """Keep what these sellers may not hear yet, and return the rest. The caller holds LOCK."""
    waiting = WithheldNews.objects.filter(topic=topic)
    if not ((shadow := Shadow()) or waiting.exists()):
        return payloads
    entries = [entry for payload in payloads for entry in payload[LISTS[topic]]]
    earliest = {entry[0]: entry for entry in reversed(entries)}
    withheld: set[int] = set()
    for batch in batches(earliest):
        # Later news of an offer must not overtake what still waits.
        known = set(waiting.filter(offer__in=batch).values_list("offer", flat=True))
        theirs = Offer.objects.filter(pk__in=set(batch) - known, seller__among=sellers)
        new = shadow.offers(theirs.values_list("pk", flat=True))
        WithheldNews.objects.bulk_create(
            WithheldNews(
                offer_id=offer,
                topic=topic,
                previous_key=None if topic == FLAGGED_TOPIC else earliest[offer][1],
            )
            for offer in sorted(new)
        )
        withheld |= known | new
    if withheld:
        request_job(kind=WITHHELD_JOB, delay_seconds=SECONDS_BETWEEN_RELEASES)
    return [{LISTS[topic]: [entry for entry in entries if entry[0] not in withheld]}]


def release(*, progress: Progress) -> None:
    """Tell sellers of all that waits and is live now, as it stands now."""
    progress.stage("Telling sellers")
    position = 0
    while keys := _release_news(after=position):
        position = keys[-1]
        progress.advance(len(keys))
    waiting = list(Appeal.objects.filter(is_withheld=True).values_list("pk", "offer"))
    withheld = Shadow().offers(offer for _, offer in waiting)
    for appeal, offer in waiting:
        if offer not in withheld:
            _release_appeal(appeal)


@transaction.atomic
def _release_news(*, after: int) -> list[int]:
    lock(LOCK)
    shadow = Shadow()
    waiting = WithheldNews.objects.filter(pk__gt=after).order_by("pk")
    rows = list(waiting.exclude(offer__category__in=shadow.category_ids)[:BATCH_SIZE])
    withheld = shadow.offers({row.offer_id for row in rows})
    free = [row for row in rows if row.offer_id not in withheld]
    for topic, name in LISTS.items():
        if previous := {row.offer_id: row.previous_key for row in free if row.topic == topic}:
            entries = _entries(topic, Offer.objects.filter(pk__in=previous), previous)
            tell(topic, [{name: entries}], listeners_of(topic), at=timezone.now())
    WithheldNews.objects.filter(pk__in=[row.pk for row in free]).delete()
    return [row.pk for row in rows]


def _entries(topic: str, offers: QuerySet[Offer], previous: dict[int, int | None]) -> list[Any]:
    if topic == FLAGGED_TOPIC:
        return list(flagged(offers).values_list("pk", "assessment__reason"))
    field = "product" if topic == topics.OFFERS_REGROUPED else "category"
    return [(offer, previous[offer], now) for offer, now in offers.values_list("pk", field)]


@transaction.atomic
def _release_appeal(appeal_id: int) -> None:
    lock(membership.LOCK)
    for appeal in cases.with_subjects(Appeal.objects.filter(pk=appeal_id, is_withheld=True)):
        outcomes.announce(appeal)
